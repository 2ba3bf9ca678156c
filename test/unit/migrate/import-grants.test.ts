import { expect, test } from '@jest/globals';
import { awsStore, reading } from '../../support/objects/eso.ts';
import { eso, imported } from '../../support/import.ts';

const secretStoreRef = { kind: 'ClusterSecretStore', name: 'aws' };
const store = (aws = {}) =>
  eso('ClusterSecretStore', 'aws', { provider: { aws: { ...awsStore.provider.aws, ...aws } } });
const reader = (namespace, ...dataFrom) =>
  eso('ExternalSecret', 'db', { secretStoreRef, dataFrom }, namespace);
const extract = (key) => ({ extract: { key } });
const grantsOf = async (...objects) => (await imported(objects)).grants();
const regions = ['us-east-1'];
const role = (name) => `arn:aws:iam::111111111111:role/${name}`;

test('a namespace is granted its own keys alone, and those that need the same share a grant', async () => {
  const readers = [reader('a', extract('one')), reader('b', extract('one'))];
  expect(await grantsOf(store(), ...readers, reader('c', extract('two')))).toEqual({
    grants: [
      { namespaces: ['a', 'b'], regions, secretsManager: ['one'] },
      { namespaces: ['c'], regions, secretsManager: ['two'] },
    ],
  });
});

test.each([
  ['a prefix', { prefix: 'shop/' }, extract('db'), { secretsManager: ['shop/db'] }],
  [
    'a search by path',
    {},
    { find: { path: 'shop/', tags: { a: 'b' } } },
    { secretsManager: ['shop/*'] },
  ],
  [
    'an anchored pattern',
    {},
    { find: { name: { regexp: '^shop/dbs?' } } },
    { secretsManager: ['shop/db*'] },
  ],
  [
    'a pattern with a choice',
    {},
    { find: { name: { regexp: '^a|b' } } },
    { secretsManager: ['*'] },
  ],
  [
    'a parameter',
    { service: 'ParameterStore' },
    extract('/shop/db'),
    { parameterStore: ['/shop/db'] },
  ],
  [
    'an ARN',
    {},
    extract('arn:aws:secretsmanager:us-east-1:222222222222:secret:shop/db-AbC123'),
    { accounts: ['222222222222'], secretsManager: ['shop/db'] },
  ],
])('%s is granted all that it can read', async (_, aws, entry, grant) => {
  expect((await grantsOf(store(aws), reader('a', entry))).grants).toEqual([
    { namespaces: ['a'], regions, ...grant },
  ]);
});

test('a role is granted in place of keys, and the first of a chain must trust the reader role', async () => {
  const chained = store({ additionalRoles: [role('first')], role: role('last') });
  expect(await grantsOf(chained, reader('a', extract('db')))).toEqual({
    grants: [{ namespaces: ['a'], roles: [role('first'), role('last')] }],
    trust: [role('first')],
  });
});

test('a login of its own needs its service account, and Vault its origin', async () => {
  const serviceAccountRef = { name: 'reader' };
  const kubernetes = { mountPath: 'kubernetes', role: 'r', serviceAccountRef };
  const vault = { server: 'https://vault.example.com:8200/', auth: { kubernetes } };
  expect(
    await grantsOf(
      store({ auth: { jwt: { serviceAccountRef } } }),
      reader('a', extract('db')),
      eso('SecretStore', 'vault', { provider: { vault } }),
    ),
  ).toEqual({
    grants: [{ namespaces: ['shop'], servers: ['https://vault.example.com:8200'] }],
    tokenAccounts: ['a/reader', 'shop/reader'],
  });
});

test('namespaces that are selected by labels get a wide grant, and a note', async () => {
  const externalSecretSpec = reading('db', { secretStoreRef });
  const namespaceSelectors = [{ matchLabels: { team: 'a' } }];
  const wide = eso('ClusterExternalSecret', 'wide', { namespaceSelectors, externalSecretSpec });
  const { grants, notes } = await imported([store(), wide, reader('a', extract('db'))]);
  expect(grants().grants).toEqual([{ namespaces: ['*'], regions, secretsManager: ['db'] }]);
  expect(notes).toEqual([expect.stringContaining('Narrow its * by hand')]);
});

test('grants that cannot be told without the store are a fault', async () => {
  const { grants, faults } = await imported([reader('a', extract('db'))]);
  expect(grants()).toEqual({ grants: [] });
  expect(faults).toEqual([expect.stringContaining('Give the file of the store aws too')]);
});

test('a store that is given, but in another namespace, is not said to be missing', async () => {
  const spec = { secretStoreRef: { name: 'aws' }, dataFrom: [extract('db')] };
  const { grants, faults } = await imported([
    eso('SecretStore', 'aws', awsStore, 'shop'),
    eso('ExternalSecret', 'db', spec, 'blog'),
  ]);
  grants();
  expect(faults).toEqual([
    expect.stringMatching(/namespace blog, .* is in shop. Check --namespace/),
  ]);
});

test.each([
  ['http://vault.vault.svc:8200', true],
  ['https://vault.vault.svc.cluster.local', true],
  ['http://vault:8200', true],
  ['https://vault.example.com', false],
  ['https://svc.example.com', false],
  ['http://localhost:8200', false],
])(
  'a Vault at %s is imported and granted, with a note on a worker: %s',
  async (server, isNoted) => {
    const auth = { tokenSecretRef: { name: 'vault', key: 'token' } };
    const vault = eso('SecretStore', 'vault', {
      provider: { vault: { server, path: 'kv', auth } },
    });
    const spec = { secretStoreRef: { name: 'vault' }, dataFrom: [extract('db')] };
    const { faults, notes, grants } = await imported([vault, eso('ExternalSecret', 'db', spec)]);
    expect([faults, grants().grants]).toMatchObject([[], [{ servers: [server] }]]);
    expect(notes.filter((note) => note.includes('needs a worker'))).toHaveLength(Number(isNoted));
  },
);

test('a generator that issues credentials is granted to the namespaces that name it', async () => {
  const apiVersion = 'generators.external-secrets.io/v1alpha1';
  const generator = (...args) => ({ ...eso(...args), apiVersion });
  const naming = (namespace, kind, name) =>
    eso(
      'ExternalSecret',
      'db',
      { dataFrom: [{ sourceRef: { generatorRef: { apiVersion, kind, name } } }] },
      namespace,
    );
  const server = 'https://vault.example.com';
  const auth = { kubernetes: { role: 'shop', serviceAccountRef: { name: 'shop' } } };
  const ecrAuthorizationTokenSpec = { region: 'us-east-1', role: role('puller') };
  const objects = [
    generator(
      'VaultDynamicSecret',
      'db',
      { path: 'database/creds/a', provider: { server, auth } },
      'a',
    ),
    generator('ClusterGenerator', 'ecr', {
      kind: 'ECRAuthorizationToken',
      generator: { ecrAuthorizationTokenSpec },
    }),
    naming('a', 'VaultDynamicSecret', 'db'),
    naming('b', 'ClusterGenerator', 'ecr'),
    naming('c', 'Password', 'elsewhere'),
  ];
  expect(await grantsOf(...objects)).toEqual({
    grants: [
      { namespaces: ['a'], generators: ['VaultDynamicSecret'], servers: [server] },
      { namespaces: ['b'], generators: ['ECRAuthorizationToken'], roles: [role('puller')] },
    ],
    trust: [role('puller')],
    tokenAccounts: ['a/shop'],
  });
});
