// What a generated value outlasts. Restores and ownership are tested on the real API server.
import { describe, expect, test } from '@jest/globals';
import { compareSync } from 'bcryptjs';
import { generator } from '../../support/memory-sync.ts';
import { SyncHistory } from '../../support/sync-history.ts';

const data = [{ secretKey: 'user', remoteRef: { key: 'user' } }];
const entry = (key, name = 'g') => ({
  sourceRef: { generatorRef: { kind: 'Password', name } },
  rewrite: key ? [{ regexp: { source: 'password', target: key } }] : undefined,
});
const entries = (...dataFrom) => ({ data, dataFrom });
const templated = (texts, ...dataFrom) => ({
  data,
  dataFrom,
  target: { template: { data: texts } },
});
const literal = (text) => ({ data, target: { template: { templateFrom: [{ literal: text }] } } });
const random = '{{ randAlphaNum 16 }}';

async function synced(spec) {
  const history = new SyncHistory();
  return [history, await history.sync(spec)];
}

describe("a generator's value", () => {
  test('stays with its key when an entry of the same generator is put before it, and taken away', async () => {
    const [history, { password }] = await synced(entries(entry()));
    const both = await history.sync(entries(entry('admin'), entry()));
    expect([both.password, both.admin === password]).toEqual([password, false]);
    expect(await history.sync(entries(entry('admin')))).toEqual({ user: 'app', admin: both.admin });
  });

  test('stays when its key is renamed, its generator is, or a template comes to use it', async () => {
    const [history, { password }] = await synced(entries(entry()));
    expect((await history.sync(entries(entry('pw')))).pw).toBe(password);
    history.generators = [generator('Password', 'other', {})];
    expect((await history.sync(entries(entry('pw', 'other')))).pw).toBe(password);
    expect(await history.sync(templated({ url: ':{{ .pw }}@' }, entry('pw', 'other')))).toEqual({
      url: `:${password}@`,
    });
  });

  test('stays with its key when every entry gains a rewrite, and follows a rename in secretKeys', async () => {
    const [history, { password }] = await synced(entries(entry()));
    expect((await history.sync(entries(entry('admin'), entry('password')))).password).toBe(
      password,
    );
    await history.sync(entries(entry()));
    history.generators = [generator('Password', 'g', { secretKeys: ['pw'] })];
    expect((await history.sync()).pw).toBe(password);
  });

  test('is not made up for a new entry whose generator is gone', async () => {
    const [history] = await synced(entries(entry()));
    history.generators = [];
    await expect(history.sync(entries(entry(), entry('admin')))).rejects.toThrow('does not exist');
  });

  test('is not given to an entry that has nothing in common with its own', async () => {
    const [history, { password }] = await synced(entries(entry()));
    history.generators.push(generator('Password', 'other', {}));
    expect((await history.sync(entries(entry('api', 'other')))).api).not.toBe(password);
  });

  test('stays when its generator gains a key, changes its length or is deleted', async () => {
    const [history, { password }] = await synced(entries(entry()));
    history.generators = [generator('Password', 'g', { length: 8, secretKeys: ['a', 'password'] })];
    const both = await history.sync();
    expect([both.password, both.a.length]).toEqual([password, 8]);
    history.generators = [];
    expect(await history.sync()).toEqual(both);
  });

  test('is not taken from what stood under its key before', async () => {
    const [history] = await synced(templated({ password: 'changeme' }));
    expect((await history.sync(entries(entry()))).password).toHaveLength(24);
  });
});

