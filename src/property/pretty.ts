import { childrenOf, compareText, isContainer, membersOf, writtenOf, type Json } from './json.ts';
import { PropertyError, type Work } from './work.ts';

export interface Style {
  indent: string;
  /** What every line starts with. */
  prefix: string;
  /** An array with no object in it stays on one line, if that line fits. */
  width: number;
  sortKeys: boolean;
}

const mostDepth = 100;
const leastRoom = 4;

/** Lays a value out byte for byte as gjson does, so that a migrated Secret does not change. */
export function prettyText(root: Json, style: Style, work: Work): string {
  const lineAt = (depth: number): string => `\n${style.prefix}${style.indent.repeat(depth)}`;

  function oneLine(json: Json, depth: number): string | undefined {
    checkDepth(depth);
    if (!isContainer(json)) return writtenOf(json);
    if (json.node.type === 'object') return undefined;
    work.spend(json.node.children?.length ?? 0);
    work.scan(json.node.length);
    const items = childrenOf(json, work).map((item) => oneLine(item, depth + 1));
    return items.includes(undefined) ? undefined : `[${items.join(', ')}]`;
  }

  function entriesOf(json: Json): { label: string; value: Json }[] {
    if (json.node.type === 'array')
      return childrenOf(json, work).map((value) => ({ label: '', value }));
    const fields = membersOf(json, work);
    if (style.sortKeys) fields.sort((left, right) => compareText(left.name, right.name, work));
    return fields.map(({ key, value }) => ({ label: `${key}: `, value }));
  }

  function layOut(json: Json, depth: number, column: number): string {
    const line = oneLine(json, depth);
    if (line !== undefined) {
      const fits = Math.max(Buffer.byteLength(line), leastRoom) <= style.width - column;
      if (fits || !isContainer(json)) return line;
    }
    const newLine = lineAt(depth + 1);
    const lines = entriesOf(json).map(({ label, value }, index) => {
      // gjson counts the newline into the width, except after an array's comma.
      const used = newLine.length + Buffer.byteLength(label) - (label === '' && index > 0 ? 1 : 0);
      const text = newLine + label + layOut(value, depth + 1, used);
      work.spend(2);
      work.scan(text.length);
      return text;
    });
    const content = lines.length > 0 ? lines.join(',') + lineAt(depth) : '';
    return json.node.type === 'array' ? `[${content}]` : `{${content}}`;
  }

  return `${style.prefix}${layOut(root, 0, style.prefix.length)}\n`;
}

function checkDepth(depth: number): void {
  if (depth > mostDepth) {
    throw new PropertyError(`@pretty has a limit of ${mostDepth} levels of nesting`);
  }
}
