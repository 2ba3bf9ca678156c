// Writes the bytes that Go's YAML library does, which no option of the `yaml` package gives: users
// compare Secrets, and a pod restarts when one changes.
import { decodingSteps, Writer, type Budget } from '../budget.ts';
import { decode, encode, hexOf, isAscii } from '../bytes.ts';
import { contentOf, Dict, sortedEntries, Struct, type Value } from '../values.ts';
import { checkUtf8, jsonScalar } from './json.ts';
import { formatFloat } from './numbers.ts';
import { controlEscapes } from './quote.ts';
import { plainValue } from './yaml-scalars.ts';

const lineWidth = 80;
const longestSimpleKey = 128;
const unprintable = /[^\n -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const indicator = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?:](?: |$)|---|\.\.\.)|:(?: |$)| #| $/;
const time =
  /^(?:\d{4}-\d\d?-\d\d?(?:[Tt]\d\d?:\d\d?:\d\d?(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(?:\.\d+)?)?|[+-]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?)$/;
const escapes = new Map([
  ...controlEscapes,
  ...Object.entries({
    '\0': '\\0',
    '\x1b': '\\e',
    '\x85': '\\N',
    '\u2028': '\\L',
    '\u2029': '\\P',
  }),
  ...Object.entries({ '"': '\\"', '\\': '\\\\' }),
]);

export function writeYaml(value: Value, budget: Budget): string {
  const emitter = new Emitter(budget);
  emitter.node(value, 0, '');
  return emitter.text.replace(/\n$/, '');
}

/** What stands before a node on its line: nothing, a key, or a dash. */
type Lead = '' | ':' | '-';

class Emitter extends Writer {
  #column = 0;

  node(value: Value, indent: number, lead: Lead): void {
    const { budget } = this;
    if (value instanceof Struct) {
      this.node(contentOf(value, budget), indent, lead);
    } else if (value instanceof Dict && value.size > 0) {
      budget.nested(() => this.#dict(value, indent, lead));
    } else if (Array.isArray(value) && value.length > 0) {
      budget.nested(() => this.#list(value, lead === ':' ? indent - 2 : indent, lead));
    } else {
      if (lead) this.write(' ');
      if (typeof value === 'string') this.#string(value, Math.max(indent, 2), true);
      else this.write(scalarText(value));
    }
  }

  #list(items: Value[], indent: number, lead: Lead): void {
    items.forEach((item, index) => {
      this.#startEntry(indent, index === 0 ? lead : ':');
      this.write('-');
      this.node(item, indent + 2, '-');
    });
  }

  #dict(dict: Dict, indent: number, lead: Lead): void {
    const { budget } = this;
    const entries = sortedEntries(dict, budget).sort(([a], [b]) => compareKeys(a, b, budget));
    entries.forEach(([key, value], index) => {
      this.#startEntry(indent, index === 0 ? lead : ':');
      const isSimple = key.length <= longestSimpleKey && !key.includes('\n');
      if (!isSimple) this.write('? ');
      this.#string(key, indent + 2, !isSimple);
      if (!isSimple) this.#newLine(indent);
      this.write(':');
      this.node(value, indent + 2, isSimple ? ':' : '-');
    });
  }

  #startEntry(indent: number, lead: Lead): void {
    if (lead === ':') this.#newLine(indent);
    else if (lead === '-') this.write(' ');
  }

  #string(bytes: string, indent: number, mayFold: boolean): void {
    this.budget.spend(6 + decodingSteps(bytes) + bytes.length / 8);
    checkUtf8(bytes);
    const text = decode(bytes);
    const margin = mayFold ? indent : undefined;
    if (unprintable.test(text) || plainValue(text) !== undefined || time.test(text)) {
      this.#doubleQuoted(text, margin);
    } else if (text.includes('\n')) {
      if (/ (?:\n|$)/.test(text)) this.#doubleQuoted(text, margin);
      else this.#literal(text, indent);
    } else if (indicator.test(text)) {
      this.budget.spend(text.length / 4);
      this.write("'");
      this.#words(text.replaceAll("'", "''"), margin);
      this.write("'");
    } else this.#words(text, margin);
  }

  /** Breaks the line at the first lone space past the width. */
  #words(text: string, margin: number | undefined): void {
    for (const [word] of text.matchAll(/(?:^ *| +)[^ ]*/g)) {
      const breaks = margin !== undefined && this.#column > lineWidth && /^ [^ ]/.test(word);
      if (breaks && word !== text) this.#newLine(margin);
      this.write(breaks && word !== text ? word.slice(1) : word);
    }
  }

  #doubleQuoted(text: string, margin: number | undefined): void {
    this.write('"');
    for (const { 0: part, index } of text.matchAll(/ +|[!#-[\]-~]+|[^]/gu)) {
      const isInside = index > 0 && index < text.length - 1;
      if (part.startsWith(' ') && isInside && margin !== undefined && this.#column > lineWidth) {
        this.#newLine(margin);
        this.write(part.replace(/^ ( ?)/, (_, next: string) => next && '\\ '));
      } else this.write(escaped(part));
    }
    this.write('"');
  }

  #literal(text: string, indent: number): void {
    const keeps = text === '\n' || text.endsWith('\n\n');
    const chomping = keeps ? '+' : text.endsWith('\n') ? '' : '-';
    this.write(`|${/^[ \n]/.test(text) ? '2' : ''}${chomping}\n`);
    for (const [line] of text.matchAll(/[^\n]+\n?|\n/g)) {
      this.write(line === '\n' ? line : ' '.repeat(indent) + line);
    }
  }

  #newLine(indent: number): void {
    if (this.#column > 0) this.write('\n');
    this.write(' '.repeat(indent));
  }

  override write(text: string): void {
    this.budget.spend(isAscii(text) ? 1 : 3);
    super.write(encode(text));
    this.#column = text.endsWith('\n') ? 0 : this.#column + text.length;
  }
}

function scalarText(value: Exclude<Value, string | Struct>): string {
  if (value instanceof Dict) return '{}';
  if (Array.isArray(value)) return '[]';
  const json = jsonScalar(value);
  if (typeof value !== 'number' || (Math.abs(value) < 2 ** 63 && Number.isInteger(value)))
    return json;
  return (value < 0 ? '-' : '') + formatFloat(Math.abs(value), 'g');
}

function escaped(part: string): string {
  const known = escapes.get(part);
  if (known !== undefined || !unprintable.test(part)) return known ?? part;
  const code = part.codePointAt(0) ?? 0;
  const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${hexOf(code, digits).toUpperCase()}`;
}

/** Numbers in keys count by their value, and letters come after everything else. */
function compareKeys(a: string, b: string, budget: Budget): number {
  budget.spend(2 + Math.min(a.length, b.length) / 16);
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;
  const byByte = a.charCodeAt(at) - b.charCodeAt(at);
  const rank = (key: string): number => Number(/[a-z\x80-\xff]/i.test(key.charAt(at)));
  if (rank(a) + rank(b) > 0) return rank(a) - rank(b) || byByte;
  return compareNumbers(a, b, at) || byByte;
}

function compareNumbers(a: string, b: string, at: number): number {
  const start = /[1-9]0*$/.test(a.slice(Math.max(at - 20, 0), at)) ? '1' : '0';
  const [x = '', y = ''] = [a, b].map((key) => /^\d*/.exec(key.slice(at, at + 20))?.[0]);
  return Number(start + x) - Number(start + y) || x.length - y.length;
}
