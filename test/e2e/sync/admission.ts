import { globSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { providers } from '../../../src/providers/index.ts';
import { Namespace } from '../../support/cluster.ts';

const entry = { secretKey: 'k', remoteRef: { key: 'k' } };
const sound = { backendRef: { name: 'aws' }, data: [entry] };
const aws = { service: 'SecretsManager', region: 'us-east-1' };
const server = 'https://127.0.0.1:1';
const generatorRef = { kind: 'UUID', name: 'g' };

const manifest = { apiVersion: 'example.org/v1', kind: 'Parcel' };

export default function admission(fleet) {
  /** Unknown fields are dropped, as Helm has it, so that no rule leans on strict validation. */
  function create(kind, spec) {
    const namespace = new Namespace(fleet.cluster('east'), 'default');
    const object = { apiVersion: 'outrigger.dev/v1', kind, metadata: { name: 'dry' }, spec };
    return namespace.call('POST', `${namespace.path(kind)}?dryRun=All`, object);
  }

  test.each([
    [
      'an interval that is no duration',
      { refreshInterval: '1 day' },
      /refreshInterval.*such as 24h/,
    ],
    ['a target name that is no name', { target: { name: '../other' } }, 'target.name'],
    ['a key with a space', { data: [{ ...entry, secretKey: 'a b' }] }, 'data[0].secretKey'],
    ['a key that is set twice', { data: [entry, entry] }, 'the same secretKey'],
    ['nothing to sync', { data: [] }, 'needs data or dataFrom'],
    ['no backend', { backendRef: undefined }, 'needs backendRef'],
    ['two ways to a backend', { backendSelector: { matchLabels: { a: 'b' } } }, 'not both'],
    [
      'a selector of nothing',
      { backendRef: undefined, backendSelector: { matchLabels: {} } },
      'matchLabels',
    ],
    ['no key', { data: [{ ...entry, remoteRef: {} }] }, 'exactly one of: key, keyRef'],
    [
      'a key from a Secret',
      {
        data: [
          { ...entry, remoteRef: { keyRef: { apiVersion: 'v1', kind: 'Secret', name: 's' } } },
        ],
      },
      'may not name a Secret',
    ],
    ['an entry with no source', { dataFrom: [{}] }, 'exactly one of: extract, find'],
    [
      'an entry with two',
      { dataFrom: [{ find: { path: '/' }, sourceRef: { generatorRef } }] },
      'exactly one of: extract, find',
    ],
    [
      'an empty sourceRef',
      { dataFrom: [{ find: { path: '/' }, sourceRef: {} }] },
      'exactly one of: storeRef',
    ],
    ['a search for nothing', { dataFrom: [{ find: {} }] }, 'needs path, name or tags'],
    [
      'an empty rewrite',
      { dataFrom: [{ find: { path: '/' }, rewrite: [{}] }] },
      'exactly one of: regexp',
    ],
    [
      'Delete of what is not owned',
      { target: { deletionPolicy: 'Delete', creationPolicy: 'Merge' } },
      'needs creationPolicy Owner',
    ],
    [
      'Merge with no target',
      { target: { deletionPolicy: 'Merge', creationPolicy: 'None' } },
      'needs a target',
    ],
    [
      'an immutable custom resource',
      { target: { manifest, immutable: true } },
      'use refreshPolicy CreatedOnce',
    ],
    [
      'a token type',
      { target: { template: { type: 'kubernetes.io/service-account-token' } } },
      'access to the cluster',
    ],
    [
      'the bootstrap type',
      { target: { template: { type: 'bootstrap.kubernetes.io/token' } } },
      'access to the cluster',
    ],
    [
      'output to a path',
      { target: { template: { templateFrom: [{ literal: '', target: 'type' }] } } },
      'templateFrom[].target is Data, Labels or Annotations',
    ],
    [
      'a path that is none',
      { target: { manifest, template: { templateFrom: [{ literal: '', target: 'spec..a[' }] } } },
      'templateFrom[0].target',
    ],
  ])('refuses %s, also for many namespaces', async (_, fault, cause) => {
    const spec = { ...sound, ...fault };
    await expect(create('ExternalSecret', spec)).rejects.toThrow(cause);
    await expect(create('ClusterExternalSecret', { externalSecretSpec: spec })).rejects.toThrow(
      cause,
    );
  });

  test.each([
    ['no provider', {}, `exactly one of: ${providers.map(({ name }) => name).join(', ')}`],
    [
      'two providers',
      { aws, consul: { server } },
      `exactly one of: ${providers.map(({ name }) => name).join(', ')}`,
    ],
    [
      'a login method that is not supported',
      { vault: { server, auth: { gcp: {} } } },
      'exactly one of: tokenSecretRef',
    ],
    [
      "the operator's own identity",
      { vault: { server, auth: { kubernetes: { role: 'r' } } } },
      'needs serviceAccountRef',
    ],
  ])('refuses a backend with %s', (_, provider, cause) =>
    expect(create('ExternalBackend', { provider })).rejects.toThrow(cause),
  );

  test.each(['docs/reference/external-secrets.md', ...globSync('docs/reference/backends/*.md')])(
    'takes every example of %s, to the last field',
    async (page) => {
      const namespace = new Namespace(fleet.cluster('east'), 'default');
      const blocks = [...readFileSync(page, 'utf8').matchAll(/^```yaml\n([^]*?)^```$/gm)];
      expect(blocks.length).toBeGreaterThan(0);
      for (const object of blocks.flatMap(([, text]) =>
        parseAllDocuments(text).map((each) => each.toJS()),
      )) {
        await namespace.call(
          'POST',
          `${namespace.path(object.kind)}?dryRun=All&fieldValidation=Strict`,
          object,
        );
      }
    },
  );

  test.each([200, 500])('takes %d entries', async (length) => {
    const data = Array.from({ length }, (_, index) => ({
      ...entry,
      secretKey: `${index}`.padStart(60, 'k'),
    }));
    expect((await create('ExternalSecret', { ...sound, data })).spec.data).toHaveLength(length);
  });
}
