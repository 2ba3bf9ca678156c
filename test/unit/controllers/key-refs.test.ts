import { describe, expect, test } from '@jest/globals';
import { externalSecretControllers } from 'outrigger/controllers';
import { Namespace, Secret } from 'outrigger/kinds';
import { dataOf, failureOf, syncOnce } from '../../support/memory-sync.ts';

const keyRef = { apiVersion: 'v1', kind: 'ConfigMap', name: 'db', fieldPath: 'data.arn' };
const published = (arn, annotations) => ({
  objects: [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'db', annotations }, data: { arn } },
  ],
});
const one = (ref, more) => ({
  data: [{ secretKey: 'k', remoteRef: { keyRef: { ...keyRef, ...ref } }, ...more }],
});
const remote = { a: '{"x":"1"}', 'folder/b': '2' };

test('a keyRef takes a field, or else the external name, for a value, an object or a folder', async () => {
  expect(await dataOf(one(), remote, published('a\n'))).toEqual({ k: '{"x":"1"}' });
  const named = published('', { 'crossplane.io/external-name': 'folder/b' });
  expect(await dataOf(one({ fieldPath: undefined }), remote, named)).toEqual({ k: '2' });
  const dataFrom = [{ extract: { keyRef } }];
  expect(await dataOf({ dataFrom }, remote, published('a'))).toEqual({ x: '1' });
  expect(await dataOf({ dataFrom }, remote, published('folder/'))).toEqual({ b: '2' });
});

test.each([
  ['ReferenceNotFound', 'spec.data[0]: ConfigMap default/db does not exist', {}, {}],
  ['ReferenceNotReady', 'does not have the value yet', {}, published('')],
  ['InvalidRemoteRef', 'not hold a valid key', {}, published(' ')],
  ['Forbidden', 'may name ConfigMap of v1', { kind: 'ServiceAccount' }, {}],
  ['InvalidRemoteRef', 'spec.data[0]: A field', { fieldPath: 'data..arn' }, published('a')],
])(
  '%s is no confirmed deletion, whatever the policy: %s',
  async (reason, message, ...[ref, options]) => {
    const spec = { ...one(ref), target: { deletionPolicy: 'Delete' } };
    expect(await failureOf(syncOnce(spec, remote, options))).toMatchObject({
      reason,
      message: expect.stringContaining(message),
    });
  },
);

test('an optional entry is skipped until its object is there, and deletes no target', async () => {
  const { data, status } = await syncOnce({
    ...one({}, { optional: true }),
    target: { deletionPolicy: 'Delete' },
  });
  expect([data, status.missing]).toEqual([{}, [{ entry: 'spec.data[0]', source: 'ConfigMap db' }]]);
});

test.each([Secret, Namespace])('an app cannot let a keyRef name a $kind', (kind) =>
  expect(() => externalSecretControllers({ keyRefKinds: [kind] })).toThrow(
    `cannot have ${kind.kind}`,
  ),
);

describe('a backendSelector', () => {
  const backend = (name, conditions = []) => ({
    ...{
      apiVersion: 'outrigger.dev/v1',
      kind: 'ClusterExternalBackend',
      metadata: { name, labels: { a: 'b' } },
    },
    spec: { conditions, provider: { aws: { service: 'ParameterStore', region: 'us-east-1' } } },
  });
  const backendSelector = { kind: 'ClusterExternalBackend', matchLabels: { a: 'b' } };
  const spec = {
    backendRef: undefined,
    backendSelector,
    data: [{ secretKey: 'k', remoteRef: { key: 'a' } }],
  };
  const first = (given) => syncOnce(given, remote, { objects: [backend('a')] });

  test('passes over those that leave the namespace out, or whose conditions are malformed', async () => {
    const objects = [
      backend('a', [{ namespaces: ['other'] }]),
      backend('b', [{ namespaceRegexes: ['('] }]),
      backend('d'),
      backend('c'),
    ];
    const { status } = await syncOnce(spec, remote, {
      objects,
      status: (await first(spec)).status,
    });
    expect(status.selectedBackend.name).toBe('c');
  });

  test('moves to a backend that lacks a key only when asked to', async () => {
    const deleting = { ...spec, target: { deletionPolicy: 'Delete' } };
    const options = { objects: [backend('b')], status: (await first(deleting)).status };
    expect(await failureOf(syncOnce(deleting, {}, options))).toMatchObject({
      reason: 'KeyNotFound',
    });
    const metadata = { annotations: { 'force-sync': '1' } };
    expect((await syncOnce(deleting, {}, { ...options, metadata })).ready.reason).toBe('Deleted');
  });

  test('is not consulted for a target that is held', async () => {
    const held = { ...spec, refreshPolicy: 'CreatedOnce', target: { creationPolicy: 'None' } };
    const { status } = await first(held);
    expect(await syncOnce(held, remote, { status })).toMatchObject({
      status,
      ready: { reason: 'Synced' },
    });
  });
});
