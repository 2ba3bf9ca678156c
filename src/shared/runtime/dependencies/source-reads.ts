import { digest } from '../../util/digest.ts';
import { keyOf, missing } from '../../messages/key.ts';
import type { CheckRequest, ReadOptions, Supply } from '../../kit/context.ts';
import type { Dependency } from './records.ts';
import { longestDelaySeconds } from '../reconcile/outcome.ts';
import type { DependencyTracker } from './tracker.ts';
import { supply, type SupplyParts } from '../../../extensions/rollout-policy/supply.ts';
import type { Settings } from '../settings.ts';
import type { Freshness, Source, SourceRef } from '../../kit/source.ts';
import { sourceTopic } from './topics.ts';

export interface SourceReadParts extends Omit<SupplyParts, 'digestKey'> {
  scope: { cluster: { digestKey: string }; settings: Settings };
  signal: AbortSignal;
  reads: DependencyTracker;
  /** To be asked once the dependency's edge is stored. */
  freshness(dependency: Dependency): Freshness;
}

/** The edge gets the latest version, even if that is withheld, so that no check wakes the reader for it again. */
export async function readSource<V>(
  parts: SourceReadParts,
  source: Source<V>,
  ref: SourceRef,
  { check, once, had, isRemade = false, stays = false }: ReadOptions,
): Promise<Supply<V>> {
  const { scope, reads, signal } = parts;
  signal.throwIfAborted();
  const location = source.locate(ref);
  const dependency = {
    topic: sourceTopic(location),
    variant: digest(ref.key, ref.version, ref.view),
    check: check && checkOf(ref, check, scope.settings),
  };
  await reads.announce([dependency]);
  if (once) reads.dropOnSuccess(dependency);
  const freshness = parts.freshness(dependency);
  const reading = await source.read(ref, signal, freshness);
  reads.saw(dependency, reading?.version ?? missing);

  const { history } = source;
  if (!history) return { value: reading?.value };
  const recall = (revision: string): ReturnType<typeof history.recall> =>
    history.recall(ref, revision, signal, freshness);
  return supply(
    { location, ref, history, reading, had, isRemade, stays, signal, recall },
    { ...parts, ...scope.cluster },
  );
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
