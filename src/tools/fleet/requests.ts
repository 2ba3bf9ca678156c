// Asks the functions for something, and waits for what they leave in the ledger.
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { Key } from '../../shared/messages/key.ts';
import { Answer, Findings } from '../../shared/runtime/operating.ts';
import type { Cell } from './cell.ts';
import type { Entry } from './registry.ts';

/** Looks ever less often. Gives nothing if the signal aborts first. */
export async function until<T>(
  look: () => Promise<T | undefined>,
  signal: AbortSignal,
  slowestMs = 1000,
): Promise<T | undefined> {
  for (let pauseMs = 100; ; pauseMs = Math.min(pauseMs * 1.5, slowestMs)) {
    const found = await look();
    if (found !== undefined || signal.aborted) return found;
    await setTimeout(pauseMs, undefined, { signal }).catch(() => undefined);
  }
}

export const bareKey = ({ group, kind, namespace, name }: Key): Key => ({
  group,
  kind,
  namespace,
  name,
});

const worstFirst: Answer['state'][] = ['stalled', 'retrying', 'progressing', 'ready'];

/** Has an object reconciled. Gives the answer of the controller that fared worst. */
export async function requestPass(
  cell: Cell,
  entry: Entry,
  object: Key,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const request = randomUUID();
  await cell.send(entry, [{ v: 1, type: 'wake', object: bareKey(object), request }]);
  return until(async () => {
    const answers = Answer.array().parse(
      await cell.read(entry, (ledger) => ledger.answers(request)),
    );
    const [worst] = answers.toSorted(
      (a, b) => worstFirst.indexOf(a.state) - worstFirst.indexOf(b.state),
    );
    return worst && answers.length >= worst.of ? worst : undefined;
  }, signal);
}

/** Resolves once the probe is sent, to what waits for its answer. */
export async function sendProbe(
  cell: Cell,
  entry: Entry,
): Promise<(signal: AbortSignal) => Promise<Findings | undefined>> {
  const request = randomUUID();
  await cell.send(entry, [{ v: 1, type: 'probe', request }]);
  const look = async (): Promise<Findings | undefined> =>
    Findings.array().parse(await cell.read(entry, (ledger) => ledger.answers(request)))[0];
  return (signal) => until(look, signal);
}
