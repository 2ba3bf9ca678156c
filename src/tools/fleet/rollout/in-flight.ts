import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { keyText, type Key } from '../../../shared/messages/key.ts';
import { sourceTopic } from '../../../shared/runtime/dependencies/topics.ts';
import { functionSettings } from '../../build/infrastructure.ts';
import type { Fleet } from '../fleet.ts';
import type { Reader } from '../readers.ts';
import type { Entry } from '../registry.ts';
import { bareKey, requestPass } from '../requests.ts';

const requestsAtOnce = 50;

/**
 * Returns once no reconcile of a source's readers can still be running that began before now, and so
 * knows nothing of a new order. An object has one reconcile at a time, so the answer to a new request
 * shows that. Failing an answer, so does the functions' timeout.
 */
export async function outlastReconciles(
  { cell, entries }: Fleet,
  readers: readonly Reader[],
  locations: readonly string[],
): Promise<void> {
  const timeoutMs = functionSettings.timeoutSeconds * 1000;
  const signal = AbortSignal.timeout(timeoutMs);
  const limit = pLimit(requestsAtOnce);

  // The ledger also knows of those whose cluster did not answer, and of those with no status yet.
  const keysIn = async (entry: Entry): Promise<Key[]> => {
    const recorded = await cell.read(entry, ({ dependencies }) =>
      Promise.all(locations.map((location) => dependencies.all(sourceTopic(location)))),
    );
    const own = readers.filter(({ object }) => object.cluster === entry.name);
    const keys = [...own, ...recorded.flat().map(({ key }) => key)].map(({ object }) =>
      bareKey(object),
    );
    return [...new Map(keys.map((key) => [keyText(key), key])).values()];
  };
  const ask = async (entry: Entry): Promise<void> => {
    await limit.map(await keysIn(entry), async (key) => {
      if (!signal.aborted) await requestPass(cell, entry, key, signal);
    });
  };
  const results = await Promise.allSettled(entries.map(ask));
  if (results.every(({ status }) => status === 'fulfilled')) return;
  await setTimeout(timeoutMs, undefined, { signal }).catch(() => undefined);
}
