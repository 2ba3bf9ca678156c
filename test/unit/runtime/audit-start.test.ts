// How an audit begins, on the memory host.
import { expect, test } from '@jest/globals';
import { Time } from '../../../reliability/simulation/time.ts';
import { hostOf } from '../../../src/hosts/cell/cell.ts';
import { MemoryCell, memoryEntry } from '../../../src/hosts/memory/cell.ts';
import { ConfigMap, Secret, Service } from '../../../src/shared/kinds.ts';
import { resync } from '../../../src/shared/runtime/scheduling/resync.ts';
import { silentLog, systemRandom } from '../../../src/shared/util/system.ts';

const kinds = [ConfigMap, Secret, Service];

/** `listOf` says how many objects a kind has. Returns the kinds that were listed, and those left to a message. */
async function begin(listOf, audit = 'routine') {
  const clock = new Time();
  const cell = new MemoryCell({ clock, random: systemRandom, log: silentLog });
  const [listed, sent] = [[], []];
  const queue = { add: async (messages) => void sent.push(...messages) };
  const host = { ...hostOf(cell, memoryEntry({ name: 'east', grants: [] })), queue };
  async function listMetadata({ kind }) {
    listed.push(kind);
    const items = Array.from({ length: await listOf(kind, clock) }, (_, index) => ({
      metadata: { namespace: 'n', name: `o${index}`, uid: 'u', resourceVersion: '2' },
    }));
    return { items, metadata: {} };
  }
  const app = { controllers: kinds.map((kind) => ({ name: kind.plural, kind })) };
  await resync({ host, app, kube: { listMetadata } }, { v: 1, type: 'resync', audit });
  const left = sent.filter(({ type }) => type === 'resync').map(({ kind }) => kind.kind);
  return { listed, left };
}

test('an audit takes small kinds together, with no message for each', async () => {
  expect(await begin(() => 2)).toEqual({ listed: ['ConfigMap', 'Secret', 'Service'], left: [] });
});

test('a kind that cannot be listed gets a message of its own, and so do those behind it', async () => {
  const listOf = (kind) => (kind === 'Secret' ? Promise.reject(new Error('Down')) : 0);
  expect((await begin(listOf)).left).toEqual(['Secret', 'Service']);
});

test.each([
  ['has woken many keys', () => 100],
  ['was slow', (_, clock) => clock.pass(3).then(() => 0)],
])('after a kind that %s, fresh changes get their turn', async (_, listOf) => {
  expect(await begin(listOf)).toEqual({ listed: ['ConfigMap'], left: ['Secret', 'Service'] });
});

test('a resync paces each kind by itself', async () => {
  expect(await begin(() => 2, null)).toEqual({
    listed: [],
    left: ['ConfigMap', 'Secret', 'Service'],
  });
});
