import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { appliedFields } from '../../../src/shared/apply/field-sets.ts';
import { ConfigMap } from '../../../src/shared/kinds.ts';
import { KubeClient } from '../../../src/shared/kube/client.ts';
import { generatorKindOf } from '../../../src/controllers/external/kinds/generators.ts';
import { password } from '../../../src/generators/password.ts';
import { eventually } from '../../support/eventually.ts';

const otherUid = '00000000-0000-0000-0000-000000000000';
const refused = (call, status) => expect(call).rejects.toMatchObject({ status });
const namesOf = ({ items }) => items.map(({ metadata }) => metadata.name);
const condition = (type) => ({
  ...{ type, status: 'True', reason: 'Done', message: '' },
  ...{ observedGeneration: 1, lastTransitionTime: '2026-01-01T00:00:00Z' },
});

export const Password = generatorKindOf(password);

export default function apiServer(open) {
  let kube, namespace, ending;
  beforeEach(async () => {
    const opened = await open();
    ending = new AbortController();
    namespace = opened.namespace;
    kube = new KubeClient(opened.transport, ending.signal);
  });
  afterEach(() => ending.abort());

  function applyTo(resource, { metadata, ...content }, options) {
    const { apiVersion, kind } = resource;
    const object = { apiVersion, kind, metadata: { namespace, name: 'a', ...metadata } };
    return kube.apply(resource, { ...object, ...content }, { fieldManager: 'one', ...options });
  }
  const apply = (data, metadata, fieldManager = 'one') =>
    applyTo(ConfigMap, { data, metadata }, { fieldManager });
  const target = (more) => ({ namespace, name: 'a', ...more });
  const patch = (changes, preconditions) =>
    kube.patch(ConfigMap, target(preconditions), changes, { fieldManager: 'editor' });
  const remove = (more) => kube.delete(ConfigMap, target(more));
  const get = (kind = ConfigMap) => kube.get(kind, target());
  const keysOf = (live, manager) => Object.keys(appliedFields(live, manager)['f:data'] ?? {});

  describe('an apply', () => {
    test('owns what it sends, and removes what it no longer sends', async () => {
      await apply({ x: '1', y: '1' }, { labels: { l: '1' } });
      await apply({ z: '1' }, {}, 'two');
      const live = await apply({ x: '1' });
      expect([live.data, live.metadata.labels]).toEqual([{ x: '1', z: '1' }, undefined]);
      expect([keysOf(live, 'one'), keysOf(live, 'two')]).toEqual([['f:x'], ['f:z']]);
    });

    test('shares a field that has its value already, which stays until both drop it', async () => {
      await apply({ x: '1' });
      await apply({ x: '1' }, {}, 'two');
      expect((await apply()).data).toEqual({ x: '1' });
      expect((await apply(undefined, {}, 'two')).data).toBeUndefined();
    });

    test('takes by force a field that has another value, and so does an edit', async () => {
      await apply({ x: '1', y: '1', z: '1' });
      await apply({ x: '2' }, {}, 'two');
      const live = await patch({ data: { y: '2' } });
      expect(live.data).toEqual({ x: '2', y: '2', z: '1' });
      expect([keysOf(live, 'one'), keysOf(live, 'two')]).toEqual([['f:z'], ['f:x']]);
      expect((await apply()).data).toEqual({ x: '2', y: '2' });
    });

    test('no longer owns a field that an edit has removed', async () => {
      await apply({ x: '1', y: '1' });
      expect(keysOf(await patch({ data: { x: null } }), 'one')).toEqual(['f:y']);
    });

    test("moves its manager's time, which no edit or removal of its fields does", async () => {
      const timeIn = ({ metadata }) =>
        metadata.managedFields.find(({ manager }) => manager === 'one').time;
      const first = timeIn(await apply({ x: '1', y: '1', z: '1' }));
      await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(first) + 1000));
      expect(timeIn(await patch({ data: { x: null } }))).toBe(first);
      expect(timeIn(await patch({ data: { y: '2' } }))).toBe(first);
      expect(timeIn(await apply({ z: '2' })) > first).toBe(true);
    });

    test('keeps the resourceVersion unless a value or an owner changes', async () => {
      const versionAfter = async (...args) => (await apply(...args)).metadata.resourceVersion;
      const first = await versionAfter({ x: '1' });
      expect(await versionAfter({ x: '1' })).toBe(first);
      const shared = await versionAfter({ x: '1' }, {}, 'two');
      expect(Number(shared)).toBeGreaterThan(Number(first));
      expect(Number(await versionAfter({ x: '2' }))).toBeGreaterThan(Number(shared));
    });

    test('as a dry run shows its outcome, and stores nothing', async () => {
      const before = await apply({ x: '1' });
      const tried = await applyTo(ConfigMap, { data: { y: '1' } }, { dryRun: true });
      expect(tried.data).toEqual({ y: '1' });
      expect(tried.metadata.resourceVersion).toBe(before.metadata.resourceVersion);
      expect(await get()).toEqual(before);
    });

    test('with the resourceVersion 1 creates, and never updates', async () => {
      await apply({ x: '1' }, { resourceVersion: '1' });
      await refused(apply({ x: '2' }, { resourceVersion: '1' }), 409);
    });

    test('with an old resourceVersion is refused, as is a patch', async () => {
      const { resourceVersion } = (await apply({ x: '1' })).metadata;
      await apply({ x: '2' }, { resourceVersion });
      await refused(apply({ x: '3' }, { resourceVersion }), 409);
      await refused(patch({ data: { x: '3' } }, { resourceVersion }), 409);
    });

    test('with a uid neither brings the object back nor touches a namesake', async () => {
      const { uid, resourceVersion } = (await apply({ x: '1' })).metadata;
      await remove();
      await refused(apply({ x: '2' }, { uid }), 409);
      await refused(patch({ data: { x: '2' } }), 404);
      const namesake = await apply({ x: '3' });
      const fault = { status: 422, fields: ['metadata.uid'] };
      await expect(apply({ x: '2' }, { uid })).rejects.toMatchObject(fault);
      await expect(patch({ data: { x: '2' } }, { uid })).rejects.toMatchObject(fault);
      await refused(apply({ x: '2' }, { uid, resourceVersion }), 409);
      expect(await get()).toEqual(namesake);
    });
  });

  describe('a custom object', () => {
    const applyStatus = (status, metadata, fieldManager = 'controller') =>
      applyTo(Password, { metadata, status }, { subresource: 'status', fieldManager });
    const set = (length, more) => applyTo(Password, { spec: { length }, ...more });

    test('has a generation that only its spec and its deletion move', async () => {
      const metadata = { labels: { l: '1' }, finalizers: ['example.com/a'] };
      const versions = [
        await set(8),
        await set(8, { metadata }),
        await applyStatus({ observedGeneration: 1 }),
        await set(9, { metadata }),
      ];
      await kube.delete(Password, target());
      versions.push(await get(Password));
      expect(versions.map((each) => each.metadata.generation)).toEqual([1, 1, 1, 2, 3]);
    });

    test('takes its status through the subresource, and nothing else', async () => {
      await set(8, { status: { observedGeneration: 5 } });
      expect((await get(Password)).status).toEqual({ observedGeneration: -1 });
      const content = { spec: { length: 9 }, status: { observedGeneration: 1 } };
      const live = await applyTo(Password, content, { subresource: 'status' });
      expect(live).toMatchObject({ spec: { length: 8 }, status: { observedGeneration: 1 } });
    });

    test('has conditions that merge by type', async () => {
      await set(8);
      await applyStatus({ conditions: [condition('A'), condition('B')] });
      await applyStatus({ conditions: [condition('C')] }, {}, 'other');
      const { status } = await applyStatus({ conditions: [condition('A')] });
      expect(status.conditions.map(({ type }) => type).sort()).toEqual(['A', 'C']);
    });

    test('has a status that the resourceVersion guards, and the uid does not', async () => {
      await refused(applyStatus({ observedGeneration: 1 }), 404);
      const { resourceVersion } = (await set(8)).metadata;
      await applyStatus({ observedGeneration: 1 }, { uid: otherUid });
      await refused(applyStatus({ observedGeneration: 2 }, { resourceVersion }), 409);
      expect((await get(Password)).status.observedGeneration).toBe(1);
    });
  });

  describe('a deletion', () => {
    test('holds only if both its preconditions do', async () => {
      const { uid, resourceVersion: old } = (await apply({ x: '1' })).metadata;
      const { resourceVersion } = (await apply({ x: '2' })).metadata;
      await refused(remove({ uid, resourceVersion: old }), 409);
      await refused(remove({ uid: otherUid, resourceVersion }), 409);
      await remove({ uid, resourceVersion });
      expect(await get()).toBeUndefined();
    });

    test('waits for the last finalizer', async () => {
      await apply({}, { finalizers: ['example.com/a'] });
      await apply({}, { finalizers: ['example.com/b'] }, 'two');
      await remove();
      const waiting = await get();
      expect(waiting.metadata.deletionTimestamp).toEqual(expect.any(String));
      await remove();
      expect(await get()).toEqual(waiting);
      expect((await apply()).metadata.finalizers).toEqual(['example.com/b']);
      await patch({ metadata: { finalizers: [] } });
      expect(await get()).toBeUndefined();
    });

    test('that has begun admits no new finalizer', async () => {
      await apply({}, { finalizers: ['example.com/a'] });
      await remove();
      await expect(apply({}, { finalizers: ['example.com/b'] }, 'two')).rejects.toMatchObject({
        status: 422,
        fields: ['metadata.finalizers'],
      });
    });
  });

  describe('a list', () => {
    test('goes by name, and its pages show the moment of the first', async () => {
      for (const name of ['d', 'a', 'c']) await apply({}, { name });
      const first = await kube.page(ConfigMap, { namespace, limit: 2 });
      await apply({}, { name: 'e' });
      await remove({ name: 'd' });
      const next = { namespace, limit: 2, continue: first.metadata.continue };
      const second = await kube.page(ConfigMap, next);
      expect([first, second].map(namesOf)).toEqual([['a', 'c'], ['d']]);
      expect(second.metadata.resourceVersion).toBe(first.metadata.resourceVersion);
      expect(second.metadata.continue).toBeFalsy();
    });
  });

  describe('a watch', () => {
    /** Starts after the list, and tells of the changes that were made since. */
    async function eventsOf(count, options, change) {
      const listed = await kube.listMetadata(ConfigMap, { namespace, ...options });
      await change();
      const { resourceVersion } = listed.metadata;
      const watch = { namespace, resourceVersion, timeoutSeconds: 20, ...options };
      const events = [];
      for await (const { type, object } of await kube.watchMetadata(ConfigMap, watch)) {
        if (type !== 'BOOKMARK' && events.push({ type, ...object.metadata }) === count) break;
      }
      return events;
    }

    test('gives each change after a list once, in order, with a version of its own', async () => {
      await apply({ x: '1' });
      const events = await eventsOf(4, {}, async () => {
        await apply({ x: '1' });
        await apply({ x: '1' }, { name: 'b' });
        await apply({ x: '2' });
        await remove();
        await apply({ x: '3' });
      });
      const told = events.map(({ type, name }) => `${type} ${name}`);
      expect(told).toEqual(['ADDED b', 'MODIFIED a', 'DELETED a', 'ADDED a']);
      const versions = events.map(({ resourceVersion }) => Number(resourceVersion));
      expect(versions).toEqual([...new Set(versions)].sort((a, b) => a - b));
      expect(events[3].uid).not.toBe(events[2].uid);
    });

    test('with a selector has an object come and go with its label', async () => {
      const events = await eventsOf(2, { labelSelector: 'l=1' }, async () => {
        for (const l of ['0', '1', '2']) await apply({}, { labels: { l } });
      });
      expect(events).toMatchObject([
        { type: 'ADDED', labels: { l: '1' } },
        { type: 'DELETED', labels: { l: '1' } },
      ]);
    });

    test('shows a deletion that waits as a change, and the last finalizer as the end', async () => {
      await apply({}, { finalizers: ['example.com/a'] });
      const events = await eventsOf(2, {}, async () => {
        await remove();
        await apply();
      });
      expect(events).toMatchObject([
        { type: 'MODIFIED', deletionTimestamp: expect.any(String) },
        { type: 'DELETED' },
      ]);
    });
  });
}
