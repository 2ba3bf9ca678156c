import { expect, test } from '@jest/globals';
import { compileRegexp, PatternError } from '../../../src/template/go-regexp.ts';

test.each([
  ['/app/(.*)', '/app/user', '$1', 'user'],
  ['(a)(b)?', 'a', '[$1x|${1}x|$2|$9|$01]', '[|ax|||]'],
  ['(?P<name>é+)', '😀éé', '${name}$name$$1', '😀éééé$1'],
  ['a', 'a', '$ ${ ${a $& $constructor', '$ ${ ${a $& '],
  ['a*', 'baaac', '-', '-b-c-'],
  ['', '😀é', '-', '-😀-é-'],
  ['(?i)É$', 'é\né', 'ü', 'é\nü'],
])('%j on %j with %j gives %j', async (pattern, text, replacement, result) => {
  expect((await compileRegexp(pattern)).replaceAll(text, replacement)).toBe(result);
});

test('a pattern matches anywhere unless it is anchored', async () => {
  expect((await compileRegexp('team')).test('my-team-a')).toBe(true);
  expect((await compileRegexp('^team')).test('my-team-a')).toBe(false);
});

test('a pattern that makes a backtracking engine hang is answered', async () => {
  expect((await compileRegexp('^(a+)+$')).test(`${'a'.repeat(20_000)}!`)).toBe(false);
});

test.each([
  ['(?=a)', 'not valid'],
  ['(a)\\1', 'invalid escape'],
  ['a{1001}', 'invalid repeat count'],
  ['a'.repeat(4097), 'longer than 4,096'],
  ['(abcdefghijklmnop){1000}', 'more than 10,000 parts'],
])('bad pattern %# is refused with its cause', async (pattern, cause) => {
  await expect(compileRegexp(pattern)).rejects.toBeInstanceOf(PatternError);
  await expect(compileRegexp(pattern)).rejects.toThrow(cause);
});

test('each call has its own limit of work', async () => {
  const regexp = await compileRegexp('a*b|a');
  expect(() => regexp.replaceAll('a'.repeat(100_000), '')).toThrow('more than 2,000,000 steps');
  expect(regexp.replaceAll('ac', '')).toBe('c');
});
