import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { searchRef, tagsRef } from '../../../src/providers/views.ts';
import { Grant } from '../../../src/shared/kit/cluster.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { failureOf } from '../../support/memory-sync.ts';
import { opener } from '../../support/open-backend.ts';

const account = '111111111111';
const open = opener(systemClock);
const grantOf = (keys, more) =>
  Grant.parse({
    namespaces: ['*'],
    accounts: [account],
    regions: ['us-east-1'],
    secretsManager: keys,
    parameterStore: keys,
    ...more,
  });

function openIn(provider, grant, namespace = 'a') {
  const cluster = {
    name: 'east',
    readerRoleArn: `arn:aws:iam::${account}:role/reader`,
    grants: [grant],
  };
  return open(provider, { cluster, namespace });
}

/** Where the key is, or else the reason for refusing it. */
async function locateIn(provider, ref, grant, namespace) {
  try {
    const backend = await openIn(provider, grant, namespace);
    return backend.values.locate(typeof ref === 'string' ? { key: ref } : ref);
  } catch (error) {
    return error.reason;
  }
}
const locate = (service, ...rest) => locateIn({ aws: { service, region: 'us-east-1' } }, ...rest);

describe('a secret', () => {
  const grant = grantOf(['shared/*', '${cluster}/*', 'teams/${namespace}/*', 'exact']);
  const arn = (name, where = `us-east-1:${account}`) =>
    `arn:aws:secretsmanager:${where}:secret:${name}`;

  test.each([
    ['shared/db', 'shared/db'],
    ['east/a/b', 'east/a/b'],
    ['teams/a/db', 'teams/a/db'],
    ['shared/db-backup', 'shared/db-backup'],
    [arn('exact-AbC123'), 'exact'],
    [arn('exact'), 'exact'],
  ])('%s is granted, as %s', async (key, name) => {
    expect(await locate('SecretsManager', key, grant)).toBe(
      `SecretsManager/${account}/us-east-1/${name}`,
    );
  });

  test.each([
    'shared',
    'Shared/db',
    'not/shared/db',
    'west/db',
    'teams/a-b/db',
    'teams/b/db',
    'exactly',
    'exact-AbC123',
    arn('private/db-AbC123'),
    arn('shared/db-AbC123', 'us-east-1:222222222222'),
    arn('shared/db-AbC123', `eu-west-1:${account}`),
  ])('%s is Forbidden', async (key) => {
    expect(await locate('SecretsManager', key, grant)).toBe('Forbidden');
  });

  test.each([
    'shared/a b',
    'shared/db\n',
    'shared/*',
    'shared/db:private',
    'arn:aws:s3:::shared/db',
  ])('%j is no key at all', async (key) =>
    expect(await locate('SecretsManager', key, grant)).toBe('InvalidRemoteRef'),
  );
});

describe('a parameter', () => {
  const grant = grantOf(['/shared/*', '/top', '/aws/*']);

  test.each([
    ['/shared/db', '/shared/db'],
    ['shared/db', '/shared/db'],
    ['top', '/top'],
    ['/top:3', '/top'],
    [`arn:aws:ssm:us-east-1:${account}:parameter/shared/db:live`, '/shared/db'],
  ])('%s is granted, as %s', async (key, name) => {
    expect(await locate('ParameterStore', key, grant)).toBe(
      `ParameterStore/${account}/us-east-1/${name}`,
    );
  });

  test.each([
    ['/private/db', 'Forbidden'],
    ['/aws/reference/secretsmanager/db', 'Forbidden'],
    ['aws/Reference/secretsmanager/db', 'Forbidden'],
    ['arn:aws:ssm:us-east-1:222222222222:parameter/shared/db', 'Forbidden'],
    ['/shared/../private/db', 'InvalidRemoteRef'],
    ['/shared//db', 'InvalidRemoteRef'],
    ['/private/db:/shared/db', 'InvalidRemoteRef'],
  ])('%s gives %s', async (key, reason) => {
    expect(await locate('ParameterStore', key, grant)).toBe(reason);
  });
});

test('a grant holds only in the namespaces that it names', async () => {
  const grant = grantOf(['*'], { namespaces: ['team-*'] });
  expect(await locate('SecretsManager', 'db', grant, 'team-a')).toMatch(/\/db$/);
  expect(await locate('SecretsManager', 'db', grant, 'my-team-a')).toBe('Forbidden');
});

test.each(['${namespace}*', 'teams/${namespace}-db', 'x${cluster}/*', '${user}/*', 'db-??'])(
  'the pattern %s is refused',
  (pattern) => expect(() => grantOf([pattern])).toThrow('whole segment'),
);

test('a pattern matches what its stars stand for, and nothing else', () => {
  const text = (units) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
  return fc.assert(
    fc.asyncProperty(text('ab/*'), text('ab/'), async (pattern, key) => {
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(key);
      return (
        ((await locate('SecretsManager', key, grantOf([pattern]))) !== 'Forbidden') === expected
      );
    }),
    { seed: 1, numRuns: 3000 },
  );
});