describe.each([
  ['a generator', entries(entry())],
  ['a template', templated({ password: random })],
])('the value of %s', (_, spec) => {
  test('comes back when the edit that removed it is undone', async () => {
    const [history, first] = await synced(spec);
    expect(await history.sync({ data })).toEqual({ user: 'app' });
    expect(await history.sync(spec)).toEqual(first);
  });

  test('is renewed once by each new force-sync, and the one before stays readable', async () => {
    const [history, { password: first }] = await synced(spec);
    const { password: second } = await history.forceSync('1');
    expect([second === first, history.previous]).toEqual([false, [first]]);
    expect((await history.sync()).password).toBe(second);
    await history.forceSync('2');
    expect(history.previous).toEqual([second]);
  });

  test('stays readable if it is renewed while the spec does not ask for it', async () => {
    const [history, { password }] = await synced(spec);
    await history.sync({ data });
    for (const value of ['1', '2']) await history.forceSync(value);
    expect(history.previous).toEqual([password]);
  });

  test('is not renewed when a force-sync is rolled back or removed', async () => {
    const [history] = await synced(spec);
    await history.forceSync('1');
    const last = await history.forceSync('2');
    expect(await history.forceSync('1')).toEqual(last);
    expect(await history.sync(spec, {})).toEqual(last);
  });

  test('is not renewed by a force-sync that CreatedOnce passed over, once the policy changes', async () => {
    const [history, first] = await synced({ ...spec, refreshPolicy: 'CreatedOnce' });
    await history.forceSync('1');
    expect(await history.sync(spec)).toEqual(first);
  });

  test.each(['Periodic', 'CreatedOnce'])(
    'outlasts its companion and then its target, under %s',
    async (refreshPolicy) => {
      const [history, first] = await synced({ ...spec, refreshPolicy });
      history.companion = undefined;
      expect(await history.sync()).toEqual(first);
      history.target = undefined;
      expect(await history.sync()).toEqual(first);
    },
  );

  test('is waited for when both are gone, also with no status, until a new force-sync', async () => {
    const [history] = await synced(spec);
    await history.forceSync('old');
    Object.assign(history, { target: undefined, companion: undefined, status: undefined });
    for (const round of [1, 2]) {
      expect([round, await history.sync(), history.run.stalled.reason]).toEqual([
        round,
        undefined,
        'CompanionMissing',
      ]);
    }
    expect((await history.forceSync('new')).password).toEqual(expect.any(String));
  });
});

describe("a template's random functions", () => {
  test.each([
    'randAlphaNum 9',
    'randBytes 9',
    'randInt 0 1000000000',
    'uuidv4',
    'shuffle "abcdefghijklmnop"',
    'genPrivateKey "ed25519"',
    'genCAWithKey "ca" 1 (genPrivateKey "ecdsa") | toJson',
    'htpasswd "u" "p"',
    'encryptAES "k" "v"',
    'pemTruststoreToPKCS12 (genCAWithKey "ca" 1 (genPrivateKey "ecdsa")).Cert',
  ])('give the same for %s after a label, a rotation and another key', async (call) => {
    const [history, { value }] = await synced(templated({ value: `{{ ${call} }}` }));
    history.remote = { user: 'next' };
    const spec = templated({ a: `{{ ${call} }}{{ .user }}`, value: `{{ ${call} }}` });
    expect((await history.sync(spec, { labels: { chart: 'v2' } })).value).toBe(value);
  });

  test('keep their values when the text around them, or their key, changes', async () => {
    const [history, { url }] = await synced(templated({ url: `{{ .user }}:${random}` }));
    const password = url.slice(4);
    history.remote = { user: 'longer' };
    expect(await history.sync()).toEqual({ url: `longer:${password}` });
    expect(await history.sync(templated({ dsn: `{{ .user }}:${random}` }))).toEqual({
      dsn: `longer:${password}`,
    });
  });

  test('keep their values when a line is put before them', async () => {
    const [history, { b }] = await synced(literal(`b: "${random}"`));
    const both = await history.sync(literal(`a: "${random}"\nb: "${random}"`));
    expect([both.b, both.a === b]).toEqual([b, false]);
  });

  test('keep their values when a section of the same form comes and goes before them', async () => {
    const file = (...names) =>
      templated({ ini: names.map((name) => `[${name}]\npassword=${random}\n`).join('') });
    const [history, { ini }] = await synced(file('db'));
    expect((await history.sync(file('cache', 'db'))).ini.endsWith(ini)).toBe(true);
    expect(await history.sync(file('db'))).toEqual({ ini });
  });

  test("stay with their items in a range, and never go to another's", async () => {
    const history = new SyncHistory();
    const spec = templated({ all: `{{ range splitList "," .user }}${random} {{ . }}\n{{ end }}` });
    const passwordsOf = async (user) => {
      history.remote = { user };
      const lines = (await history.sync(spec)).all.trim().split('\n');
      return Object.fromEntries(lines.map((line) => line.split(' ').reverse()));
    };
    const { bob, carol } = await passwordsOf('bob,carol');
    const later = await passwordsOf('alice,bob');
    expect([later.bob, [bob, carol].includes(later.alice)]).toEqual([bob, false]);
  });

  test('follow their arguments', async () => {
    const [history] = await synced(templated({ hash: '{{ bcrypt .user }}', id: random }));
    history.remote = { user: 'next' };
    const { hash, id } = await history.sync(
      templated({ hash: '{{ bcrypt .user }}', id: '{{ randAlphaNum 5 }}' }),
    );
    expect([compareSync('next', hash), id.length]).toEqual([true, 5]);
  });

  test('are refused past 2,000 values', async () => {
    const spec = templated({ all: '{{ range until 2001 }}{{ uuidv4 }}{{ end }}' });
    await expect(synced(spec)).rejects.toThrow('more than 2000 generated values');
  });
});

