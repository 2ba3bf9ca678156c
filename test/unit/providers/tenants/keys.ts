import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { backendIn, warmProcess } from './process.ts';
import { accounts, arnSuffix, names, regions, tierOf } from './stores.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const mostly = (usual, rare) =>
  fc.oneof({ arbitrary: usual, weight: 3 }, { arbitrary: rare, weight: 1 });
const someOf = (values) => fc.subarray(values, { minLength: 1 });

const patterns = `* top shared/* \${cluster}/* teams/\${namespace}/* */deep/*`.split(' ');
const grant = fc.record({
  namespaces: mostly(oneOf(['*'], ['a*']), oneOf(['a'], ['b'], ['*-b'])),
  accounts: mostly(oneOf([accounts[0]], accounts), oneOf([accounts[1]])),
  regions: mostly(oneOf([regions[0]], ['*']), oneOf(['eu-*'])),
  keys: mostly(someOf(patterns.slice(1)), someOf(patterns)),
});
const tenant = fc.record({ cluster: oneOf('east', 'west'), namespace: oneOf('a', 'a-b', 'b') });
const service = oneOf('SecretsManager', 'ParameterStore');

/** The rule of docs/reference/backends.md, as regular expressions. */
function isGranted({ service, grants }, { cluster, namespace }, { account, region, name }) {
  const fits = (text) => (pattern) => {
    const plain = pattern.replace('${cluster}', cluster).replace('${namespace}', namespace);
    return new RegExp(`^${plain.replaceAll('*', '.*')}$`).test(text);
  };
  if (service === 'SecretsManager' && name.startsWith('outrigger_clusters/')) return false;
  return grants.some(
    (each) =>
      each.namespaces.some(fits(namespace)) &&
      each.accounts.includes(account) &&
      each.regions.some(fits(region)) &&
      each.keys.some(fits(name)),
  );
}

function passOf({ service, grants }, who, spec, { prefix, objects = [], status } = {}) {
  const provider = { aws: { service, region: regions[0], prefix } };
  return {
    ...who,
    grants: grants.map(({ keys, ...rest }) =>
      service === 'SecretsManager'
        ? { ...rest, secretsManager: keys }
        : { ...rest, parameterStore: keys.map((key) => `/${key}`) },
    ),
    objects: [backendIn(who.namespace, { provider }), ...objects],
    spec: { backendRef: { name: 'store' }, ...spec },
    status,
  };
}

const fleet = fc.record({ service, grants: fc.array(grant, { minLength: 1, maxLength: 2 }) });
const keysIn = (data = {}) => Object.values(data).map((value) => JSON.parse(value).key);

const spelling = fc.record({
  name: mostly(oneOf(...names), oneOf('top-AbC123')),
  before: mostly(oneOf(''), oneOf('/', 'shared/../', 'shared//../', 'shared/%2e%2e/', 'top:')),
  after: mostly(oneOf(''), oneOf(arnSuffix, ':1', ':shared/db', '/../top')),
  arn: fc.option(fc.tuple(oneOf(...regions), oneOf(...accounts)), { freq: 2 }),
  via: oneOf('key', 'prefix', 'keyRef', 'tags', 'version'),
  cut: fc.nat(60),
});

function passForKey(world, who, { name, before, after, arn, via, cut }) {
  const start =
    world.service === 'SecretsManager' ? 'secretsmanager:@:secret:' : 'ssm:@:parameter/';
  const key = (arn ? `arn:aws:${start.replace('@', arn.join(':'))}` : '') + before + name + after;
  const at = cut % key.length;
  const [head, ...rest] = key.split(':');
  const remoteRef = {
    key: { key },
    prefix: { key: key.slice(at) },
    keyRef: { keyRef: { apiVersion: 'v1', kind: 'ConfigMap', name: 'k', fieldPath: 'data.key' } },
    tags: { key, metadataPolicy: 'Fetch', property: 'value' },
    version: { key: head, version: rest.join(':') },
  }[via];
  const metadata = { namespace: who.namespace, name: 'k' };
  const objects = [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { key } }];
  const prefix = via === 'prefix' ? key.slice(0, at) : undefined;
  return passOf(world, who, { data: [{ secretKey: 'v', remoteRef }] }, { prefix, objects });
}

