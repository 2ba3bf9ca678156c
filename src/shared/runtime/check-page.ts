import pLimit from 'p-limit';
import type { Scope } from './cell.ts';
import type { OpenSource } from './controller.ts';
import { TerminalError } from './failure.ts';
import { dependencyId, readerId, type Check, type Edge } from './ledger/records.ts';
import { sourceTopic } from './topics.ts';

/** The checks of one source, one for each namespace that reads it. */
interface Watched {
  checks: Check[];
  /** The version that all its readers have, if they agree. */
  expected: string | undefined;
}

/**
 * Asks for the version of each source that still has readers, and wakes the readers of those that
 * moved. With no way to open the source, it only clears out. Returns how many versions were told.
 */
export async function checkPage(
  scope: Scope,
  page: readonly Check[],
  open: OpenSource | undefined,
  signal: AbortSignal,
): Promise<number> {
  const limit = pLimit(10);
  const bySource = Map.groupBy(page, dependencyId).values();
  const watched = await limit.map(bySource, (checks) => survey(scope, checks));
  if (!open) return 0;

  // One namespace's session speaks for all that read the source.
  const questions = watched.flatMap((source) => {
    const asker = source.checks.find((check) => canAsk(open, check));
    return asker ? { ...source, asker } : [];
  });
  const byNamespace = Map.groupBy(questions, ({ asker }) => asker.namespace);
  const told = await pLimit(5).map(byNamespace, async ([namespace, asked]) => {
    const queries = asked.map(({ asker, expected }) => ({ ref: asker.ref, expected }));
    const versions = await open(namespace).versions(queries, signal);
    await limit.map(asked, async ({ asker: { topic, variant }, checks, expected }, index) => {
      const version = versions[index];
      if (version === undefined || version !== expected) {
        await scope.post.fanOut({ topic, variant, version });
        return;
      }
      const unverified = checks.filter(({ verified }) => verified !== version);
      await Promise.all(unverified.map((check) => scope.ledger.verifyCheck(check, version)));
    });
    return versions.filter((version) => version !== undefined).length;
  });
  return told.reduce((sum, count) => sum + count, 0);
}

/** Finds what a source's readers have, and drops the checks that no reader wants any more. */
async function survey({ ledger }: Scope, checks: Check[]): Promise<Watched> {
  const [first] = checks;
  const verified = theOnly(checks.map((check) => check.verified));
  if (!first || verified !== undefined) return { checks, expected: verified };

  const edges = (await ledger.allEdges(first.topic)).filter((edge) => asksFor(edge, first));
  const namespaces = new Set(edges.map(({ reader }) => reader.object.namespace));
  const unwanted = checks.filter(({ namespace }) => !namespaces.has(namespace));
  await Promise.all(unwanted.map((check) => ledger.deleteCheck(check)));
  return {
    checks: checks.filter(({ namespace }) => namespaces.has(namespace)),
    expected: theOnly(edges.map(({ version }) => version)),
  };
}

function asksFor({ variant, check: wanted }: Edge, check: Check): boolean {
  return (
    variant === check.variant &&
    wanted?.everySeconds === check.everySeconds &&
    readerId(wanted.checker) === readerId(check.checker)
  );
}

/** False if the grant is gone or the backend now points elsewhere. Either wakes the readers. */
function canAsk(open: OpenSource, { namespace, ref, topic }: Check): boolean {
  try {
    return sourceTopic(open(namespace).locate(ref)) === topic;
  } catch (error) {
    if (error instanceof TerminalError) return false;
    throw error;
  }
}

function theOnly<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
