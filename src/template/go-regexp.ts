import type { Matcher, RE2JS } from 're2js';

/** Says what is wrong with a pattern, or which limit it passed. It quotes neither pattern nor text. */
export class PatternError extends Error {
  override name = 'PatternError';
}

/** Each call throws a `PatternError` if the text is too much work for the pattern. */
export interface GoRegexp {
  test(text: string): boolean;
  /** Go's `ReplaceAllString`: `$1`, `${1}`, `${name}` and `$$`. `$1x` means `${1x}`. */
  replaceAll(text: string, replacement: string): string;
}

/** Is told of work before it is done, in steps of about a quarter of a microsecond. */
type Spend = (steps: number) => void;

const longestPattern = 4096;
const largestPattern = 10_000;
const mostSteps = 2_000_000;
const longestResult = 4 * 1024 * 1024;

export async function compileRegexp(source: string): Promise<GoRegexp> {
  let steps = 0;
  const pattern = (await loadPatterns())(source, (more) => {
    steps += more;
    if (steps > mostSteps) throw new PatternError('the pattern takes more than 2,000,000 steps');
  });
  const begin = (text: string): Buffer => {
    steps = 0;
    return Buffer.from(text);
  };
  return {
    test: (text) => pattern.test(begin(text)),
    replaceAll: (text, replacement) =>
      pattern.replaceAll(begin(text), Buffer.from(replacement).toString('latin1')).toString(),
  };
}

/** For callers that work on bytes, and keep a budget of their own. */
export async function loadPatterns(): Promise<(source: string, spend: Spend) => Pattern> {
  const { RE2JS, RE2JSSyntaxException } = await import('re2js');
  return (source, spend) => {
    spend(compilingSteps(source));
    try {
      return new Pattern(RE2JS.compile(source), spend);
    } catch (error) {
      const problem =
        error instanceof RE2JSSyntaxException ? error.getDescription() : 'too complex';
      throw new PatternError(`the pattern is not valid: ${problem}`);
    }
  };
}

const atom =
  /\\Q[^]*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[^]|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\[^]|[^\]\\])*\]|\{(\d+),?(\d*)\}|[^]/gu;

/** The library cannot be stopped while it compiles, so the work is estimated from the text. */
function compilingSteps(source: string): number {
  if (source.length > longestPattern) {
    throw new PatternError('the pattern is longer than 4,096 characters');
  }
  const size = sizeOf(source);
  if (size > largestPattern) {
    throw new PatternError('the pattern has more than 10,000 parts with its repeats written out');
  }
  const tables = source.match(/\\p/gi)?.length ?? 0;
  // To ignore case, the library visits every character of a range.
  const ignoresCase = /\(\?[a-zA-Z]*i/.test(source);
  const wideRanges = ignoresCase ? (source.match(/-(?:\\x\{|[^\0-\xff])/g)?.length ?? 0) : 0;
  // For a short pattern with an anchor, it copies each class once for every repeat.
  const copies = size < 1000 && /(?<!\[)\^|\\A/.test(source) ? size : 0;
  const classes = tables * 20_000 + wideRanges * 200_000 + copies * (tables * 200 + source.length);
  return 500 + (source.length + size) * 20 + classes;
}

function sizeOf(source: string): number {
  const outer: number[] = [];
  let [size, last] = [0, 0];
  for (const [text, least, most] of source.matchAll(atom)) {
    if (text === '(') {
      outer.push(size);
      [size, last] = [0, 0];
    } else if (text === ')') {
      [size, last] = [size + 1 + (outer.pop() ?? 0), size + 1];
    } else if (least) {
      const repeated = last * Math.min(Math.max(Number(least), Number(most), 1), 1000);
      [size, last] = [size - last + repeated, repeated];
    } else {
      last = text.startsWith('\\Q') ? text.length : 1;
      size += last;
    }
  }
  return size;
}

const reference = /\$(?:\$|\{(\w+)\}|(\w+))/g;
const stepsPerSearch = 12;

export class Pattern {
  readonly source: string;
  readonly #regexp: RE2JS;
  readonly #spend: Spend;

  constructor(regexp: RE2JS, spend: Spend) {
    this.source = regexp.pattern();
    this.#regexp = regexp;
    this.#spend = spend;
  }

  test(text: Buffer): boolean {
    return this.findAll(text, 1).length > 0;
  }

  /** The start and end of each match. A negative `most` means all. */
  findAll(text: Buffer, most: number): [number, number][] {
    return this.#matches(text)
      .take(most < 0 ? Infinity : Math.min(most, text.length + 1))
      .map((match): [number, number] => [match.start(), match.end()])
      .toArray();
  }

  /** The replacement has one character for each of its bytes. */
  replaceAll(text: Buffer, replacement: string): Buffer {
    const bytes = text.toString('latin1');
    const references = replacement.split('$').length;
    let [result, end, size] = ['', 0, 0];
    const grow = (length: number): void => {
      this.#spend(length / 32);
      size += length;
      if (size > longestResult) throw new PatternError('the result would be longer than 4 MiB');
    };
    for (const match of this.#matches(text)) {
      this.#spend(references * 2);
      grow(match.start() - end + replacement.length);
      result += bytes.slice(end, match.start());
      result += replacement.replace(reference, (_, braced?: string, bare?: string) => {
        const name = braced ?? bare;
        const part = name === undefined ? '$' : bytes.slice(...this.#bounds(match, name));
        grow(part.length);
        return part;
      });
      end = match.end();
    }
    return Buffer.from(result + bytes.slice(end), 'latin1');
  }

  /** A group that does not exist, or took no part, is empty. */
  #bounds(match: Matcher, name: string): [number, number] {
    const names = match.namedGroups;
    const isNamed = Object.hasOwn(names, name);
    const group = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : isNamed ? names[name] : undefined;
    if (group === undefined || group > match.groupCount()) return [0, 0];
    return [match.start(group), match.end(group)];
  }

  /** As in Go, an empty match right after another match does not count. */
  *#matches(text: Buffer): Generator<Matcher> {
    const matcher = this.#regexp.matcher(this.#metered(text));
    for (let lastEnd = -1; matcher.find(); lastEnd = matcher.end()) {
      this.#spend(stepsPerSearch);
      if (matcher.end() > lastEnd) yield matcher;
    }
  }

  /**
   * One search is linear, but each search may read to the end of the text, as `a*b|a` does. So the
   * library gets bytes that are paid for as it reads them.
   */
  #metered(text: Buffer): number[] {
    const regexp = this.#regexp;
    const spend = this.#spend;
    const stepsPerByte = 1.5 + (regexp.programSize() / 12) * (1 + regexp.groupCount() / 16);
    spend(stepsPerSearch + stepsPerByte);
    const indexOf = (byte: number, from: number): number => {
      const at = text.indexOf(byte, from);
      spend(1 + ((at < 0 ? text.length : at) - from) / 256);
      return at;
    };
    return new Proxy<number[]>([], {
      get(_, key) {
        if (key === 'length') return text.length;
        if (key === 'indexOf') return indexOf;
        spend(stepsPerByte);
        return text[Number(key)];
      },
    });
  }
}
