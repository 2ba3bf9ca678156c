import { PassThrough, Readable } from 'node:stream';
import { afterEach, describe, expect, test } from '@jest/globals';
import { applyObject } from '../../../src/shared/apply/apply-object.ts';
import { silentLog, systemClock, systemRandom } from '../../../src/shared/util/system.ts';
import { ConfigMap } from '../../../src/shared/kube/built-in.ts';
import { KubeClient } from '../../../src/shared/kube/client.ts';
import { WatcherSettings } from '../../../src/watcher/settings.ts';
import { Watcher } from '../../../src/watcher/watcher.ts';
import { eventually } from '../../support/eventually.ts';

export default function kubernetes(fleet) {
  describe('a write', () => {
    async function setUp() {
      const [ns] = await fleet.namespaces();
      const requests = [];
      const transport = (request, signal) => (
        requests.push(request),
        ns.cluster.transport(request, signal)
      );
      const kube = new KubeClient(transport, new AbortController().signal);
      const desired = {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: ns.name, name: 'x' },
        data: { a: 'ours' },
      };
      const apply = (live) => applyObject(kube, { kind: ConfigMap, desired, live }, 'test');
      return { ns, kube, requests, apply };
    }

    test('that is to create fails if someone got there first', async () => {
      const { ns, apply } = await setUp();
      const theirs = await ns.apply('ConfigMap', 'x', { data: { a: 'theirs' } });
      await expect(apply(undefined)).rejects.toMatchObject({ status: 409 });
      expect(await ns.get('ConfigMap', 'x')).toEqual(theirs);
    });

    test('that is to update neither resurrects an object nor lands on its namesake', async () => {
      const { ns, apply } = await setUp();
      const old = await ns.apply('ConfigMap', 'x');
      await ns.delete('ConfigMap', 'x');
      await expect(apply(old)).rejects.toMatchObject({ status: 409 });
      expect(await ns.get('ConfigMap', 'x')).toBeUndefined();
      const namesake = await ns.apply('ConfigMap', 'x');
      await expect(apply(old)).rejects.toThrow('Cannot apply ConfigMap');
      expect(await ns.get('ConfigMap', 'x')).toEqual(namesake);
    });

    test('that is to delete fails if the object has changed', async () => {
      const { ns, kube } = await setUp();
      const old = await ns.apply('ConfigMap', 'x');
      await ns.edit('ConfigMap', 'x', { data: { a: 'new' } });
      await expect(kube.delete(ConfigMap, old.metadata)).rejects.toMatchObject({ status: 409 });
      expect(await ns.data('ConfigMap', 'x')).toEqual({ a: 'new' });
    });

    test("is not made for a difference that is only the server's defaults", async () => {
      const { ns, kube, requests } = await setUp();
      const kind = {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'RoleBinding',
        plural: 'rolebindings',
        namespaced: true,
      };
      const desired = {
        ...{
          apiVersion: kind.apiVersion,
          kind: kind.kind,
          metadata: { namespace: ns.name, name: 'x' },
        },
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
        subjects: [{ kind: 'Group', name: 'readers' }],
      };
      const { object: live } = await applyObject(kube, { kind, desired, live: undefined }, 'test');
      expect(await applyObject(kube, { kind, desired, live }, 'test')).toMatchObject({
        action: 'Unchanged',
      });
      expect(requests.map(({ path }) => path.includes('dryRun=All'))).toEqual([false, true]);
    });

    test('that is refused is reported without the value that the server quotes', async () => {
      const { ns, kube } = await setUp();
      const metadata = { namespace: ns.name, name: 'x', labels: { a: 'PLANTED value' } };
      await expect(ns.apply('ConfigMap', 'x', { metadata })).rejects.toThrow('PLANTED');
      const error = await kube
        .apply(
          ConfigMap,
          { apiVersion: 'v1', kind: 'ConfigMap', metadata },
          { fieldManager: 'test' },
        )
        .catch((e) => e);
      expect(error.message).toBe(
        `Cannot apply ConfigMap ${ns.name}/x: the API server answered 422 Invalid at metadata.labels`,
      );
    });
  });

  describe('the watcher', () => {
    let stop;
    afterEach(() => stop());

    /** A watcher of one namespace, on the real API server. `tamper` may answer a request in its place. */
    function watch(ns, { kind = ConfigMap, settings, tamper = () => undefined } = {}) {
      const seen = { requests: [], messages: [], queueIsUp: true };
      const controller = new AbortController();
      const watcher = new Watcher({
        ...{ clock: systemClock, random: systemRandom, log: silentLog },
        settings: WatcherSettings.parse({
          longestRetrySeconds: 0.5,
          resyncDelaySeconds: 0.01,
          ...settings,
        }),
        kinds: [{ ...kind, hasReaders: true, fieldSelector: `metadata.namespace=${ns.name}` }],
        lease: { namespace: ns.name, name: 'absent' },
        async transport(request, signal) {
          if (request.path.includes('/leases/')) return ns.cluster.transport(request, signal);
          const query = Object.fromEntries(new URLSearchParams(request.path.split('?')[1]));
          seen.requests.push({ ...query, accept: request.headers.accept });
          return (await tamper(query, seen)) ?? ns.cluster.transport(request, signal);
        },
        async send(batch) {
          if (!seen.queueIsUp) throw new Error('down');
          seen.messages.push(...batch.map(({ body }) => JSON.parse(body)));
          return [];
        },
      });
      const running = watcher.run(controller.signal);
      stop = () => (controller.abort(), running);
      const changes = () =>
        seen.messages.flatMap(({ object, change }) => (object ? `${object.name} ${change}` : []));
      const expectResyncs = (count) =>
        eventually(() =>
          expect(seen.messages.filter(({ audit }) => audit === 'gap')).toHaveLength(count),
        );
      return { watcher, seen, changes, expectResyncs };
    }

    const streamOf = (...events) => ({
      status: 200,
      body: Readable.from(events.map((event) => `${JSON.stringify(event)}\n`)),
    });
    const watchesIn = ({ requests }) => requests.filter(({ watch }) => watch);

    test('lists in pages and then watches, asking only for metadata and sending only keys', async () => {
      const [ns] = await fleet.namespaces();
      for (const name of 'abcde') await ns.apply('ConfigMap', name);
      const { seen, expectResyncs } = watch(ns, { settings: { listPageSize: 2 } });
      await expectResyncs(1);
      const { metadata } = await ns.edit('ConfigMap', 'e', {
        metadata: { annotations: { a: 'b' } },
        data: { a: 'b' },
      });

      await eventually(() => expect(seen.messages).toHaveLength(3));
      expect(seen.messages.at(-1)).toEqual({
        ...{
          v: 1,
          type: 'changed',
          change: 'content',
          version: `${metadata.uid}/${metadata.resourceVersion}`,
        },
        object: { group: '', kind: 'ConfigMap', namespace: ns.name, name: 'e' },
      });
      expect(seen.requests.map((request) => request.limit ?? 'watch').join()).toMatch(
        /^(2,){3,}watch$/,
      );
      for (const { accept } of seen.requests) expect(accept).toContain('as=PartialObjectMetadata');
    });

    test('tells a change of status from one of content, and that from one of membership', async () => {
      const [ns] = await fleet.namespaces();
      await fleet.stop('reconcile');
      const kind = {
        apiVersion: 'outrigger.dev/v1',
        kind: 'Widget',
        plural: 'widgets',
        namespaced: true,
      };
      const { changes, expectResyncs } = watch(ns, { kind });
      await expectResyncs(1);
      const steps = [
        ['membership', () => ns.apply('Widget', 'w', { spec: {} })],
        ['status', () => ns.edit('Widget', 'w/status', { status: { selected: ['a'] } })],
        ['content', () => ns.edit('Widget', 'w', { spec: { children: ['a'] } })],
        ['content', () => ns.edit('Widget', 'w', { metadata: { annotations: { a: 'b' } } })],
        ['membership', () => ns.edit('Widget', 'w', { metadata: { labels: { a: 'b' } } })],
        ['membership', () => ns.delete('Widget', 'w')],
      ];
      for (const [index, [, step]] of steps.entries()) {
        await step();
        await eventually(() => expect(changes()).toHaveLength(index + 1));
      }
      expect(changes()).toEqual(steps.map(([change]) => `w ${change}`));
    });

    test.each([
      ['as a status', () => ({ ...streamOf({ reason: 'Expired' }), status: 410 })],
      [
        'in the stream',
        () => streamOf({ type: 'ERROR', object: { code: 410, reason: 'Expired' } }),
      ],
    ])('lists again and resyncs after a 410 %s', async (_, expired) => {
      const [ns] = await fleet.namespaces();
      const { changes, expectResyncs } = watch(ns, {
        tamper: (query, seen) =>
          query.watch && watchesIn(seen).length === 1 ? expired() : undefined,
      });
      await expectResyncs(2);
      await ns.apply('ConfigMap', 'after');
      await eventually(() => expect(changes()).toEqual(['after membership']));
    });

    test('starts a list over if it expires between pages', async () => {
      const [ns] = await fleet.namespaces();
      for (const name of 'abc') await ns.apply('ConfigMap', name);
      const { seen, expectResyncs } = watch(ns, {
        settings: { listPageSize: 2 },
        tamper: (_, { requests }) =>
          requests.length === 2 ? { ...streamOf({}), status: 410 } : undefined,
      });
      await expectResyncs(1);
      expect(seen.requests.slice(0, 4).map((request) => 'continue' in request)).toEqual([
        false,
        true,
        false,
        true,
      ]);
    });

    test('goes on from a bookmark, with no list', async () => {
      const [ns] = await fleet.namespaces();
      let bookmark;
      const { seen, expectResyncs } = watch(ns, {
        async tamper(query) {
          if (!query.watch || bookmark) return undefined;
          bookmark = (await ns.apply('Secret', 'unrelated')).metadata.resourceVersion;
          return streamOf({
            type: 'BOOKMARK',
            object: { metadata: { resourceVersion: bookmark } },
          });
        },
      });
      await eventually(() => expect(watchesIn(seen)).toHaveLength(2));
      expect(watchesIn(seen)[1]).toMatchObject({
        resourceVersion: bookmark,
        allowWatchBookmarks: 'true',
      });
      await expectResyncs(1);
    });

    test('leaves a watch that has gone silent, and misses nothing', async () => {
      const [ns] = await fleet.namespaces();
      const { changes, expectResyncs } = watch(ns, {
        settings: { silenceSeconds: 1 },
        async tamper(query, seen) {
          if (!query.watch || watchesIn(seen).length > 1) return undefined;
          await ns.apply('ConfigMap', 'unheard');
          return { status: 200, body: new PassThrough() };
        },
      });
      await eventually(() => expect(changes()).toEqual(['unheard membership']));
      await expectResyncs(1);
    });

    test('is not ready while the server leaves its watch unanswered', async () => {
      const [ns] = await fleet.namespaces();
      let blackHole = false;
      const { watcher } = watch(ns, {
        settings: { silenceSeconds: 1, connectSeconds: 1 },
        tamper: () => (blackHole ? new Promise(() => undefined) : undefined),
      });
      await eventually(() => expect(watcher.faults).toEqual([]));
      blackHole = true;
      await eventually(() => expect(watcher.faults).toEqual(['not watching configmaps']));
      blackHole = false;
      await eventually(() => expect(watcher.faults).toEqual([]));
    });

    test('stops reading while its outbox is full, and loses no event', async () => {
      const [ns] = await fleet.namespaces();
      const { watcher, seen, changes, expectResyncs } = watch(ns, { settings: { outboxSize: 3 } });
      await expectResyncs(1);
      seen.queueIsUp = false;
      const names = [...'abcdefghijkl'];
      for (const name of names) await ns.apply('ConfigMap', name);
      const failed = watcher.outbox.failedSends;
      await eventually(() => expect(watcher.outbox.failedSends).toBeGreaterThan(failed + 6));
      expect([watcher.outbox.size, watcher.watches[0].events]).toEqual([3, 4]);

      seen.queueIsUp = true;
      await eventually(() =>
        expect(changes().sort()).toEqual(names.map((name) => `${name} membership`)),
      );
    });
  });
}
