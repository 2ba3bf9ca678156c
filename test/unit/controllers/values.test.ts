import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { durationPattern, durationSeconds } from '../../../src/shared/util/duration.ts';
import { dataOf, failureOf, syncOnce } from '../../support/memory-sync.ts';

const entry = (remoteRef, more) => ({
  secretKey: 'k',
  remoteRef: { key: 'r', ...remoteRef },
  ...more,
});
const property = async (value, name) =>
  (await dataOf({ data: [entry({ property: name })] }, { r: value })).k;
const extract = (value, name, more) =>
  dataOf({ dataFrom: [{ extract: { key: 'r', property: name, ...more } }] }, { r: value });
const reasonOf = async (work) => (await failureOf(work)).reason;

test.each([
  [{ find: { name: { regexp: '*' } } }, 'any text is .*'],
  [{ extract: { key: 'app/' } }, 'Only dataFrom.find reads a folder.'],
])('%j, in a store with no folders, is told: %s', (entry, advice) =>
  expect(syncOnce({ dataFrom: [entry] }, {}, { folders: 'none' })).rejects.toThrow(advice),
);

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
  ])('%s', (_, ...[value, name, expected]) =>
    expect(property(value, name)).resolves.toBe(expected),
  );

  test.each(['constructor', '__proto__', 'a.length', 'a.-1', 'a.2', 'a..0', 's.0'])(
    '%s is not found',
    (name) =>
      expect(reasonOf(property('{"a":[1,2],"s":"text"}', name))).resolves.toBe('PropertyNotFound'),
  );

  test.each([
    ['.password', 'Give "password".'],
    ['$.password', 'Give "password".'],
    ['data.password', 'Give "password".'],
    ['Password', 'Check its upper and lower case.'],
    ['.user', 'Add it there, or correct the property.'],
  ])('%s, of a value with the field password, is told: %s', (name, advice) =>
    expect(property('{"password":"x"}', name)).rejects.toThrow(`"${name}". ${advice}`),
  );

  test('that is no path is InvalidProperty', () =>
    expect(reasonOf(property('{"a":[1]}', 'a.#(b=='))).resolves.toBe('InvalidProperty'));

  test.each([
    ['a trailing comma', '{\n"a":1,\n}', 'PropertyNameExpected on line 3'],
    ['a comment', '{"a":1} // note', 'InvalidCommentToken on line 1'],
    ['single quotes', "{'a':1}", 'InvalidSymbol on line 1'],
    ['bytes that are not UTF-8', Buffer.from('{"a":"\xe9"}', 'latin1'), 'not UTF-8'],
    ['nesting without end', '['.repeat(65_000), 'nested too deeply'],
  ])('of a value with %s is InvalidJSON, and the message says why', async (_, value, cause) => {
    const failure = await failureOf(property(value, 'a'));
    expect([failure.reason, failure.message]).toEqual([
      'InvalidJSON',
      expect.stringContaining(cause),
    ]);
  });
});

describe('an extract', () => {
  test('makes a key of each field', async () => {
    expect(await extract('{"XYZ ":"v","a/b":1,"t":null}')).toEqual({
      XYZ_: 'v',
      a_b: '1',
      t: '',
    });
  });

  test('takes a property that is an object, or a string that holds one', async () => {
    expect(await extract('{"db":{"a":"1"}}', 'db')).toEqual({ a: '1' });
    expect(await extract('{"db":"{\\"a\\":\\"1\\"}"}', 'db')).toEqual({ a: '1' });
  });

  test.each(['.', '..data', 'x'.repeat(254)])('refuses the key %#', (key) =>
    expect(reasonOf(extract(JSON.stringify({ [key]: 'v' })))).resolves.toBe('InvalidKey'),
  );

  test('refuses two fields that would be one key', () =>
    expect(reasonOf(extract('{"XYZ ":"v","XYZ_":"w"}'))).resolves.toBe('KeyCollision'));

  test.each([
    ['Default', 'db_pass-word'],
    ['Unicode', 'db_U002f_pass-word'],
    ['Env', 'DB_PASS_WORD'],
  ])('converts names by the strategy %s', async (conversionStrategy, key) => {
    expect(await extract('{"db/pass-word":"v"}', '', { conversionStrategy })).toEqual({
      [key]: 'v',
    });
  });

  test('keeps a field named __proto__', async () => {
    expect(Object.entries(await extract('{"__proto__":"v"}'))).toEqual([['__proto__', 'v']]);
  });

  test('of a folder names each value, or each of its fields, by the rest of its path', async () => {
    const spec = { dataFrom: [{ extract: { key: 'app/', conversionStrategy: 'Env' } }] };
    expect(await dataOf(spec, { 'app/db/host': 'h', apple: 'x' })).toEqual({ DB_HOST: 'h' });
    const remote = { 'app/db': '{"pass-word":"p"}' };
    expect(await dataOf(spec, remote, { folders: 'fields' })).toEqual({ DB_PASS_WORD: 'p' });
  });

  test('loses to a later one, and any loses to data', async () => {
    const spec = {
      data: [{ secretKey: 'c', remoteRef: { key: 'three' } }],
      dataFrom: [{ extract: { key: 'one' } }, { extract: { key: 'two' } }],
    };
    const remote = { one: '{"a":1,"b":1,"c":1}', two: '{"b":2,"c":2}', three: '3' };
    expect(await dataOf(spec, remote)).toEqual({ a: '1', b: '2', c: '3' });
  });
});

