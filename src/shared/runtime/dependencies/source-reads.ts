import type { CheckRequest, ReadOptions } from '../../kit/context.ts';
import type { Freshness, Reading, Source, SourceRef } from '../../kit/source.ts';
import { keyOf, missing } from '../../messages/key.ts';
import { digest } from '../../util/digest.ts';
import { longestDelaySeconds } from '../reconcile/outcome.ts';
import type { Run } from '../reconcile/run.ts';
import { undeclared } from '../result.ts';
import type { Settings } from '../settings.ts';
import type { Dependency } from './records.ts';
import { sourceTopic } from './topics.ts';

/** Reads a source's latest version, and makes the reconcile depend on it. */
export async function readSource<V>(
  run: Run,
  source: Source<V>,
  ref: SourceRef,
  { check, once }: ReadOptions,
): Promise<{ location: string; reading: Reading<V> | undefined; freshness: Freshness }> {
  const { host, tracker, signal } = run;
  // Its run for another cluster would get round the hub's holds.
  if (run.controller.hub) throw undeclared('reads a backend, which one with `hub` may not');
  run.sawValues = true;
  signal.throwIfAborted();
  const location = source.locate(ref);
  const dependency = {
    topic: sourceTopic(location),
    variant: digest(ref.key, ref.version, ref.view),
    check: check && checkOf(ref, check, host.settings),
  };
  await tracker.announce([dependency]);
  if (once) tracker.dropOnSuccess(dependency);
  const freshness = run.freshness(dependency);
  const reading = await source.read(ref, signal, freshness);
  tracker.saw(dependency, reading?.version ?? missing);
  return { location, reading, freshness };
}

function checkOf(
  { key, version, view }: SourceRef,
  { by, everySeconds }: CheckRequest,
  { shortestCheckSeconds }: Settings,
): Dependency['check'] {
  const wholeSeconds = Math.min(Math.floor(everySeconds), longestDelaySeconds);
  return {
    checker: { controller: by.controller, object: keyOf(by.object, by.object.metadata) },
    everySeconds: Math.max(wholeSeconds, shortestCheckSeconds),
    ref: { key, version, view },
  };
}
