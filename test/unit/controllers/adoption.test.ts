// How long adopted values last. The handover itself is tested on the real API server.
import { expect, test } from '@jest/globals';
import { ExternalSecret } from '../../../src/controllers/external/kinds/sync.ts';
import { keyOf } from '../../../src/shared/messages/key.ts';
import { childManagerOf } from '../../../src/shared/runtime/reconcile/field-managers.ts';
import { esoManager } from '../../support/objects/eso.ts';
import { generator, syncOnce } from '../../support/memory-sync.ts';

const metadata = { uid: 'ours', annotations: { 'outrigger.dev/adopt': 'true' } };
const manager = childManagerOf(
  'external-secret',
  keyOf(ExternalSecret, { namespace: 'default', name: 'db' }),
);
const minutes = (count) => Date.UTC(2026, 0, 1, 0, count);
const data = [{ secretKey: 'user', remoteRef: { key: 'user' } }];
const dataFrom = [{ sourceRef: { generatorRef: { kind: 'Password', name: 'g' } } }];

function secretOf(manager, operation, value, more = {}) {
  const managedFields = [{ manager, operation, fieldsV1: { 'f:data': { 'f:value': {} } } }];
  return {
    ...{ apiVersion: 'v1', kind: 'Secret', type: 'Opaque', data: { value: btoa(value) } },
    metadata: { name: 'db', managedFields, ...more },
  };
}

/** Adopts a Secret that holds `old`. The result runs a later reconcile over it. */
async function adopted(entries, template) {
  const spec = { ...entries, target: { template: { data: { value: template } } } };
  const pass = (secret, status, now, companions = []) => {
    const objects = [secret, ...companions, generator('Password', 'g', {})];
    return syncOnce(spec, { user: 'app' }, { objects, metadata, status, now });
  };
  const first = await pass(secretOf(esoManager('db'), 'Update', 'old'), undefined, minutes(0));
  expect(first.data).toEqual({ value: 'old' });
  const owner = { apiVersion: 'outrigger.dev/v1', kind: 'ExternalSecret', name: 'db', uid: 'ours' };
  const ownerReferences = [{ ...owner, controller: true }];
  const ours = secretOf(manager, 'Apply', 'old', { ownerReferences });
  const companions = first.children.filter((child) => child !== first.secret);
  return (now) => pass(ours, { ...first.status, observedGeneration: 1 }, now, companions);
}

test.each([
  ['a random template', { data }, '{{ uuidv4 | b64enc }}'],
  ['a generated value that cannot be found', { dataFrom }, '{{ .password | sha256sum }}'],
])('a target with %s stays for good', async (_, entries, template) => {
  const passAt = await adopted(entries, template);
  const { data, ready, after } = await passAt(minutes(100_000));
  expect([data, ready.message, after]).toEqual([
    { value: 'old' },
    expect.stringContaining('stay as they were found'),
    undefined,
  ]);
});

test('a target with a salted hash stays for one interval, as it may be of an old value', async () => {
  const passAt = await adopted({ data }, '{{ bcrypt .user }}');
  expect(await passAt(minutes(59))).toMatchObject({ data: { value: 'old' }, after: 60 });
  const { data: later, status } = await passAt(minutes(60));
  expect([later.value, status.adoptedTime]).toEqual([expect.stringMatching(/^\$2a\$/), undefined]);
});
