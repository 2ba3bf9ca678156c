import { parseJson, quote } from './json.ts';
import { endOfGroup, findOutside, splitOutside } from './brackets.ts';
import { parseCondition, type Condition } from './condition.ts';
import { modifiers, type Modifier } from './modifiers.ts';
import { hasWildcard, parsePattern, type Pattern } from './wildcard.ts';
import { PropertyError } from './work.ts';

// A path has no one syntax tree: `#` or `0` is a name in an object, and more than that in an
// array. So each function here reads one step, for one kind of value, and leaves the rest as text.

/** What follows a step. */
interface Rest {
  /** The path to follow inside what the step selects. */
  inside?: string;
  /** The path to run on the result as a whole. */
  piped?: string;
}

interface Selector {
  /** Its name in an object, as JSON. */
  key: string;
  path: string;
}

/** A step that makes a new value, whatever it is given. */
export type Maker = Pick<Rest, 'piped'> &
  (
    | { kind: 'modifier'; modifier: Modifier; argument: string }
    | { kind: 'literal'; json: string }
    | { kind: 'multipath'; brackets: '[]' | '{}'; selectors: Selector[] }
  );

type ObjectStep = Rest & { name: string; pattern?: Pattern };

type ArrayStep = Rest &
  (
    | { kind: 'index'; index: number }
    | { kind: 'count' }
    | { kind: 'all' | 'first'; condition?: Condition }
  );

export function parseMaker(path: string): Maker | undefined {
  if (path.startsWith('@')) return parseModifier(path);
  if (path.startsWith('!')) return parseLiteral(path);
  return /^[[{]/.test(path) ? parseMultipath(path) : undefined;
}

export function parseObjectStep(path: string): ObjectStep {
  const step = /^(?:\\.?|[^.|\\])*/s.exec(path)?.[0] ?? '';
  const pattern = parsePattern(step);
  return {
    name: step.replace(/\\(.?)/gs, '$1'),
    pattern: hasWildcard(pattern) ? pattern : undefined,
    ...restAfter(path, step.length),
  };
}

export function parseArrayStep(path: string): ArrayStep {
  if (/^#[([]/.test(path)) return parseQuery(path);
  if (path.startsWith('#.')) return { kind: 'all', ...restForEach(path, 1) };
  const step = /^[^.|]*/.exec(path)?.[0] ?? '';
  const rest = restAfter(path, step.length);
  if (step === '#') return { kind: 'count', ...rest };
  return { kind: 'index', index: /^\d+$/.test(step) ? Number(step) : -1, ...rest };
}

function parseQuery(path: string): ArrayStep {
  const closed = endOfGroup(path, 1);
  if (closed === 0) throw new PropertyError('a query is not closed');
  const all = path[closed] === '#';
  const end = all ? closed + 1 : closed;
  if (!endsStep(path, end)) throw new PropertyError('a query may be followed only by #, . or |');
  const condition = parseCondition(path.slice(2, closed - 1));
  return { kind: all ? 'all' : 'first', condition, ...restForEach(path, end) };
}

const endsStep = (path: string, at: number): boolean => /^[.|]?$/.test(path.charAt(at));
const after = (path: string, at: number): string | undefined =>
  at < path.length ? path.slice(at + 1) : undefined;

function restAfter(path: string, end: number): Rest {
  const rest = after(path, end);
  if (rest === undefined) return {};
  const isPiped = path[end] === '|' || /^[[{]/.test(rest) || modifiers.has(modifierName(rest));
  return isPiped ? { piped: rest } : { inside: rest };
}

/** After `#` or a query, all up to the next pipe is for each item. */
function restForEach(path: string, end: number): Rest {
  const pipe = findOutside(path, '|', end);
  const stop = pipe < 0 ? path.length : pipe;
  return { inside: after(path.slice(0, stop), end), piped: after(path, stop) };
}

function modifierName(path: string): string {
  return /^@([^.|:]*)/.exec(path)?.[1] ?? '';
}

/** An unknown modifier is a field's name, such as `@type`. */
function parseModifier(path: string): Maker | undefined {
  const name = modifierName(path);
  const modifier = modifiers.get(name);
  if (!modifier) return undefined;
  const colon = name.length + 1;
  const end = path[colon] === ':' ? endOfArgument(path, colon + 1) : colon;
  const argument = path.slice(colon + 1, end);
  return { kind: 'modifier', modifier, argument, piped: after(path, end) };
}

function endOfArgument(path: string, start: number): number {
  const closed = /["[{]/.test(path.charAt(start)) ? endOfGroup(path, start) : 0;
  if (closed > 0 && endsStep(path, closed)) return closed;
  const pipe = findOutside(path, '|', start);
  return pipe < 0 ? path.length : pipe;
}

function parseLiteral(path: string): Maker | undefined {
  const end = /^!["[{]/.test(path)
    ? endOfGroup(path, 1) || path.length
    : /^!(?:[-+\d](?:\.\d|[^.|])*|(?:true|false|null|nan|inf)(?=[.|]|$))/i.exec(path)?.[0].length;
  if (end === undefined) return undefined;
  if (!endsStep(path, end)) throw new PropertyError('a literal may be followed only by . or |');
  return { kind: 'literal', json: path.slice(1, end), piped: after(path, end) };
}

function parseMultipath(path: string): Maker | undefined {
  const end = endOfGroup(path, 0);
  if (end === 0 || !endsStep(path, end)) return undefined;
  return {
    kind: 'multipath',
    brackets: path.startsWith('[') ? '[]' : '{}',
    selectors: splitOutside(path.slice(1, end - 1), ',').map(parseSelector),
    piped: after(path, end),
  };
}

function parseSelector(text: string): Selector {
  const colon = findOutside(text, ':');
  // A colon after a modifier begins its argument.
  const isNamed = colon >= 0 && !/[.|]@/.test(text.slice(0, colon).replace(/^".*"$/s, ''));
  const path = isNamed ? text.slice(colon + 1) : text;
  const name = isNamed ? text.slice(0, colon) : '';
  if (name === '') return { key: quote(defaultName(path)), path };
  const isQuoted = name.startsWith('"') && typeof parseJson(Buffer.from(name)) !== 'string';
  return { key: isQuoted ? name : quote(name), path };
}

function defaultName(path: string): string {
  const last = path.split(/(?<!\\)[.|]/).at(-1) ?? '';
  return /[[\]{}()#|!\p{Cc}]/u.test(last) ? '_' : last;
}
