import pLimit from 'p-limit';
import type { OpenSource } from '../../kit/context.ts';
import { TerminalError } from '../../kit/errors.ts';
import type { Source } from '../../kit/source.ts';
import { untilAborted } from '../../util/waiting.ts';
import {
  dependencyId,
  keyId,
  unknown,
  unread,
  type Check,
  type RecordedDependency,
} from '../dependencies/records.ts';
import { sourceTopic } from '../dependencies/topics.ts';
import type { Host } from '../ports.ts';
import { resultOfError } from '../result.ts';
import { longestQueueDelaySeconds } from '../settings.ts';

export interface PageOptions {
  /** Without it, the page is only cleared of what has no readers. */
  open: OpenSource | undefined;
  signal: AbortSignal;
  /** Wake the readers of a source that still fails: they will read it, and report what is wrong. */
  lastAttempt: boolean;
}

export type CheckResult = 'told' | 'withheld' | 'failed';

/** The checks of one source, one for each namespace that reads it. */
interface Watched {
  checks: Check[];
  /** The version that all its readers have, if they agree. */
  expected: string | undefined;
}

interface Question extends Watched {
  /** One namespace's session speaks for all that read the source. */
  asker: Check;
}

/** Asks for each source's version, and wakes the readers of those that moved. None can fail another. */
export async function checkPage(
  host: Host,
  page: readonly Check[],
  options: PageOptions,
): Promise<CheckResult[]> {
  const { open, signal, lastAttempt } = options;
  const limit = pLimit(10);
  const bySource = Map.groupBy(page, dependencyId).values();
  const watched = await limit.map(bySource, (checks) => survey(host, checks));
  if (!open) return [];

  const openOnce = oncePerNamespace((namespace) => untilAborted(signal, () => open(namespace)));
  const questions = await limit.map(watched, async (source): Promise<Question[]> => {
    for (const asker of source.checks)
      if (await canAsk(openOnce, asker)) return [{ ...source, asker }];
    return [];
  });
  const byNamespace = Map.groupBy(questions.flat(), ({ asker }) => asker.namespace);
  const answers = await pLimit(5).map(byNamespace, async ([namespace, asked]) => {
    const queries = asked.map(({ asker, expected }) => ({ ref: asker.ref, expected }));
    const opening = openOnce(namespace);
    const versions = await opening.then(
      (source) => (signal.aborted ? [] : source.versions(queries, signal)),
      () => asked.map(() => opening.then(() => undefined)),
    );
    const results = await Promise.allSettled(
      versions.map((version) => untilAborted(signal, () => version)),
    );
    return limit.map(asked, async (question, index): Promise<CheckResult> => {
      const result = results[index];
      if (result?.status === 'fulfilled') {
        await act(host, question, result.value);
        await askAfterEvent(host, await opening, question, result.value);
        return result.value === undefined ? 'withheld' : 'told';
      }
      const { message } = resultOfError(result?.reason ?? signal.reason, true);
      host.log.warn('Version check failed', { topic: question.asker.topic, cause: message });
      if (lastAttempt) await act(host, question, undefined);
      return 'failed';
    });
  });
  return answers.flat();
}

async function act(
  host: Host,
  { asker: { topic, variant }, checks, expected }: Question,
  version: string | undefined,
): Promise<void> {
  if (version === undefined || version !== expected) {
    await host.queue.fanOut({ topic, variant, version, fromCheck: true });
    return;
  }
  const unverified = checks.filter(({ verified }) => verified !== version);
  await Promise.all(unverified.map((check) => host.checks.verify(check, version)));
}

async function askAfterEvent(
  host: Host,
  source: Pick<Source<unknown>, 'announces'>,
  { asker, checks, expected = unknown }: Question,
  version: string | undefined,
): Promise<void> {
  if (version === undefined || [version, unknown, unread].includes(expected)) return;
  if (!source.announces?.(asker.ref, expected, version)) return;
  const readersRanAt = Math.min(...checks.map(({ stampedAt = Infinity }) => stampedAt));
  // The release that wrote a check with no time took no note of events.
  if (readersRanAt < Infinity) await expectEvent(host, asker, version, readersRanAt);
}

/**
 * Has the host count a missed event, unless one comes. It may be a little behind, so the question waits.
 * It may also have come already: since the readers last ran, or just before they got the old value.
 */
async function expectEvent(
  { queue, clock, settings }: Host,
  { topic, variant }: Check,
  version: string,
  readersRanAt: number,
): Promise<void> {
  const graceSeconds = Math.min(2 * settings.recheckSeconds, longestQueueDelaySeconds);
  const expectsEventSince = Math.min(readersRanAt, clock.now() - graceSeconds * 1000);
  await queue.fanOut({ topic, variant, version, fromCheck: true, expectsEventSince }, graceSeconds);
}

/** Finds what a source's readers have, and drops the checks that no reader wants any more. */
async function survey(host: Host, checks: Check[]): Promise<Watched> {
  const [first] = checks;
  const verified = theOnly(checks.map((check) => check.verified));
  if (!first || verified !== undefined) return { checks, expected: verified };

  const readers = (await host.dependencies.all(first.topic)).filter((each) => asksFor(each, first));
  const namespaces = new Set(readers.map(({ key }) => key.object.namespace));
  const unwanted = checks.filter(({ namespace }) => !namespaces.has(namespace));
  await Promise.all(unwanted.map((check) => host.checks.deleteIfSame(check)));
  return {
    checks: checks.filter(({ namespace }) => namespaces.has(namespace)),
    expected: theOnly(readers.map(({ version }) => version)),
  };
}

function asksFor({ variant, check: wanted }: RecordedDependency, check: Check): boolean {
  return (
    variant === check.variant &&
    wanted?.everySeconds === check.everySeconds &&
    keyId(wanted.checker) === keyId(check.checker)
  );
}

function oncePerNamespace(open: OpenSource): OpenSource {
  const opened = new Map<string | undefined, ReturnType<OpenSource>>();
  return (namespace) => {
    const opening = opened.get(namespace) ?? open(namespace);
    opened.set(namespace, opening);
    return opening;
  };
}

/**
 * False if the grant or the credential is gone, or the backend now points elsewhere. Each of those
 * wakes the readers. Any other failure is left for the check to report.
 */
async function canAsk(open: OpenSource, { namespace, ref, topic }: Check): Promise<boolean> {
  try {
    return sourceTopic((await open(namespace)).locate(ref)) === topic;
  } catch (error) {
    return !(error instanceof TerminalError);
  }
}

function theOnly<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
