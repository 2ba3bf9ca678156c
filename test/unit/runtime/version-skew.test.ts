// The real watcher and functions on the simulation's models, with the watcher's messages rewritten.
import { expect, test } from '@jest/globals';
import { discrepancies } from '../../../reliability/simulation/checks/expectations.ts';
import { System } from '../../../reliability/simulation/system.ts';
import { act } from '../../../reliability/simulation/user.ts';
import { World } from '../../../reliability/simulation/world.ts';

const isWatchers = ({ type, kind }) => type !== 'wake' && kind === undefined;

/** Follows a few changes, and returns why each dead letter became one. */
async function causesWith(rewrite) {
  const log = [];
  const world = new World(1, log);
  const queue = world.queues.cluster;
  const send = queue.send.bind(queue);
  queue.send = (envelope) => {
    const message = JSON.parse(envelope.body);
    for (const each of isWatchers(message) ? [rewrite(message)].flat() : [message]) {
      send({ ...envelope, body: JSON.stringify(each), deduplicationId: world.chance.id() });
    }
  };
  new System(world, (app) => app);
  await world.time.pass(5);
  for (const action of [
    { do: 'set Fan', name: 'f', spec: { input: 'i1', children: ['near', 'far'] } },
    { do: 'set input', name: 'i1', value: 'one' },
    { do: 'set input', name: 'i1', value: 'two' },
    { do: 'delete', kind: 'ConfigMap', name: 'f-near' },
    { do: 'delete', kind: 'Fan', name: 'f' },
  ]) {
    act(world, action);
    await world.time.pass(5);
    expect(discrepancies(world)).toEqual([]);
  }
  const moved = log.filter((line) => line.includes('to the dead-letter queue'));
  return [...new Set(moved.map((line) => JSON.parse(line.slice(line.indexOf('{'))).cause))];
}

const otherKind = { group: 'example.com', kind: 'Other', name: 'a' };

test.each([
  ['adds fields', (m) => ({ ...m, later: [1], object: m.object && { ...m.object, later: 1 } })],
  ['names a sort of change that the functions do not know', (m) => ({ ...m, change: 'later' })],
  ['does not name the sort of change', (m) => ({ ...m, change: undefined })],
  ['watches a kind that the functions do not', (m) => [{ ...m, object: otherKind }, m]],
])('a watcher that %s is served, with no dead letter', async (_, rewrite) => {
  expect(await causesWith(rewrite)).toEqual([]);
});

test.each([
  [{ type: 'later' }, 'Its field type is unknown to this release. Is the watcher of a later one?'],
  [{ v: 2 }, 'Its field v is unknown to this release. Is the watcher of a later one?'],
  [{ later: 'x'.repeat(65_536) }, 'It is longer than 65536 bytes.'],
])(
  'an unreadable message is set aside with its cause, and holds up nothing (%#)',
  async (fields, cause) => {
    expect(await causesWith((m) => [{ ...m, ...fields }, m])).toEqual([cause]);
  },
);
