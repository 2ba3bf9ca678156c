import pLimit from 'p-limit';
import type { Source } from '../../../kit/source.ts';
import { untilAborted } from '../../../util/waiting.ts';
import {
  unknown,
  unread,
  type Check,
  type ReconcileKey,
  keyId,
} from '../../dependencies/records.ts';
import type { Host } from '../../ports.ts';
import { resultOfError } from '../../result.ts';
import { longestQueueDelaySeconds } from '../../settings.ts';
import { wayId, type Asker, type Askers, type Way } from './askers.ts';
import type { Confirmations } from './confirmations.ts';

export interface PageOptions {
  askers: Askers;
  confirmations: Confirmations;
  signal: AbortSignal;
  /** Wake the readers of a source that still fails: they will read it, and report what is wrong. */
  lastAttempt: boolean;
  /** Of its round. */
  isFirst: boolean;
}

interface Question {
  check: Check;
  /** Those of its readers. */
  ways: Way[];
  /** The version that all its readers have, if they agree. */
  expected: string | undefined;
}

/** Asks for each source's version, and wakes the readers of those that moved. Returns whether any failed. */
export async function checkPage(
  host: Host,
  page: readonly Check[],
  options: PageOptions,
): Promise<boolean> {
  const questions = (await pLimit(10).map(page, (check) => survey(host, check))).flat();
  const confirmed: Question[] = [];
  const byAsker = new Map<Asker, Question[]>();
  // One is asked in any case, or a cluster whose credential has died would not learn of it.
  const sample =
    options.isFirst && questions[Math.floor(host.random.fraction() * questions.length)];
  for (const question of questions) {
    const { check, expected } = question;
    const mayShare = expected !== undefined && question !== sample;
    if (mayShare && (await options.confirmations.has(check, expected))) confirmed.push(question);
    else {
      for (const [asker, asked] of await withAsker(host, question, options.askers))
        byAsker.set(asker, [...(byAsker.get(asker) ?? []), asked]);
    }
  }
  await pLimit(10).map(confirmed, (question) => act(host, question, question.expected));
  const askedAt = host.clock.now();
  const results = await pLimit(5).map(byAsker, (asked) => ask(host, ...asked, options));
  await options.confirmations.add(
    results.flatMap(({ shared }) => shared),
    askedAt,
  );
  return results.some(({ hasFailed }) => hasFailed);
}

/** Nothing if no reader's way leads to the source any more. They are then woken, and store what is so now. */
async function withAsker(
  host: Host,
  question: Question,
  askers: Askers,
): Promise<[Asker, Question][]> {
  const { check, ways } = question;
  const asker = await askers.for(check, ways);
  if (asker) {
    const own = ways.filter((way) => wayId(way) === wayId(asker));
    return [[asker, { ...question, ways: [...own, ...ways] }]];
  }
  // A verified check names only one of the ways.
  const isVerified = check.verified !== undefined;
  const [again] = isVerified ? await survey(host, { ...check, verified: undefined }) : [];
  if (again) return withAsker(host, again, askers);
  await act(host, question, undefined);
  return [];
}

/** No question can fail another. */
async function ask(
  host: Host,
  asker: Asker,
  questions: Question[],
  { signal, lastAttempt }: PageOptions,
): Promise<{ hasFailed: boolean; shared: [Check, string][] }> {
  const queries = questions.map(({ check, expected }) => ({ ref: check.ref, expected }));
  const versions = await asker.source.then(
    (source) => (signal.aborted ? [] : source.versions(queries, signal)),
    () => questions.map(() => asker.source.then(() => undefined)),
  );
  const results = await Promise.allSettled(
    versions.map((version) => untilAborted(signal, () => version)),
  );
  const shared: [Check, string][] = [];
  const failures = await pLimit(10).map(questions, async (question, index) => {
    const result = results[index];
    if (result?.status === 'fulfilled') {
      const source = await asker.source;
      if (source.isGlobal && result.value !== undefined)
        shared.push([question.check, result.value]);
      await act(host, question, result.value);
      await askAfterEvent(host, source, question, result.value);
      return [];
    }
    const { message } = resultOfError(result?.reason ?? signal.reason, true);
    host.log.warn('Version check failed', { topic: question.check.topic, cause: message });
    if (lastAttempt) await act(host, question, undefined);
    return [question];
  });
  const failed = failures.flat();
  if (failed.length === questions.length)
    await wakeCheckers(host, [asker, ...failed.flatMap(({ ways }) => ways)]);
  return { hasFailed: failed.length > 0, shared };
}

/** A store that answers nothing may be down, and their status is to say so. */
function wakeCheckers({ queue }: Host, ways: readonly Way[]): Promise<void> {
  const keys = new Map<string, ReconcileKey>(ways.map(({ checker }) => [keyId(checker), checker]));
  const edge = { topic: 'check', variant: '' };
  return queue.add(Array.from(keys.values(), (key) => ({ v: 1, type: 'wake', ...key, edge })));
}

async function act(
  host: Host,
  { check, ways, expected }: Question,
  version: string | undefined,
): Promise<void> {
  const { topic, variant } = check;
  const isCurrent = version !== undefined && version === expected;
  if (!isCurrent) await host.queue.fanOut({ topic, variant, version, fromCheck: true });
  const verified = isCurrent ? version : undefined;
  if (check.verified !== verified) await host.checks.update({ ...check, ...ways[0], verified });
}

/**
 * Has the host count a missed event, unless one comes. It may be a little behind, so the question waits.
 * It may also have come already: since the readers last ran, or just before they got the old value.
 */
async function askAfterEvent(
  { queue, clock, settings }: Host,
  source: Pick<Source<unknown>, 'announces'>,
  { check: { topic, variant, ref, stampedAt }, expected = unknown }: Question,
  version: string | undefined,
): Promise<void> {
  if (version === undefined || [version, unknown, unread].includes(expected)) return;
  if (!source.announces?.(ref, expected, version)) return;
  const graceSeconds = Math.min(2 * settings.recheckSeconds, longestQueueDelaySeconds);
  const expectsEventSince = Math.min(stampedAt, clock.now() - graceSeconds * 1000);
  await queue.fanOut({ topic, variant, version, fromCheck: true, expectsEventSince }, graceSeconds);
}

/** Finds what a source's readers have, and drops the check if no reader wants it any more. */
async function survey(host: Host, check: Check): Promise<Question[]> {
  const { checker, namespace, verified } = check;
  if (verified !== undefined)
    return [{ check, ways: [{ checker, namespace }], expected: verified }];
  const readers = (await host.dependencies.all(check.topic)).flatMap((each) => {
    const { variant, check: wanted, key, version } = each;
    const isInRound = wanted?.store === check.store && wanted.everySeconds === check.everySeconds;
    return isInRound && variant === check.variant
      ? { version, way: { checker: wanted.checker, namespace: key.object.namespace } }
      : [];
  });
  if (readers.length === 0) return host.checks.deleteIfSame(check).then(() => []);
  const ways = [...new Map(readers.map(({ way }) => [wayId(way), way])).values()];
  const [version, ...others] = new Set(readers.map((each) => each.version));
  return [{ check, ways, expected: others.length === 0 ? version : undefined }];
}
