// Asks the functions for something, and waits for what they leave in the ledger.
import { randomUUID } from 'node:crypto';
import type * as z from 'zod';
import { setTimeout } from 'node:timers/promises';
import type { Key } from '../../shared/messages/key.ts';
import { Findings } from '../../shared/runtime/probe.ts';
import { Answer } from '../../shared/runtime/reporting/answers.ts';
import type { Cell, Entry } from './cell.ts';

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
export async function requestReconcile(
  cell: Cell,
  entry: Entry,
  object: Key,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const request = randomUUID();
  await cell.enqueue(entry, [{ v: 1, type: 'wake', object: bareKey(object), request }]);
  return until(async () => {
    const answers = await answersTo(cell, entry, request, Answer);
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
  await cell.enqueue(entry, [{ v: 1, type: 'probe', request }]);
  const look = async (): Promise<Findings | undefined> =>
    (await answersTo(cell, entry, request, Findings))[0];
  return (signal) => until(look, signal);
}

async function answersTo<T extends object>(
  cell: Cell,
  entry: Entry,
  request: string,
  schema: z.ZodType<T>,
): Promise<T[]> {
  const answers = await cell.read(entry, ({ derived }) =>
    derived.collection(schema, 'answers', request).all(),
  );
  return [...answers.values()];
}
