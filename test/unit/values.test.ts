import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { assemble } from '../../src/controllers/external/assemble.ts';
import { durationPattern, durationSeconds } from '../../src/controllers/external/duration.ts';

/** The target's values as text, given the remote values by key. */
function render(spec, remote) {
  const valueOf = ({ key }) => ({ bytes: Buffer.from(remote[key]), version: '1' });
  const data = assemble(spec, { valueOf, sources: [] });
  return Object.fromEntries([...data].map(([key, bytes]) => [key, Buffer.from(bytes).toString()]));
}
const property = (value, name) =>
  render({ data: [{ secretKey: 'k', remoteRef: { key: 'r', property: name } }] }, { r: value }).k;
const extract = (value, name) =>
  render({ dataFrom: [{ extract: { key: 'r', property: name } }] }, { r: value });
const failureOf = (work) => {
  try {
    return { result: work() };
  } catch (error) {
    return error;
  }
};

describe('a property', () => {
  test.each([
    [
      'a long integer keeps its digits',
      '{"id":12345678901234567890123}',
      'id',
      '12345678901234567890123',
    ],
    ['a decimal keeps its spelling', '{"n":1.10e2}', 'n', '1.10e2'],
    ['a string is unescaped and not trimmed', '{"pem":" a\\n\\u00e9\\n"}', 'pem', ' a\né\n'],
    ['null is empty', '{"a":null}', 'a', ''],
    ['an object keeps its text', '{"a": { "b" : [1, true] }}', 'a', '{ "b" : [1, true] }'],
    ['a path goes through objects and arrays', '{"a":[{"b":"x"},{"b":"y"}]}', 'a.1.b', 'y'],
    ['a name with a dot wins over the path', '{"a":{"b":"path"},"a.b":"name"}', 'a.b', 'name'],
    ['a dot can be escaped', '{"a":{"tls.crt":"x"}}', 'a.tls\\.crt', 'x'],
    ['a byte-order mark and CRLF do no harm', '\ufeff{\r\n  "a": "x"\r\n}\r\n', 'a', 'x'],
    ['none leaves the value whole', '\ufeffa,b=c\n', '', '\ufeffa,b=c\n'],
  ])('%s', (_, ...[value, name, expected]) => expect(property(value, name)).toBe(expected));

  test.each(['constructor', '__proto__', 'a.length', 'a.-1', 'a.2', 'a..0', 's.0'])(
    '%s is not found',
    (name) => {
      expect(failureOf(() => property('{"a":[1,2],"s":"text"}', name)).reason).toBe(
        'PropertyNotFound',
      );
    },
  );

  test.each([
    ['a trailing comma', '{\n"a":1,\n}', 'PropertyNameExpected on line 3'],
    ['a comment', '{"a":1} // note', 'InvalidCommentToken on line 1'],
    ['single quotes', "{'a':1}", 'InvalidSymbol on line 1'],
    ['bytes that are not UTF-8', Buffer.from('{"a":"\xe9"}', 'latin1'), 'not UTF-8'],
    ['nesting without end', '['.repeat(65_000), 'nested too deeply'],
  ])('of a value with %s is InvalidJSON, and the message says why', (_, value, cause) => {
    const failure = failureOf(() => property(value, 'a'));
    expect([failure.reason, failure.message]).toEqual([
      'InvalidJSON',
      expect.stringContaining(cause),
    ]);
  });
});

describe('an extract', () => {
  test('makes a key of each field that has a name', () => {
    expect(extract('{"XYZ ":"v","a/b":1,"t":null,"":"x"}')).toEqual({ XYZ_: 'v', a_b: '1', t: '' });
  });

  test('takes a property that is an object, or a string that holds one', () => {
    expect(extract('{"db":{"a":"1"}}', 'db')).toEqual({ a: '1' });
    expect(extract('{"db":"{\\"a\\":\\"1\\"}"}', 'db')).toEqual({ a: '1' });
  });

  test.each(['.', '..data', 'x'.repeat(254)])('refuses the key %#', (key) => {
    expect(failureOf(() => extract(JSON.stringify({ [key]: 'v' }))).reason).toBe('InvalidKey');
  });

  test('loses to a later one, and any loses to data', () => {
    const spec = {
      data: [{ secretKey: 'c', remoteRef: { key: 'three' } }],
      dataFrom: [{ extract: { key: 'one' } }, { extract: { key: 'two' } }],
    };
    const remote = { one: '{"a":1,"b":1,"c":1}', two: '{"b":2,"c":2}', three: '3' };
    expect(render(spec, remote)).toEqual({ a: '1', b: '2', c: '3' });
  });
});

test('any text that goes in as a JSON string comes out the same', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary' }),
      (text) => property(JSON.stringify({ a: text }), 'a') === text,
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('no damage to a value gets any of it into a message', () => {
  const sound = '{"user": "PLANTED", "more": ["PLANTED", {"a": "PLANTED"}]}';
  const damage = fc.tuple(
    fc.nat(sound.length),
    fc.nat(3),
    fc.constantFrom('', '"', '\\', '{', ']', ',', '\n'),
  );
  fc.assert(
    fc.property(damage, ([at, cut, insert]) => {
      const value = sound.slice(0, at) + insert + sound.slice(at + cut);
      for (const { name, message = '' } of [
        failureOf(() => property(value, 'more.1.b')),
        failureOf(() => extract(value)),
      ]) {
        expect(name ?? 'TerminalError').toBe('TerminalError');
        expect(message).not.toContain('PLANTED');
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

describe('a duration', () => {
  test.each([
    ['0', 0],
    ['0s', 0],
    ['1h0m0s', 3600],
    ['1h30m', 5400],
    ['1.5h', 5400],
    ['.5m', 30],
    ['1500ms', 1.5],
  ])('%s is %d seconds', (text, seconds) => {
    expect(text).toMatch(durationPattern);
    expect(durationSeconds(text)).toBe(seconds);
  });

  test.each(['', '60', '1d', '-1h', '1h ', 'h'])('%j is none', (text) =>
    expect(text).not.toMatch(durationPattern),
  );
});
