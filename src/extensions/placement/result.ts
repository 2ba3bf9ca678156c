import type { PlacementStatus } from '../../shared/kit/placement-status.ts';
import { clipped, type Result } from '../../shared/runtime/result.ts';

const mostNamed = 10;

/** An object is not Ready while a cluster has yet to confirm, and a removal that is pending always shows. */
export function withPlacements(own: Result, placements: readonly PlacementStatus[]): Result {
  const removing = placements.filter(({ state }) => state === 'Removing');
  const applying = placements.filter(({ state }) => state === 'Applying');
  if (removing.length + applying.length === 0) return own;
  const obstacles = placements.flatMap(({ cluster, obstacle }) =>
    obstacle ? { cluster, ...obstacle } : [],
  );
  const final = obstacles.find(({ isFinal }) => isFinal);
  const worst = final ?? obstacles[0];
  const sentences = [
    (own.state !== 'ready' || removing.length > 0) && own.message,
    waitingFor(removing, 'a removal'),
    waitingFor(applying, 'a change'),
    worst && `In ${worst.cluster}: ${worst.message}`,
  ];
  return clipped({
    ...stateOf(own, final?.reason, removing.length > 0),
    message: sentences.filter(Boolean).join(' '),
  });
}

function stateOf(
  own: Result,
  stalledBy: string | undefined,
  isRemoving: boolean,
): Omit<Result, 'message'> {
  if (own.state === 'stalled') return own;
  if (stalledBy) return { state: 'stalled', reason: stalledBy };
  return { state: 'progressing', reason: isRemoving ? 'RemovalPending' : 'Distributing' };
}

function waitingFor(placements: readonly PlacementStatus[], what: string): string | undefined {
  const names = placements.slice(0, mostNamed).map(({ cluster }) => cluster);
  const more = placements.length > mostNamed ? ` and ${placements.length - mostNamed} more` : '';
  return names.length > 0
    ? `Waiting for ${names.join(', ')}${more} to confirm ${what}.`
    : undefined;
}
