import { compareText, flagOf, parseJson, writtenOf, type Json } from './json.ts';
import { findOutside } from './brackets.ts';
import { fits, parsePattern } from './wildcard.ts';
import { PropertyError, type Work } from './work.ts';

/** What stands inside `#(…)`: a path into each item, and a test of what is found there. */
export interface Condition {
  path: string;
  holds: Test;
}

type Test = (found: Json | undefined, work: Work) => boolean;

const orders = new Map<string, (order: number) => boolean>([
  ['=', (order) => order === 0],
  ['!=', (order) => order !== 0],
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

const isNull = (found: Json | undefined): boolean => !found || found.node.type === 'null';

const likenesses = new Map<string, (found: Json | undefined) => boolean>([
  ['~true', (found) => flagOf(found) === true],
  ['~false', (found) => flagOf(found) === false || isNull(found)],
  ['~null', isNull],
  ['~*', (found) => found !== undefined],
]);

export function parseCondition(text: string): Condition {
  const at = findOutside(text, '!=<>%');
  if (at < 0) return { path: text.trim(), holds: (found) => found !== undefined };
  const operator = /^(?:[=!<>]=|!%|[=<>%])/.exec(text.slice(at))?.[0];
  if (!operator) throw new PropertyError('a query has a ! that is not part of != or !%');
  const operand = text.slice(at + operator.length).trim();
  return { path: text.slice(0, at).trim(), holds: testOf(operator.replace('==', '='), operand) };
}

function testOf(operator: string, written: string): Test {
  const operand = unquote(written);
  const isLike = likenesses.get(operand);
  if (isLike) return (found) => compareFlag(isLike(found), operator, 'true');
  if (written.startsWith('~')) {
    throw new PropertyError('after ~, a query takes only true, false, null or *');
  }
  const accepts = orders.get(operator);
  const pattern = parsePattern(operand);
  const compareNumber = numberComparer(operand);
  return (found, work) => {
    const value: unknown = found?.node.value;
    if (typeof value === 'boolean') return compareFlag(value, operator, operand);
    if (typeof value === 'string') {
      if (accepts) return accepts(compareText(value, operand, work));
      return fits(value, pattern, work) === (operator === '%');
    }
    return found?.node.type === 'number' && !!accepts?.(compareNumber(found, work));
  };
}

function unquote(written: string): string {
  if (!/^".*"$/s.test(written)) return written;
  if (!written.includes('\\')) return written.slice(1, -1);
  const json = parseJson(Buffer.from(written));
  if (typeof json !== 'string') return String(json.node.value);
  throw new PropertyError(`a string in a query is not valid JSON (${json})`);
}

function compareFlag(value: boolean, operator: string, operand: string): boolean {
  if (operator === '=' || operator === '!=')
    return (operand === String(value)) === (operator === '=');
  // As in gjson, where true is only ever greater and false only ever less.
  const side = value ? '>' : '<';
  return operator === `${side}=` || (operator === side && operand === String(!value));
}

function numberComparer(operand: string): (found: Json, work: Work) => number {
  const isInteger = (text: string): boolean => /^-?\d{1,300}$/.test(text);
  // As in gjson, text that is no number counts as zero.
  const wanted = /^[-+.\de]+$/i.test(operand) ? Number(operand) || 0 : 0;
  const digits = isInteger(operand) && !Number.isSafeInteger(wanted) ? BigInt(operand) : undefined;
  return (found, work) => {
    const value = Number(found.node.value);
    if (value !== wanted) return value - wanted;
    // Two long ids can round to the same float.
    if (digits === undefined || !isInteger(writtenOf(found))) return 0;
    work.spend(found.node.length);
    return Number(BigInt(writtenOf(found)) - digits);
  };
}