describe('a search', () => {
  const grant = grantOf(['/shared/*', '/teams/${namespace}/*', '/one/exact']);
  const search = (path) => locate('ParameterStore', searchRef({ path, tags: {} }), grant);

  test.each([
    ['', '*'],
    ['/teams', 'teams/*'],
    ['one/', 'one/*'],
    ['/shared/a/b/c/d', 'shared/a/b/*'],
  ])('under %j may find granted keys, and hears of the folder %s', async (path, folder) => {
    expect(await search(path)).toBe(`ParameterStore/${account}/us-east-1/${folder}`);
  });

  test.each([
    ['/private', 'Forbidden'],
    ['/teams/b', 'Forbidden'],
    ['/one/exact/below', 'Forbidden'],
    ['/shared/../private', 'InvalidRemoteRef'],
  ])('under %s gives %s', async (path, reason) => expect(await search(path)).toBe(reason));

  test.each(['SecretsManager', 'ParameterStore'])(
    'in %s drops the keys that a read would be refused',
    async (service) => {
      const backend = await openIn({ aws: { service, region: 'us-east-1' } }, grant);
      for (const key of [
        '/teams/a/db',
        'teams/a/db',
        '/teams/b/db',
        '/one/exact',
        '/one/exactly',
      ]) {
        const isRefused = (await locate(service, key, grant)) === 'Forbidden';
        expect([key, backend.isOutsideGrants(key)]).toEqual([key, isRefused]);
      }
    },
  );
});

describe('a server', () => {
  const origin = 'https://127.0.0.1:8200';
  const grant = grantOf([], { servers: [origin] });
  const vault = (ref, more) =>
    locateIn({ vault: { server: origin, version: 'v2', ...more } }, ref, grant);

  test.each([
    [`${origin}/`, `Consul/${origin}/k`],
    [`${origin}/behind/proxy`, `Consul/${origin}/behind/proxy/k`],
    ['http://127.0.0.1:8200', 'Forbidden'],
    ['https://127.0.0.1:820', 'Forbidden'],
    ['https://user@127.0.0.1:8200', 'InvalidBackend'],
    [`${origin}/?x=`, 'InvalidBackend'],
    ['127.0.0.1:8200', 'InvalidBackend'],
  ])('at %s gives %s', async (url, expected) => {
    expect(await locateIn({ consul: { server: url } }, 'k', grant)).toBe(expected);
  });

  test('cannot be swapped for another by a header', async () => {
    const consul = { server: origin, headers: { HOST: 'other' } };
    expect(await locateIn({ consul }, 'k', grant)).toBe('InvalidBackend');
  });

  test.each([
    ['app/db', { path: 'kv/team' }, 'kv/team/app/db'],
    ['/app//db/', { path: '/kv/' }, 'kv/app/db'],
    ['kv/app/db', { path: 'kv' }, 'kv/app/db'],
    ['kv/data/app/db', { path: 'kv' }, 'kv/app/db'],
    ['kv', { path: 'kv' }, 'kv/kv'],
    ['data/db', { path: 'kv' }, 'kv/data/db'],
    ['kv/data/db', { path: 'kv', version: 'v1' }, 'kv/data/db'],
    ['kv/app/db', {}, 'kv/app/db'],
    ['kv/team/data/db', {}, 'kv/team/db'],
  ])('in Vault, %s with %j is %s', async (key, provider, place) => {
    expect(await vault(key, provider)).toBe(`Vault/${origin}//${place}`);
  });

  test.each([
    'a/../b',
    'a/%2e%2e/b',
    'a/b?list=true',
    'a/b#c',
    'a/b\n',
    'a',
    `a/${'x'.repeat(512)}`,
  ])('in Vault, %j is no key', async (key) => expect(await vault(key)).toBe('InvalidRemoteRef'));

  test.each(['auth/token/lookup-self', 'team/auth/token/lookup-self', 'sys/mounts'])(
    'in Vault, %s is Forbidden',
    async (key) => expect(await vault(key, { version: 'v1' })).toBe('Forbidden'),
  );

  test('is not asked for versions or tags that it does not keep', async () => {
    for (const ref of [{ key: 'kv/k', version: '1' }, tagsRef('kv/k')]) {
      expect(await vault(ref, { version: 'v1' })).toBe('InvalidRemoteRef');
      expect(await locateIn({ consul: { server: origin } }, ref, grant)).toBe('InvalidRemoteRef');
    }
  });
});

describe('Forbidden', () => {
  const own = grantOf(['shared/*', 'teams/${namespace}/*', '/rooted/*', 'exact']);
  const others = grantOf(['bank/*'], { namespaces: ['bank'] });
  async function messageFor(key, { region = 'us-east-1', grants = [own, others] } = {}) {
    const cluster = { name: 'east', readerRoleArn: `arn:aws:iam::${account}:role/r`, grants };
    const backend = await open(
      { aws: { service: 'SecretsManager', region } },
      { cluster, namespace: 'a' },
    );
    return (await failureOf(Promise.try(() => backend.values.locate({ key })))).message;
  }

  test("says what the namespace may read, and nothing of another's grants", async () => {
    expect(await messageFor('private/db')).toBe(
      `Namespace a of cluster east has no grant for private/db in SecretsManager (${account}, us-east-1). ` +
        'This namespace may read shared/*, teams/a/*, /rooted/*, exact. ' +
        "To allow it, add it to the cluster's `grants`, which are usually in outrigger.yaml.",
    );
  });

  test.each([
    ['/shared/db', 'shared/db'],
    ['rooted/db', '/rooted/db'],
    ['teams//a/db', 'teams/a/db'],
    ['exact/', 'exact'],
    ['teams/a', 'teams/a/'],
  ])('spots that %s is %s but for a slash', async (key, meant) =>
    expect(await messageFor(key)).toContain(`Check the slashes: ${meant} is granted.`),
  );

  test('in another region says where the grants are for', async () => {
    expect(await messageFor('shared/db', { region: 'eu-west-1' })).toContain(
      `are for (${account}, us-east-1).`,
    );
  });

  test('lists ten patterns at most', async () => {
    const grants = [grantOf(Array.from({ length: 500 }, (_, index) => `k${index}`))];
    expect(await messageFor('db', { grants })).toContain('k9 and 490 more.');
  });
});
