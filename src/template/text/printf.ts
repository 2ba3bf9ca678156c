// Go's `fmt`, down to the `%!d(string=…)` that it writes for a verb that does not suit its value.
import { Writer, type Budget } from '../budget.ts';
import {
  Dict,
  numberOf,
  sortedEntries,
  stepsPerStruct,
  Struct,
  typeOf,
  type Value,
} from '../values.ts';
import { formatScalar, type Scalar, type Verb } from './verbs.ts';

const plain: Verb = { letter: 'v', flags: '' };

/** As `%v` prints it. */
export function textOf(value: Value, budget: Budget): string {
  if (typeof value === 'string') return value;
  budget.spend(1);
  if (typeof value === 'bigint') return String(value);
  const out = new Writer(budget);
  writeValue(value, plain, out);
  return out.text;
}

/** `print` puts a space between two values if neither is a string. */
export function print(values: Value[], budget: Budget): string {
  const out = new Writer(budget);
  values.forEach((value, index) => {
    const isApart = index > 0 && typeof value !== 'string' && typeof values[index - 1] !== 'string';
    out.write((isApart ? ' ' : '') + textOf(value, budget));
  });
  return out.text;
}

function writeValue(value: Value, verb: Verb, out: Writer): void {
  const { budget } = out;
  budget.spend(value instanceof Struct ? stepsPerStruct : 1);
  if (value === null) out.write('<nil>');
  else if (value instanceof Struct) writeValue(value.text(), verb, out);
  else if (Array.isArray(value) || value instanceof Dict) {
    budget.nested(() => writeContainer(value, verb, out));
  } else out.write(formatScalar(value, verb, budget) ?? unsuited(value, verb, budget));
}

function unsuited(value: Scalar, verb: Verb, budget: Budget): string {
  const letter = typeof value === 'bigint' ? 'd' : 'v';
  const asPlain = { ...verb, letter, flags: verb.flags.replace('#', '') };
  return `%!${verb.letter}(${typeOf(value)}=${formatScalar(value, asPlain, budget) ?? ''})`;
}

function writeContainer(container: Value[] | Dict, verb: Verb, out: Writer): void {
  const isSource = verb.letter === 'v' && verb.flags.includes('#');
  const isDict = container instanceof Dict;
  out.write(isSource ? `${typeOf(container)}{` : isDict ? 'map[' : '[');
  let separator = '';
  for (const [key, item] of isDict ? sortedEntries(container, out.budget) : container.entries()) {
    out.write(separator);
    separator = isSource ? ', ' : ' ';
    if (typeof key === 'string') {
      writeValue(key, verb, out);
      out.write(':');
    }
    writeValue(item, verb, out);
  }
  out.write(isSource ? '}' : ']');
}

const directive =
  /%([-+# 0]*)(\[\d+\])?(\*|\d+)?(?:(\.)(\[\d+\])?(\*|\d+)?)?(\[\d+\])?([\xc2-\xf4][\x80-\xbf]{1,3}|[^])?/g;
const stepsPerDirective = 8;

export function printf(format: string, values: Value[], budget: Budget): string {
  const out = new Writer(budget);
  const args = new Arguments(values);
  let end = 0;
  for (const match of format.matchAll(directive)) {
    budget.spend(stepsPerDirective + match[0].length / 4);
    out.write(format.slice(end, match.index));
    end = match.index + match[0].length;
    writeDirective(readVerb(match, args, out), args, out);
  }
  out.write(format.slice(end));
  args.unused().forEach((value, index, { length }) => {
    out.write(index === 0 ? '%!(EXTRA ' : ', ');
    out.write(value === null ? '<nil>' : `${typeOf(value)}=${textOf(value, budget)}`);
    if (index === length - 1) out.write(')');
  });
  return out.text;
}

function readVerb(match: RegExpExecArray, args: Arguments, out: Writer): Verb {
  const [, written = '', widthIndex, widthText, dot, precisionIndex, precisionText = '0'] = match;
  const [index, letter = ''] = match.slice(7);
  const sizeOf = (text: string | undefined, problem: string): number | undefined => {
    if (text !== '*') return text === undefined ? undefined : Number(text);
    const size = numberOf(args.next() ?? null);
    if (typeof size === 'bigint') return Number(size);
    out.write(problem);
    return undefined;
  };
  args.isBadIndex = false;
  args.moveTo(widthIndex);
  const width = sizeOf(widthText, '%!(BADWIDTH)') ?? 0;
  args.moveTo(precisionIndex);
  const precision = sizeOf(dot && precisionText, '%!(BADPREC)') ?? -1;
  args.moveTo(index);
  return {
    letter,
    flags: [...new Set(width < 0 ? `${written}-` : written)].join(''),
    width: Math.abs(width),
    precision: precision < 0 ? undefined : precision,
  };
}

function writeDirective(verb: Verb, args: Arguments, out: Writer): void {
  const { letter } = verb;
  if (letter === '' || letter === '%') out.write(letter || '%!(NOVERB)');
  else if (args.isBadIndex) out.write(`%!${letter}(BADINDEX)`);
  else writeArgument(args.next(), verb, out);
}

function writeArgument(value: Value | undefined, verb: Verb, out: Writer): void {
  const { letter } = verb;
  if (value === undefined) out.write(`%!${letter}(MISSING)`);
  else if (letter === 'T') writeValue(typeOf(value), { ...verb, letter: 's' }, out);
  else if (value !== null) writeValue(value, verb, out);
  else if (letter === 'v') writeValue('<nil>', { ...verb, precision: undefined }, out);
  else out.write(`%!${letter}(<nil>)`);
}

class Arguments {
  isBadIndex = false;
  readonly #values: Value[];
  #next = 0;
  #isReordered = false;

  constructor(values: Value[]) {
    this.#values = values;
  }

  /** Takes an index as the format spells it: `[2]`. */
  moveTo(index: string | undefined): void {
    if (index === undefined) return;
    this.#isReordered = true;
    const place = Number(index.slice(1, -1)) - 1;
    if (place >= 0 && place < this.#values.length) this.#next = place;
    else this.isBadIndex = true;
  }

  next(): Value | undefined {
    return this.#values[this.#next++];
  }

  unused(): Value[] {
    return this.#isReordered ? [] : this.#values.slice(this.#next);
  }
}
