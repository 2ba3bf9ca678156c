import { expect, test } from '@jest/globals';
import {
  changeHandler,
  defineController,
  defineIndex,
  removeHandler,
  TerminalError,
} from 'outrigger';
import { ConfigMap, Namespace, Secret } from 'outrigger/kinds';
import { runController } from 'outrigger/testing';
import { Greeting, greetings } from '../../../examples/minimal.ts';
import { onboarding } from '../../../examples/onboarding.ts';

const greeting = { metadata: { name: 'g' }, spec: {} };
const configMap = (name, metadata, data) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
const names = (objects) => objects.map(({ metadata }) => metadata.name);
const run = (declaration, objects) =>
  runController(defineController({ name: 'test', kind: Greeting, ...declaration }), greeting, {
    objects,
  });

test('a run gives the children as they would be applied, for a spec with its defaults', async () => {
  expect(await runController(greetings, greeting)).toStrictEqual({
    children: [configMap('g', { namespace: 'default' }, { text: 'Hello, world!' })],
    status: { length: 13 },
    enqueued: [],
    writes: [],
  });
});

test('the context serves the given objects by name, namespace, label and index', async () => {
  const byColour = defineIndex({
    name: 'colour',
    kind: ConfigMap,
    keys: ({ data }) => [data.colour],
  });
  const objects = [
    configMap('b', { labels: { pick: 'yes' } }, { colour: 'red' }),
    configMap('a', {}, { colour: 'blue' }),
    configMap('c', { namespace: 'other' }, { colour: 'red' }),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'other' } },
  ];
  const seen = {};
  async function reconcile(_, ctx) {
    seen.here = (await ctx.get(ConfigMap, { name: 'a' })).data;
    seen.elsewhere = await ctx.get(ConfigMap, { name: 'c' });
    seen.namespace = (await ctx.get(Namespace, { name: 'other' })).metadata.name;
    seen.all = names(await ctx.list(ConfigMap));
    seen.near = names(await ctx.list(ConfigMap, { namespace: 'default' }));
    seen.picked = names(
      await ctx.list(ConfigMap, { labelSelector: { matchLabels: { pick: 'yes' } } }),
    );
    seen.red = names(await ctx.lookup(byColour, 'red'));
    const { continue: next } = await ctx.client(ConfigMap).page({ limit: 2 });
    seen.lastPage = names((await ctx.client(ConfigMap).page({ limit: 2, continue: next })).items);
    return {};
  }
  await run({ reads: [byColour, Namespace], reconcile }, objects);
  expect(seen).toEqual({
    here: { colour: 'blue' },
    elsewhere: undefined,
    namespace: 'other',
    all: ['a', 'b', 'c'],
    near: ['a', 'b'],
    picked: ['b'],
    red: ['b', 'c'],
    lastPage: ['c'],
  });
});

test("a client's writes are recorded, are seen by later reads, and fail if they are stale", async () => {
  const handler = changeHandler({
    name: 'test',
    kind: Greeting,
    reads: [ConfigMap],
    writes: [{ kind: ConfigMap, verbs: ['create', 'update', 'patch', 'delete'] }],
    async handle(_, ctx) {
      const client = ctx.client(ConfigMap);
      const old = await ctx.get(ConfigMap, { name: 'a' });
      await client.patch({ name: 'a' }, { data: { gone: null, added: '1' } });
      await expect(client.update(old)).rejects.toMatchObject({ name: 'KubeError', status: 409 });
      await expect(client.create(old)).rejects.toMatchObject({ status: 409 });
      await client.delete((await ctx.get(ConfigMap, { name: 'a' })).metadata);
      ctx.enqueue(Greeting, { name: 'next' });
      return { after: 5 };
    },
  });
  const objects = [configMap('a', {}, { gone: '1', stays: '1' })];
  const { writes, enqueued, after } = await runController(handler, greeting, { objects });
  expect(writes.map(({ verb, object }) => [verb, object.data])).toEqual(
    ['patch', 'delete'].map((verb) => [verb, { stays: '1', added: '1' }]),
  );
  expect([enqueued, after]).toEqual([
    [{ kind: 'Greeting', namespace: 'default', name: 'next' }],
    5,
  ]);
});

