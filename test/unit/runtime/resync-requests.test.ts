import { Readable } from 'node:stream';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { ConfigMap, Secret } from '../../../src/shared/kinds.ts';
import { systemClock, systemRandom } from '../../../src/shared/util/system.ts';
import { WatcherSettings } from '../../../src/watcher/settings.ts';
import { Watcher } from '../../../src/watcher/watcher.ts';

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => jest.useRealTimers());

const answer = (status, body) => ({ status, body: Readable.from([JSON.stringify(body)]) });
const emptyList = () => answer(200, { metadata: { resourceVersion: '1' }, items: [] });

/** The seconds at which a new watcher asks for the audit that follows a gap, in its first 70. */
async function resyncTimes(listSecrets) {
  const [began, times, stop] = [Date.now(), [], new AbortController()];
  const watcher = new Watcher({
    ...{ clock: systemClock, random: systemRandom, log: { warn: () => undefined } },
    settings: WatcherSettings.parse({}),
    kinds: [ConfigMap, Secret],
    lease: { namespace: 'n', name: 'outrigger' },
    async transport({ path, streaming }) {
      if (streaming) return new Promise(() => undefined);
      return path.includes('secrets') ? listSecrets() : emptyList();
    },
    async send(batch) {
      for (const { body } of batch) {
        if (JSON.parse(body).audit === 'gap') times.push(Math.floor((Date.now() - began) / 1000));
      }
      return [];
    },
  });
  const running = watcher.run(stop.signal);
  await jest.advanceTimersByTimeAsync(70_000);
  stop.abort();
  await jest.advanceTimersByTimeAsync(1000);
  await running;
  return times;
}

test('a long list and a short one bring one resync, once both have ended', async () => {
  const slowly = () => new Promise((resolve) => setTimeout(() => resolve(emptyList()), 4200));
  expect(await resyncTimes(slowly)).toEqual([4]);
});

test('a list that does not end puts the resync off by a minute', async () => {
  const late = () => new Promise((resolve) => setTimeout(() => resolve(emptyList()), 70_500));
  expect(await resyncTimes(late)).toEqual([60]);
});

test('a kind that cannot be listed does not keep the others from their resync', async () => {
  expect(await resyncTimes(() => answer(404, {}))).toEqual([0]);
});