describe('a find', () => {
  const remote = { '/app/user': 'u', '/app/pass': 'p', '/other/user': 'o' };
  const find = (rewrite, more, values = remote) =>
    dataOf({ dataFrom: [{ find: { path: '/app/', ...more }, rewrite }] }, values);
  const regexp = (source, target) => ({ regexp: { source, target } });

  test('with a path alone gives all that is under it, by converted full names', async () => {
    expect(await find()).toEqual({ _app_user: 'u', _app_pass: 'p' });
  });

  test('matches its pattern against any part of the full name', async () => {
    expect(await find([], { path: '', name: { regexp: 'r/us' } })).toEqual({ _other_user: 'o' });
  });

  test('is rewritten step by step, and then not converted', async () => {
    expect(await find([regexp('/app/(.*)', '$1')])).toEqual({ user: 'u', pass: 'p' });
    const shout = { transform: { template: '{{ .value | upper }}' } };
    expect(await find([regexp('/app/(.*)', '${1}x'), shout])).toEqual({ USERX: 'u', PASSX: 'p' });
    expect(await reasonOf(find([regexp('^/', '')]))).toBe('InvalidKey');
  });

  test('is converted after a rewrite too, if the strategy is Env', async () => {
    const data = await find([regexp('^/', '')], { conversionStrategy: 'Env' });
    expect(data).toEqual({ APP_USER: 'u', APP_PASS: 'p' });
  });

  test('refuses a key that is rewritten to nothing, and two that become one', async () => {
    expect(await failureOf(find([regexp('/app/(p.*)?', '')]))).toMatchObject({
      reason: 'InvalidKey',
      message: expect.stringContaining('"/app/pass" would be left with no name'),
    });
    expect(await reasonOf(find([regexp('.+', 'same')]))).toBe('KeyCollision');
  });

  test.each([
    ['a pattern that Go would refuse', [regexp('(?<=a)b', '')], 'InvalidPattern'],
    ['keys that grow without bound', Array(20).fill(regexp('.', '$0$0$0$0')), 'InvalidKey'],
  ])('refuses %s', async (_, rewrite, reason) =>
    expect(await reasonOf(find(rewrite))).toBe(reason),
  );

  test('refuses a pattern that is too much work for a name', async () => {
    const values = { [`/app/${'a'.repeat(1000)}`]: 'v' };
    expect(await reasonOf(find([regexp('(a|aa){1,500}b|a', '')], {}, values))).toBe(
      'InvalidPattern',
    );
  });

  test('refuses over 500 matches', async () => {
    const many = Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`/app/${n}`, 'v']));
    expect(await reasonOf(find([], {}, many))).toBe('TooManyMatches');
  });

  test('that finds nothing is an error only if the target would be empty', async () => {
    expect(await reasonOf(find([], {}, {}))).toBe('KeyNotFound');
    const spec = { data: [entry()], dataFrom: [{ find: { path: '/app/' } }] };
    const { data, status } = await syncOnce(spec, { r: 'v' });
    expect([data, status.missing]).toMatchObject([{ k: 'v' }, [{ entry: 'spec.dataFrom[0]' }]]);
  });

  test('that has lost all its matches is an error under Retain, and so is an empty folder', async () => {
    const spec = { data: [entry()], dataFrom: [{ find: { path: '/app/' } }] };
    const { status } = await syncOnce(spec, { ...remote, r: 'v' });
    expect(await reasonOf(dataOf(spec, { r: 'v' }, { status }))).toBe('KeyNotFound');
    const folder = { ...spec, dataFrom: [{ extract: { key: '/app/' } }] };
    expect(await reasonOf(dataOf(folder, { r: 'v' }))).toBe('KeyNotFound');
  });

  test.each([
    ['keeps a match that a listing leaves out', {}, true],
    [
      'keeps it also after a tool has relabelled the object',
      { metadata: { labels: { chart: '2' } } },
      true,
    ],
    [
      'lets go of it when a sync is forced',
      { metadata: { annotations: { 'force-sync': '1' } } },
      false,
    ],
    ['lets go of it once its tag is confirmed gone', { tags: {} }, false],
  ])('%s', async (_, later, isKept) => {
    const tags = { team: 'shop' };
    const spec = { dataFrom: [{ find: { path: '/app/', tags } }] };
    const { status } = await syncOnce(spec, remote);
    const data = await dataOf(spec, remote, { status, tags, unlisted: ['/app/pass'], ...later });
    expect(data).toEqual({ _app_user: 'u', _app_pass: isKept ? 'p' : undefined });
  });

  describe('with a merge', () => {
    const values = { '/app/a': '{"x":"a","id":12345678901234567890}', '/app/b': '{"x":"b"}' };
    const merge = (options) => find([{ merge: options }, regexp('^/app/', '')], {}, values);
    const conflictPolicy = 'Ignore';

    test('takes values in the order of their keys, and those with priority last', async () => {
      expect(await merge({ conflictPolicy })).toEqual({ x: 'b', id: '12345678901234567890' });
      expect(await merge({ conflictPolicy, priority: ['/app/a'] })).toMatchObject({ x: 'a' });
    });

    test('can add the result as one more key', async () => {
      expect(await merge({ conflictPolicy, strategy: 'JSON', into: 'all' })).toEqual({
        a: values['/app/a'],
        b: values['/app/b'],
        all: '{"id":12345678901234567890,"x":"b"}',
      });
    });

    test('refuses a shared field and a missing priority, unless told otherwise', async () => {
      expect(await reasonOf(merge({}))).toBe('KeyCollision');
      const options = { conflictPolicy, priority: ['nope'] };
      expect(await reasonOf(merge(options))).toBe('KeyNotFound');
      expect(await merge({ ...options, priorityPolicy: 'IgnoreNotFound' })).toMatchObject({
        x: 'b',
      });
    });
  });
});