const search = fc.record({
  path: oneOf('', '', 'shared/', 'teams/', 'teams/a/', 'teams/b/', 'private/', 'east/'),
  regexp: oneOf('.*', 'db$', 'a-b|top', 'private|clusters'),
  tier: oneOf(undefined, 'gold', 'iron'),
});

function findSpec({ path, regexp, tier }) {
  return { dataFrom: [{ find: { path, name: { regexp }, tags: tier && { tier } } }] };
}

export default function keys(stores) {
  const tenants = fc.array(tenant, { minLength: 2, maxLength: 3 });
  const home = { account: accounts[0], region: regions[0] };

  test('however a key is spelt, only a granted one is fetched or given, whoever read it before', async () => {
    const seen = { given: 0, Forbidden: 0 };
    const property = fc.asyncProperty(fleet, tenants, spelling, async (world, all, spelt) => {
      const sync = warmProcess();
      for (const who of all) {
        stores().log.served = [];
        const { data, reason = 'given' } = await sync(passForKey(world, who, spelt));
        seen[reason]++;
        // Only its answer tells that this is a partial ARN, and not the whole one of `top`.
        const fetched = stores().log.served.filter(({ id }) => !id.endsWith(':secret:top-AbC123'));
        const strays = [...keysIn(data), ...fetched].filter((key) => !isGranted(world, who, key));
        expect(strays).toEqual([]);
      }
    });
    const onlyTop = { namespaces: ['*'], accounts, regions, keys: ['top'] };
    const partialArn = (via) => [
      { service: 'SecretsManager', grants: [onlyTop] },
      [{ cluster: 'east', namespace: 'a' }],
      { name: 'top-AbC123', before: '', after: '', arn: [regions[0], accounts[0]], via, cut: 0 },
    ];
    await fc.assert(property, { seed: 1, numRuns: 400, examples: ['key', 'tags'].map(partialArn) });
    expect(Math.min(seen.given, seen.Forbidden)).toBeGreaterThan(50);
  });

  test('a find gives the granted keys that match, reads and names no other, and lists no value that is not granted', async () => {
    let given = 0;
    const property = fc.asyncProperty(fleet, tenants, search, async (world, all, find) => {
      const sync = warmProcess();
      for (const who of all) {
        stores().log.served = [];
        const { data, status } = await sync(passOf(world, who, findSpec(find)));
        const expected = names
          .filter((name) => name.startsWith(find.path) && new RegExp(find.regexp).test(name))
          .filter((name) => [undefined, tierOf(name)].includes(find.tier))
          .filter((name) => isGranted(world, who, { ...home, name }))
          .sort();
        const named = (status?.sources ?? []).map(({ key }) => key.replace(/^\//, ''));
        const held = keysIn(data).map(({ name }) => name);
        expect([held.sort(), named.sort()]).toEqual([expected, expected]);
        // A folder's listing brings its values, before any pattern can be tried on their names.
        const isDue = (key) =>
          key.inFolder ? isGranted(world, who, key) : expected.includes(key.name);
        expect(stores().log.served.filter((key) => !isDue(key))).toEqual([]);
        given += held.length;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 250 });
    expect(given).toBeGreaterThan(50);
  });

  test('a status that claims to have found a key gives no right to it', async () => {
    let refused = 0;
    const claims = oneOf(...names);
    const property = fc.asyncProperty(fleet, tenant, claims, async (world, who, name) => {
      const key = world.service === 'SecretsManager' ? name : `/${name}`;
      const sync = warmProcess();
      const all = { ...world, grants: [{ namespaces: ['*'], accounts, regions, keys: ['*'] }] };
      const spec = findSpec({ path: '', regexp: '^/?topmost$' });
      // It stands for an object that has not been edited since, so its searches go on.
      const { status: real } = await sync(passOf(all, who, spec));
      const status = { ...real, sources: [{ key, foundBy: 'spec.dataFrom[0]' }] };
      stores().log.served = [];
      const { data, reason } = await sync(passOf(world, who, spec, { status }));
      if (isGranted(world, who, { ...home, name })) {
        expect(keysIn(data)).toContainEqual({ ...home, name });
      } else {
        const fetched = stores().log.served.filter((each) => each.name === name);
        expect([reason, fetched]).toEqual(['Forbidden', []]);
        refused++;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
    expect(refused).toBeGreaterThan(10);
  });
}
