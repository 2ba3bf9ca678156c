import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { systemClock, systemRandom } from '../../../src/shared/util/system.ts';
import { Outbox } from '../../../src/watcher/outbox.ts';
import { WatcherSettings } from '../../../src/watcher/settings.ts';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const never = new AbortController().signal;

/** `refuse` picks, from each batch, the messages that the queue does not accept. */
function start(refuse = () => false) {
  const batches = [];
  const host = { clock: systemClock, random: systemRandom, log: { warn: () => undefined } };
  const outbox = new Outbox(host, WatcherSettings.parse({}), async (envelopes) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    const batch = envelopes.map((envelope) => ({ ...envelope, ...JSON.parse(envelope.body) }));
    batches.push(batch.filter((message) => !refuse(message)));
    return envelopes.filter((_, index) => refuse(batch[index]));
  });
  const giveUp = new AbortController();
  const running = outbox.run(giveUp.signal);
  const add = (name, version = '1', change = 'content') =>
    outbox.add(
      {
        v: 1,
        type: 'changed',
        object: { group: '', kind: 'Secret', namespace: 'n', name },
        version,
        change,
      },
      never,
    );
  const versionsOf = (name) =>
    batches
      .flat()
      .filter(({ object }) => object.name === name)
      .map(({ version }) => version);
  return { outbox, batches, add, versionsOf, running, giveUp };
}

test('messages go in batches of at most ten, with ids that fit SQS and never repeat', async () => {
  const { add, batches } = start();
  await Promise.all(Array.from({ length: 25 }, (_, index) => add(String(index).padEnd(253, 'x'))));
  await jest.runAllTimersAsync();
  await add('0'.padEnd(253, 'x'));
  await jest.runAllTimersAsync();

  const sent = batches.flat();
  expect(batches.map(({ length }) => length)).toEqual([10, 10, 5, 1]);
  expect(new Set(sent.map(({ groupId }) => groupId)).size).toBe(25);
  expect(new Set(sent.map(({ deduplicationId }) => deduplicationId)).size).toBe(26);
  for (const { groupId, deduplicationId } of sent)
    expect(`${groupId} ${deduplicationId}`).toMatch(/^\S{1,128} \S{1,128}$/);
});

test('an event after a lull goes at once, and those on its heels go together', async () => {
  const { add, batches } = start();
  for (const name of 'abcd') {
    await add(name);
    await jest.advanceTimersByTimeAsync(12);
  }
  expect(batches.map(({ length }) => length)).toEqual([1]);
  await jest.runAllTimersAsync();
  expect(batches.map(({ length }) => length)).toEqual([1, 3]);
});

test('a refused message is sent again, alone, and holds up no other', async () => {
  let refusing = true;
  const { add, versionsOf } = start(({ object }) => refusing && object.name === 'a');
  await Promise.all([add('a'), add('b')]);
  await jest.advanceTimersByTimeAsync(1000);
  expect([versionsOf('a'), versionsOf('b')]).toEqual([[], ['1']]);
  refusing = false;
  await jest.runAllTimersAsync();
  expect([versionsOf('a'), versionsOf('b')]).toEqual([['1'], ['1']]);
});

test("an object's waiting events become one, with the newest version and the greatest change", async () => {
  const { add, batches } = start();
  await Promise.all([
    add('a', '1', 'status'),
    add('a', '2', 'membership'),
    add('a', '3', 'status'),
  ]);
  await jest.runAllTimersAsync();
  expect(batches.flat()).toMatchObject([{ version: '3', change: 'membership' }]);
});

test('an event that arrives while its object is being sent is sent too', async () => {
  const { add, versionsOf } = start();
  await add('a', '1');
  await jest.advanceTimersByTimeAsync(5);
  await add('a', '2');
  await jest.runAllTimersAsync();
  expect(versionsOf('a')).toEqual(['1', '2']);
});

test('an object that churns is slowed down, and its last version still arrives', async () => {
  const { add, versionsOf } = start();
  for (let second = 1; second <= 300; second++) {
    await add('busy', String(second));
    await jest.advanceTimersByTimeAsync(1000);
  }
  await add('calm');
  await jest.advanceTimersByTimeAsync(100);
  expect(versionsOf('calm')).toEqual(['1']);
  await jest.runAllTimersAsync();
  expect(versionsOf('busy').length).toBeLessThanOrEqual(20 + 300 / 10 + 1);
  expect(versionsOf('busy').at(-1)).toBe('300');
});

test('closing sends what is left, and ends even if the queue is down', async () => {
  const { outbox, add, versionsOf, running, giveUp } = start(
    ({ object }) => object.name === 'stuck',
  );
  await Promise.all([add('a'), add('stuck')]);
  outbox.close();
  await jest.advanceTimersByTimeAsync(5000);
  giveUp.abort();
  await jest.runAllTimersAsync();
  await running;
  expect([versionsOf('a'), outbox.size]).toEqual([['1'], 1]);
});