describe('decoding', () => {
  const decode = (decodingStrategy, r) => syncOnce({ data: [entry({ decodingStrategy })] }, { r });

  test.each([
    ['Base64', 'Pz8/\r\nPw==\n', '????'],
    ['Base64URL', 'Pz8_', '???'],
    ['Auto', 'Pz8_', '???'],
    ['Auto', 'not base64', 'not base64'],
    ['None', '1234', '1234'],
  ])('%s makes %j into %j, with no warning', async (strategy, value, expected) => {
    const { data, status } = await decode(strategy, value);
    expect([data.k, status.warnings]).toEqual([expected, undefined]);
  });

  test.each([
    ['Base64', 'Pz8_'],
    ['Base64', 'Pw'],
    ['Base64', 'Pw==Pw=='],
    ['Base64URL', 'Pz8/'],
  ])('%s refuses %j', async (strategy, value) =>
    expect(await reasonOf(decode(strategy, value))).toBe('InvalidEncoding'),
  );

  test('Auto makes junk of a plain 1234, and warns', async () => {
    const { secret, status, ready } = await decode('Auto', '1234');
    expect(secret.data.k).toBe('1234');
    expect(status.warnings).toEqual([expect.stringContaining('was taken for base64')]);
    expect(ready.message).toContain(status.warnings[0]);
  });

  test('comes before the check for NUL bytes', async () => {
    const spec = (nullBytePolicy) => ({
      data: [entry({ decodingStrategy: 'Base64', nullBytePolicy })],
    });
    expect(await dataOf(spec('Ignore'), { r: 'YQBi' })).toEqual({ k: 'a\0b' });
    expect(await reasonOf(dataOf(spec('Fail'), { r: 'YQBi' }))).toBe('NullByte');
  });
});

