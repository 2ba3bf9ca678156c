// The rules of Masterminds/semver. npm's differ: on partial versions, `!=`, commas and prereleases.
import { refuse } from '../../errors.ts';
import { Struct, type TemplateFunction, type Value } from '../../values.ts';
import { define, refined, text, type Functions, type Parameter } from '../define.ts';

const longest = 1000;
const label = String.raw`[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*`;
const shape = (part: string): string =>
  String.raw`v?(${part})(?:\.(${part}))?(?:\.(${part}))?(?:-(${label}))?(?:\+(${label}))?`;
const versionPattern = new RegExp(`^${shape(String.raw`\d{1,19}`)}$`);
const termPattern = new RegExp(`^(!=|[<>]=?|=[<>]?|~>?|\\^|)${shape(String.raw`\d{1,19}|[xX*]`)}$`);

class Version extends Struct {
  readonly type = '*semver.Version';
  readonly original: string;
  readonly numbers: bigint[];
  readonly prerelease: string;
  readonly metadata: string;

  constructor(original: string) {
    super();
    const [, major, minor, patch, prerelease = '', metadata = ''] =
      versionPattern.exec(original) ?? refuse('the string is not a semantic version');
    this.original = original;
    this.numbers = [major, minor, patch].map((number) => BigInt(number ?? 0));
    this.prerelease = prerelease;
    this.metadata = metadata;
  }

  text(): string {
    const { numbers, prerelease, metadata } = this;
    return numbers.join('.') + (prerelease && `-${prerelease}`) + (metadata && `+${metadata}`);
  }

  member(name: string): TemplateFunction | undefined {
    const [Major = 0n, Minor = 0n, Patch = 0n] = this.numbers;
    const { prerelease: Prerelease, metadata: Metadata, original: Original } = this;
    const fields = { Major, Minor, Patch, Prerelease, Metadata, Original, String: this.text() };
    const field = new Map<string, Value>(Object.entries(fields)).get(name);
    if (field !== undefined) return define([], () => field);
    const resultOf = comparisons.get(name);
    return resultOf && define([version], ([other]) => resultOf(compare(this, other)));
  }
}

const comparisons = new Map<string, (order: number) => Value>([
  ['Compare', (order) => BigInt(order)],
  ['Equal', (order) => order === 0],
  ['LessThan', (order) => order < 0],
  ['GreaterThan', (order) => order > 0],
]);

const version: Parameter<Version> = {
  expected: 'a version',
  accept(value, budget) {
    if (!(value instanceof Version)) return undefined;
    budget.spend(value.original.length);
    return value;
  },
};

const short = refined(text, (written, budget) => {
  if (written.length > longest) refuse('a version or a constraint is longer than 1,000 bytes');
  budget.spend(20 + written.length * 20);
  return written;
});

export const functions: Functions = {
  semver: define([short], ([written]) => new Version(written)),
  semverCompare: define([short, short], ([constraint, written], { budget }) => {
    budget.scan(constraint.length * written.length * 4);
    const given = new Version(written);
    const choices = constraint.split('||').map(termsOf);
    return choices.some(
      (terms) =>
        (!given.prerelease || terms.some(({ bound }) => bound.prerelease)) &&
        terms.every((term) => holds(term, given)),
    );
  }),
};

interface Term {
  operator: string;
  bound: Version;
  /** How many of the three numbers are given. */
  given: number;
}

function termsOf(choice: string): Term[] {
  const spaced = choice.trim().replace(/\s+/g, ' ');
  const terms = spaced.replace(/(?<!\S)(\S+) - (\S+)/g, '>=$1 <=$2').replace(/([=<>~^]) /g, '$1');
  return terms.split(/ ?, ?| /).map((term) => {
    const [, operator = '', ...parts] =
      termPattern.exec(term) ?? refuse('the constraint is not valid');
    const given = [...parts.slice(0, 3), ''].findIndex((part) => !/^\d/.test(part));
    const numbers = parts.slice(0, given).join('.') || '0';
    return { operator, given, bound: new Version(parts[3] ? `${numbers}-${parts[3]}` : numbers) };
  });
}

function holds({ operator, bound, given }: Term, candidate: Version): boolean {
  const order = compare(candidate, bound);
  const shares = (count: number): boolean =>
    bound.numbers.slice(0, count).every((number, index) => number === candidate.numbers[index]);
  const isWithin = given === 3 ? order === 0 : shares(given);
  const leading = bound.numbers.findIndex((number) => number > 0n) + 1;
  const results: Record<string, boolean> = {
    '<': order < 0,
    '>=': order >= 0,
    '>': order > 0 && !isWithin,
    '<=': order <= 0 || isWithin,
    '!=': !isWithin,
    '^': order >= 0 && shares(leading || given),
    '~': order >= 0 && shares(leading === 0 && given === 3 ? 0 : Math.min(given, 2)),
  };
  const usual = operator.replace(/^=([<>])/, '$1=').replace('~>', '~');
  return results[usual] ?? (order >= 0 && isWithin);
}

function compare(a: Version, b: Version): number {
  const byNumbers = firstDifference(a.numbers.map(String), b.numbers.map(String));
  if (byNumbers !== 0 || a.prerelease === b.prerelease) return byNumbers;
  if (!a.prerelease || !b.prerelease) return a.prerelease ? -1 : 1;
  return firstDifference(a.prerelease.split('.'), b.prerelease.split('.'));
}

function firstDifference(a: string[], b: string[]): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [x, y] = [a[at], b[at]];
  if (x === undefined || y === undefined) return Math.sign(a.length - b.length);
  const isNumber = (part: string): boolean => /^\d+$/.test(part);
  if (isNumber(x) !== isNumber(y)) return isNumber(x) ? -1 : 1;
  return (isNumber(x) ? BigInt(x) < BigInt(y) : x < y) ? -1 : 1;
}