describe('without its companion,', () => {
  const texts = { hash: '{{ .user }}{{ .password | sha256sum }}', user: '{{ .user }}' };

  test('a value is found in one key though a source of another has changed', async () => {
    const spec = templated(
      { password: '{{ .password }}', url: '{{ .user }}:{{ .password }}' },
      entry(),
    );
    const [history, { password }] = await synced(spec);
    Object.assign(history, { companion: undefined, remote: { user: 'longer' } });
    expect(await history.sync()).toEqual({ password, url: `longer:${password}` });
  });

  test.each([
    ['after', 'db://{{ .password }}@{{ .user }}'],
    ['before', '{{ .user }}:{{ .password }}@db'],
  ])('a value is found though a source %s it has changed, also with no status', async (_, url) => {
    const [history, first] = await synced(templated({ url }, entry()));
    Object.assign(history, { companion: undefined, status: undefined, remote: { user: 'longer' } });
    expect(await history.sync()).toEqual({ url: first.url.replace(/^app|app$/, 'longer') });
  });

  test.each(['{{ .user }}:{{ .password }}@{{ .user }}', '{{ .user }}{{ b64enc .password }}'])(
    'status tells that %s has missed a change that came with the loss',
    async (url) => {
      const [history, first] = await synced(templated({ url }, entry()));
      Object.assign(history, { companion: undefined, remote: { user: 'longer' } });
      expect([await history.sync(), history.run.stalled.reason]).toEqual([
        first,
        'CompanionMissing',
      ]);
    },
  );

  test('a hidden value and one that shows, of the same function, both stay', async () => {
    const [history, first] = await synced(
      templated({ a: '{{ uuidv4 | b64enc }}', b: '{{ uuidv4 }}' }),
    );
    history.companion = undefined;
    expect([await history.sync(), await history.sync(), history.run.stalled]).toEqual([
      first,
      first,
      undefined,
    ]);
  });

  test('no other key gets a made-up value in place of one that is hidden', async () => {
    const encoded = '{{ b64enc .password }}';
    const [history, first] = await synced(templated({ encoded }, entry()));
    history.companion = undefined;
    await history.sync();
    for (const texts of [{ encoded, plain: '{{ .password }}' }, { renamed: encoded }])
      expect([await history.sync(templated(texts, entry())), history.run.stalled.reason]).toEqual([
        undefined,
        'CompanionMissing',
      ]);
    expect(await history.sync(templated({ encoded }, entry()))).toEqual(first);
  });

  test('a key that hides its value stays, the rest follow, and status tells when it should have changed', async () => {
    const [history, first] = await synced(templated(texts, entry()));
    history.companion = undefined;
    expect([await history.sync(), history.run.stalled]).toEqual([first, undefined]);
    history.remote = { user: 'next' };
    expect(await history.sync()).toEqual({ hash: first.hash, user: 'next' });
    expect(history.run.stalled.reason).toBe('CompanionMissing');

    expect((await history.forceSync('1')).hash).toMatch(/^next/);
    expect([history.run.stalled, history.previous]).toEqual([
      undefined,
      expect.arrayContaining([first.hash]),
    ]);
  });

  test("an optional generator that is gone too does not take the target's key", async () => {
    const [history] = await synced(entries({ ...entry(), optional: true }));
    Object.assign(history, { companion: undefined, generators: [] });
    expect([await history.sync(), history.run.stalled.reason]).toEqual([
      undefined,
      'CompanionMissing',
    ]);
  });
});
