// What generated values add to the outcome of a reconcile.
import type { Secret } from '../../../shared/kinds.ts';
import type { SyncInputs } from '../sync/inputs.ts';
import { makeIfPossible } from '../sync/make.ts';
import { dataOf } from '../target/kinds.ts';
import { batchIn, companionOf, liveCompanion } from './companion.ts';
import { expectsCompanion } from './mark.ts';
import { withForceSyncsSeen } from './renewal.ts';

/** A shorter value could be in somebody else's Secret by chance. */
const shortestProof = 8;

/** The companion of a target that stays as it is. One that was lost is made from the target. */
export async function keptCompanion(inputs: SyncInputs): Promise<Secret | undefined> {
  const { object, ctx, target, refresh } = inputs;
  if (!expectsCompanion(object)) return undefined;
  const batch = batchIn(await liveCompanion(object, ctx));
  if (!batch) return (await makeIfPossible(inputs, await target.own()))?.companion;
  // A request that the policy passes over must not come true when the policy changes.
  return companionOf(object, refresh.followsEdits ? batch : withForceSyncsSeen(batch, refresh));
}

/**
 * The restored Secrets that do not name their owner. A companion shows by its name whose it is, and a
 * target by holding one of that companion's values.
 */
export async function restoredSecrets({
  object,
  ctx,
  target,
}: SyncInputs): Promise<{ uid: string }[]> {
  if (object.status?.syncedResourceVersion) return [];
  const companion = await liveCompanion(object, ctx);
  const telling = (batchIn(companion)?.values ?? []).filter(
    ({ bytes }) => bytes.length >= shortestProof,
  );
  const live = telling.length > 0 ? await target.live() : undefined;
  const holds = (field: Uint8Array): boolean =>
    telling.some(({ bytes }) => Buffer.from(field).includes(Buffer.from(bytes)));
  const holder = live && dataOf(live).values().some(holds) ? live : undefined;
  return [companion, holder].flatMap((each) =>
    each && !target.isMadeForObject(each) ? { uid: each.metadata.uid } : [],
  );
}