describe('a missing source', () => {
  const target = { deletionPolicy: 'Delete' };

  test('is skipped and listed if its entry is optional, be it a key, a property or a generator', async () => {
    const optional = true;
    const generatorRef = { kind: 'UUID', name: 'nope' };
    const spec = {
      data: [
        entry({ key: 'nope' }, { optional }),
        entry({ property: 'nope' }, { optional, secretKey: 'p' }),
      ],
      dataFrom: [{ extract: { key: 'r' } }, { sourceRef: { generatorRef }, optional }],
    };
    const { data, status } = await syncOnce(spec, { r: '{"a":"1"}' });
    expect(data).toEqual({ a: '1' });
    expect(status.missing).toEqual([
      { entry: 'spec.dataFrom[1]', source: 'UUID nope' },
      { entry: 'spec.data[0]', source: 'nope' },
      { entry: 'spec.data[1]', source: 'The property "nope" of r' },
    ]);
  });

  test('triggers a deletion policy if it is a key, but never if it is a property or a generator', async () => {
    expect(await dataOf({ target, data: [entry()] })).toBeUndefined();
    const data = [entry({ property: 'nope' })];
    expect(await reasonOf(dataOf({ target, data }, { r: '{}' }))).toBe('PropertyNotFound');
    const dataFrom = [{ sourceRef: { generatorRef: { kind: 'UUID', name: 'nope' } } }];
    expect(await reasonOf(dataOf({ target, dataFrom }))).toBe('GeneratorNotFound');
  });

  test('does not delete the target if it is an optional property', async () => {
    const data = [entry({ property: 'nope' }, { optional: true })];
    expect(await dataOf({ target, data }, { r: '{}' })).toEqual({});
  });

  test('is not an object with no fields', async () => {
    expect(await dataOf({ target, dataFrom: [{ extract: { key: 'r' } }] }, { r: '{}' })).toEqual(
      {},
    );
  });
});

test('a key that is set twice is refused, unless a deletion policy makes the first a fallback', async () => {
  const data = [entry(), entry({ key: 'nope' })];
  expect(await reasonOf(dataOf({ data }, { r: 'v' }))).toBe('KeyCollision');
  expect(await dataOf({ data, target: { deletionPolicy: 'Merge' } }, { r: 'v' })).toEqual({
    k: 'v',
  });
});

test('any text that goes in as a JSON string comes out the same', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'binary' }),
      async (text) => (await property(JSON.stringify({ a: text }), 'a')) === text,
    ),
    { seed: 1, numRuns: 500 },
  ));

test('no damage to a value gets any of it into a message', () => {
  const sound = '{"user": "PLANTED", "more": ["PLANTED", {"a": "PLANTED"}]}';
  const damage = fc.tuple(
    fc.nat(sound.length),
    fc.nat(3),
    fc.constantFrom('', '"', '\\', '{', ']', ',', '\n'),
  );
  return fc.assert(
    fc.asyncProperty(damage, async ([at, cut, insert]) => {
      const value = sound.slice(0, at) + insert + sound.slice(at + cut);
      for (const { name, message = '' } of [
        await failureOf(property(value, 'more.1.b')),
        await failureOf(extract(value)),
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

describe('a value that was read and is not in the target', () => {
  const from = (key, rewrite) => ({ extract: { key }, rewrite });
  const merging = (merge) => [{ find: { path: 'm' }, rewrite: [{ merge }] }];
  const remote = {
    a: '{"k":"1"}',
    b: '{"k":"2"}',
    twice: '{"k":"1","k":"2"}',
    m1: '{"k":1}',
    m2: '{"k":2}',
  };

  test.each([
    [
      'a later entry replaces it',
      { dataFrom: [from('a'), from('b')] },
      /dataFrom\[1\].*"k" replaces/,
    ],
    [
      'data does',
      { dataFrom: [from('a')], data: [entry({ key: 'b' })] },
      /data\[0\].*"k" replaces/,
    ],
    ['its field is there twice', { dataFrom: [from('twice')] }, /the field "k" twice/],
    [
      'a merge ignores a conflict',
      { dataFrom: merging({ conflictPolicy: 'Ignore' }) },
      /"k" of "m2" replaces/,
    ],
    [
      "a merge's result takes its name",
      {
        dataFrom: [
          { find: { path: 'm1' }, rewrite: [{ merge: { strategy: 'JSON', into: 'm1' } }] },
        ],
      },
      /replaces the key "m1"/,
    ],
  ])('is told of in status if %s', async (_, spec, warning) => {
    const { status, ready } = await syncOnce(spec, remote);
    expect([status.warnings, ready.message]).toEqual([
      [expect.stringMatching(warning)],
      expect.stringMatching(warning),
    ]);
  });

  test('is no news if the value that replaces it is the same', async () => {
    const { status } = await syncOnce({ dataFrom: [from('a'), from('a')] }, remote);
    expect(status.warnings).toBeUndefined();
  });

  test('is an error if its field has no name', async () => {
    expect(await reasonOf(extract('{"":"x","a":"1"}'))).toBe('InvalidKey');
  });
});
