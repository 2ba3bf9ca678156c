import { isDeepStrictEqual } from 'node:util';
import { visit, type Document } from 'yaml';
import { aliasLimit } from '../generate/yaml/documents.ts';
import { parseSection } from '../generate/yaml/syntax.ts';

/** In the style of its source, unless that changes a value. */
export function asYaml(tree: Document, source: string): string {
  const style = styleOf(source);
  const text = tree.toString(style);
  // The library gets only blocks of text wrong, as when they are blank or the indent is wide.
  if (!/[|>][-+\d]*( #.*)?$/m.test(text) || holds(text, tree)) return text;
  const narrow = tree.toString({ ...style, indent: 2 });
  return holds(narrow, tree) ? narrow : withoutBlocks(tree).toString({ ...style, indent: 2 });
}

function holds(text: string, tree: Document): boolean {
  const again = parseSection(text).tree;
  return (
    again.errors.length === 0 && isDeepStrictEqual(again.toJS(aliasLimit), tree.toJS(aliasLimit))
  );
}

function withoutBlocks(tree: Document): Document {
  const copy = tree.clone();
  visit(copy, {
    Scalar(_, node) {
      const isBlock = node.type?.startsWith('BLOCK') ?? false;
      if (isBlock || String(node.value).includes('\n')) node.type = 'QUOTE_DOUBLE';
    },
  });
  return copy;
}

function styleOf(source: string): Parameters<Document['toString']>[0] {
  const [, indent = '  '] = /^\w+:\n( +)\w/m.exec(source) ?? [];
  return {
    indent: indent.length,
    indentSeq: !/^( *)\w+:\n\1- /m.test(source),
    flowCollectionPadding: source.includes('{ '),
    lineWidth: 0,
    doubleQuotedMinMultiLineLength: Infinity,
  };
}
