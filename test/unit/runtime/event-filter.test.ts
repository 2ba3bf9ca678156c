import { once } from 'node:events';
import { Readable } from 'node:stream';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import {
  Interest,
  interestAnnotation,
  publishesAnnotation,
} from '../../../src/shared/messages/interest.ts';
import { systemClock } from '../../../src/shared/util/system.ts';
import { EventFilter } from '../../../src/watcher/event-filter.ts';
import { WatcherSettings } from '../../../src/watcher/settings.ts';

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => jest.useRealTimers());

const answer = (status, body) => ({ status, body: Readable.from([JSON.stringify(body)]) });
const annotations = { [publishesAnnotation]: 'true', [interestAnnotation]: new Interest('1').text };
const nothingRead = () => answer(200, { metadata: { name: 'outrigger', annotations } });
const object = { group: '', kind: 'Secret', namespace: 'n', name: 'unread' };
const event = { v: 1, type: 'changed', object, version: '1', change: 'content' };

/** What a filter sends that keeps an event, gets this answer to its next look at the Lease, and is stopped. */
async function sentAfter(nextLook) {
  const [sent, stop] = [[], new AbortController()];
  const transport = jest.fn(async (_, signal) => nextLook(signal));
  transport.mockImplementationOnce(async () => nothingRead());
  const filter = new EventFilter({
    ...{ clock: systemClock, settings: WatcherSettings.parse({}), transport },
    lease: { namespace: 'n', name: 'outrigger' },
    send: async (message) => void sent.push(message),
    onEpoch: () => undefined,
  });
  const running = filter.run(stop.signal);
  await jest.advanceTimersByTimeAsync(100);
  await filter.offer(event, false, stop.signal);
  await jest.advanceTimersByTimeAsync(200);
  expect(transport).toHaveBeenCalledTimes(2);
  stop.abort();
  await running;
  return sent;
}

test('the events of unread objects are sent if the Lease cannot be read', async () => {
  expect(await sentAfter(() => answer(403, {}))).toEqual([event]);
});

test('a watcher that stops between two looks at the Lease sends no event of an unread object', async () => {
  expect(await sentAfter(nothingRead)).toEqual([]);
});

test('a watcher that stops during a look at the Lease sends no event of an unread object', async () => {
  const cutOff = (signal) => once(signal, 'abort').then(() => signal.throwIfAborted());
  expect(await sentAfter(cutOff)).toEqual([]);
});
