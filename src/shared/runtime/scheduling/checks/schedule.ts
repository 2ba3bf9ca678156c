// A round is no object, but it has a key like one, so that timers and the work queue can name it.
import type { Key } from '../../../messages/key.ts';
import { fractionOf } from '../../../util/digest.ts';
import type { Dependency, ReconcileKey, Round, Timer } from '../../dependencies/records.ts';
import type { Host } from '../../ports.ts';
import type { TimerRequest } from '../timers.ts';

const roundKind = { group: 'checks.outrigger.dev', kind: 'Round' };

/** Shared rounds begin within this time of each other, so that most find their answers waiting. */
const longestSpreadSeconds = 180;

export function roundKey({ store, everySeconds }: Round): ReconcileKey {
  return {
    controller: 'version-checks',
    object: { ...roundKind, name: `${everySeconds}-${store}` },
  };
}

export function roundNamedBy({ group, kind, name }: Key): Round | undefined {
  const [, seconds, store] = /^([1-9]\d{0,8})-(\w+)$/.exec(name) ?? [];
  const isRound = group === roundKind.group && kind === roundKind.kind && store !== undefined;
  return isRound ? { store, everySeconds: Number(seconds) } : undefined;
}

/** Each once. */
export function roundsOf(dependencies: readonly Dependency[]): Map<string, Round> {
  const rounds = dependencies.flatMap(({ check }) =>
    check?.store === undefined ? [] : { store: check.store, everySeconds: check.everySeconds },
  );
  return new Map(rounds.map((round) => [roundKey(round).object.name, round]));
}

export function roundTimer(
  round: Round,
  seconds: number,
  progress: Omit<NonNullable<Timer['round']>, 'everySeconds'>,
): TimerRequest {
  const { everySeconds } = round;
  return { key: roundKey(round), name: 'check', seconds, round: { ...progress, everySeconds } };
}

export const isShared = ({ settings }: Host, { everySeconds }: Round): boolean =>
  everySeconds >= settings.shortestSharedCheckSeconds;

/** The seconds since the epoch, by which the cell's intervals begin at the multiples of their length. */
export function cellSeconds({ clock, checkPhase }: Host, { everySeconds }: Round): number {
  return clock.now() / 1000 - checkPhase * everySeconds;
}

/** A shared round is due early in each of the cell's intervals, at a time of the cluster's own. */
export function secondsUntilDue(host: Host, round: Round): number {
  const { everySeconds } = round;
  if (!isShared(host, round)) return everySeconds;
  const offset = fractionOf(host.cluster.name) * Math.min(everySeconds / 20, longestSpreadSeconds);
  return everySeconds - ((cellSeconds(host, round) - offset) % everySeconds);
}