test('a remove handler runs only for an object that is being deleted', async () => {
  const handle = () => Promise.reject(new TerminalError('Ran', 'It ran.'));
  const handler = removeHandler({ name: 'test', kind: Greeting, handle });
  await expect(runController(handler, greeting)).resolves.toMatchObject({ children: [] });
  const metadata = { name: 'g', deletionTimestamp: '2026-01-01T00:00:00Z' };
  await expect(runController(handler, { metadata, spec: {} })).rejects.toMatchObject({
    reason: 'Ran',
  });
});

test('a child that was copied from a live object keeps nothing of its identity or its owner', async () => {
  const annotations = { 'outrigger.dev/owner-uid': 'theirs', note: 'kept' };
  const source = configMap('a', { annotations, ownerReferences: [{ uid: 'theirs' }] }, { a: 'b' });
  async function reconcile(_, ctx) {
    const live = await ctx.get(ConfigMap, { name: 'a' });
    return { children: [{ ...live, metadata: { ...live.metadata, name: 'copy' } }] };
  }
  expect((await run({ owns: [ConfigMap], reconcile }, [source])).children).toStrictEqual([
    configMap('copy', { namespace: 'default', annotations: { note: 'kept' } }, { a: 'b' }),
  ]);
});

const cycle = {};
cycle.self = cycle;

test.each([
  [
    'reads an undeclared kind',
    (_, ctx) => ctx.get(Secret, { name: 'a' }),
    'neither `reads` nor `owns`',
  ],
  [
    'writes with an undeclared verb',
    (_, ctx) => ctx.client(ConfigMap).delete({ name: 'a' }),
    'calls delete on configmaps',
  ],
  [
    'uses an undeclared index',
    (_, ctx) => ctx.lookup({ name: 'i', kind: ConfigMap }, 'a'),
    'uses the index i',
  ],
  [
    'enqueues what cannot exist',
    (_, ctx) => ctx.enqueue(Greeting, { name: 'a/b' }),
    'invalid name',
  ],
  ['returns nothing', () => undefined, 'expected object'],
  ['returns a bare list', () => [], 'expected object, received array'],
  ['returns a cycle', () => ({ children: [cycle] }), 'is not JSON'],
  ['returns a delay that is no number', () => ({ children: [], after: NaN }), 'after: '],
  ['misspells a field of its outcome', () => ({ children: [], staus: {} }), '"staus"'],
  [
    'returns a child twice',
    () => ({ children: [configMap('a'), configMap('a', { namespace: 'default' })] }),
    'returned twice',
  ],
  [
    'returns a child abroad',
    () => ({ children: [configMap('a', { namespace: 'b' })] }),
    '`allowCrossNamespace`',
  ],
])('a run fails as a real reconcile would if the controller %s', async (_, reconcile, cause) => {
  await expect(run({ owns: [ConfigMap], reconcile })).rejects.toThrow(cause);
});

test('a run refuses a spec that the CRD would, and an object that the controller could never see', async () => {
  await expect(runController(greetings, { ...greeting, spec: { name: 1 } })).rejects.toThrow(
    'spec.name',
  );
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' } };
  await expect(runController(greetings, greeting, { objects: [secret] })).rejects.toThrow(
    'could never see Secret a',
  );
});

test('a status on a kind that the app does not define needs a condition', async () => {
  const reconcile = () => ({ status: { phase: 'Active' } });
  await expect(run({ kind: Namespace, reconcile })).rejects.toThrow('needs a `condition`');
  expect((await run({ kind: Namespace, condition: 'Seen', reconcile })).status).toEqual({
    phase: 'Active',
  });
});

test('a controller gets the given settings, and fails by name without them', async () => {
  const team = { metadata: { name: 'shop', labels: { 'example.com/team': 'shop' } } };
  const { children } = await runController(onboarding, team, { settings: { region: 'eu-west-1' } });
  expect(children).toMatchObject([
    { kind: 'ExternalBackend', spec: { provider: { aws: { region: 'eu-west-1' } } } },
    { kind: 'ExternalSecret', metadata: { namespace: 'shop' } },
  ]);
  await expect(runController(onboarding, team)).rejects.toMatchObject({
    reason: 'InvalidSettings',
    message: expect.stringContaining('region is not set. It has none.'),
  });
  await expect(runController(onboarding, team, { settings: { regoin: 'x' } })).rejects.toThrow(
    'region is not set. It has regoin.',
  );
});
