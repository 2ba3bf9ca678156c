// What should be once all has happened that the holds and the cap allow.
import { ExternalSecret, SyncStatus } from '../../../src/controllers/external/kinds/sync.ts';
import { fieldOf, objectText, type Live } from '../../../src/shared/kube/objects.ts';
import { home } from '../app.ts';
import { discrepancies } from '../checks/expectations.ts';
import { readyOf } from '../checks/observations.ts';
import type { World } from '../world.ts';
import type { Operator } from './operator.ts';
import { base64Of } from './watch.ts';

const reasons = ['Held', 'VersionUnavailable', 'DeletionCapped', 'Deleted'];

export function checkStandstill(world: World, { heldSince }: Operator): void {
  const reasonOf = (live: Live): string => String(readyOf(live)?.reason);
  const isHeld = (live: Live): boolean =>
    live.kind === 'ExternalSecret' &&
    (ExternalSecret.parse(live).spec.data ?? []).some(({ secretKey }) => heldSince.has(secretKey));
  const isExcused = (live: Live): boolean => isHeld(live) || reasonOf(live) === 'DeletionCapped';
  for (const fault of discrepancies(world, isExcused)) world.violate('Converges', fault);

  // A held key that is missing, and that it lacks, is not among its sources.
  const isSettled = (parent: Live): boolean =>
    (ExternalSecret.parse(parent).spec.data ?? []).every(
      ({ secretKey }) =>
        !heldSince.has(secretKey) || !world.secrets.changesOf(secretKey).at(-1)?.stored,
    ) && discrepancies(world, (each) => each !== parent).length === 0;
  for (const parent of world.objects.all().filter(isHeld)) {
    if (reasonOf(parent) === 'Held' && !hasWhatItSays(world, parent))
      world.violate('Honest status', `${objectText(parent)} has not the versions that it names`);
    if (!reasons.includes(reasonOf(parent)) && !isSettled(parent))
      world.violate('Honest status', `${objectText(parent)} does not say that it is held`);
  }
}

function hasWhatItSays({ objects, secrets }: World, { metadata, status }: Live): boolean {
  const target = objects.get({ kind: 'Secret', namespace: home, name: metadata.name });
  return (SyncStatus.parse(status).sources ?? []).every(({ key, revision }) => {
    if (!revision) return true;
    const changes = secrets.changesOf(key);
    const index = changes.findIndex(({ stored }) => stored?.version === revision);
    // A write that was cut off just before a hold can be undone only if the old version can be read.
    const possible = changes.slice(index, secrets.readOld(key, revision) ? index + 1 : undefined);
    return possible.some((change) => base64Of(change) === fieldOf(fieldOf(target, 'data'), key));
  });
}
