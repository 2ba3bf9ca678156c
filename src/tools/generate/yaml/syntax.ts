// The syntax of kubectl's YAML, which is looser than the standard's.
import { Composer, CST, Lexer, LineCounter, Parser, type Document } from 'yaml';
import { kubectlSchema } from './scalars.ts';

/** One document's part of a text. */
export interface Section {
  /** The `---` or `...` before it, with any comment on that line. */
  marker: string;
  source: string;
  /** Of the file, where the source starts. */
  firstLine: number;
}

/** Windows' line ends, also those that were converted twice, and the old Mac's. */
export const withLineFeeds = (text: string): string => text.replace(/\r\r\n|\r\n?/g, '\n');

/** Files that were joined may each have had a byte-order mark. */
const markers = /(?<![^\n])((?:---|\.\.\.)(?:[^\S\n]*(?:#[^\n]*)?(?:\n\uFEFF?|$)| ))/;

/** kubectl splits a text at its markers, and then parses each part by itself. */
export function sectionsOf(text: string): Section[] {
  const parts = ['', ...text.split(markers)];
  let line = 1;
  return Array.from({ length: parts.length / 2 }, (_, index) => {
    const [marker = '', source = ''] = parts.slice(2 * index, 2 * index + 2);
    const firstLine = line + breaksIn(marker);
    line = firstLine + breaksIn(source);
    return { marker: tidied(marker), source, firstLine };
  });
}

/** kubectl takes these oddities only after a document that is not empty, which a rewrite may change. */
const tidied = (marker: string): string =>
  marker
    .replace(/\uFEFF$/, '')
    .replace(/^---#/, '--- #')
    .replace(/[^\S\t\n]/g, ' ');

const breaksIn = (text: string): number => text.split('\n').length - 1;

/** It holds nothing but comments and directives. */
export const isBlank = (source: string): boolean => !/(?<![^\n])[ \t]*[^ \t\n#%]/.test(source);

interface LexerInternals {
  indentNext: number;
  lex(source: string): Iterable<string>;
  parseQuotedScalar(): unknown;
  parseFlowCollection(): unknown;
}

/** Lines within quotes or brackets may have any indent. The library has no option for that. */
class LooseLexer extends (Lexer as unknown as new () => LexerInternals) {
  override parseQuotedScalar(): unknown {
    this.indentNext = 0;
    return super.parseQuotedScalar();
  }

  override parseFlowCollection(): unknown {
    this.indentNext = 0;
    return super.parseFlowCollection();
  }
}

export interface Parsed {
  tree: Document.Parsed;
  lines: LineCounter;
  /** Where a template's first `{{` stands. One inside a description or a comment does not count. */
  action: number | undefined;
}

const options = {
  version: '1.1',
  schema: kubectlSchema,
  // A comment needs no space before it, and the last of two equal keys wins.
  strict: false,
  uniqueKeys: false,
  logLevel: 'error',
} as const;

/** Of one document. Each takes about a kilobyte while it is parsed. */
const maxEntries = 1_000_000;
const entryIndicators = new Set([':', '-', ',']);

/** `tooLarge` makes the error for a document that is over the limit. */
export function parseSection(
  source: string,
  tooLarge = (limit: string): Error => new Error(limit),
): Parsed {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  let action: number | undefined;
  let previous = '';
  let entries = 0;
  for (const lexeme of new LooseLexer().lex(source)) {
    if (entryIndicators.has(lexeme) && ++entries > maxEntries) {
      throw tooLarge(`${maxEntries.toLocaleString('en')} fields and items`);
    }
    if (previous === '{' && lexeme === '{') action ??= parser.offset - 1;
    tokens.push(...parser.next(previous === CST.SCALAR ? lexeme : withoutQuoteEscapes(lexeme)));
    previous = lexeme;
  }
  tokens.push(...parser.end());
  const [tree, another] = new Composer(options).compose(tokens, true, source.length);
  if (!tree) throw new Error('The composer was asked for a document, and gave none.');
  tree.errors.push(...(another?.errors ?? []));
  return { tree, lines, action };
}

/** kubectl takes `\'` within double quotes. */
const withoutQuoteEscapes = (lexeme: string): string =>
  lexeme.startsWith('"')
    ? lexeme.replace(/\\./g, (escape) => (escape === "\\'" ? "'" : escape))
    : lexeme;
