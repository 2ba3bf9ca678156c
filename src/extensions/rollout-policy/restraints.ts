import { missing } from '../../shared/messages/key.ts';
import type { Scope } from '../../shared/runtime/cell.ts';
import { timestamp } from '../../shared/kit/conditions.ts';
import { keyId, type ReconcileKey } from '../../shared/runtime/dependencies/records.ts';
import { isHeldBy, isInForce, signature, type Hold, type Push } from './overrides.ts';
import type { Stage } from '../../shared/runtime/state/records.ts';
import { sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import { withLedger, withState } from '../../shared/runtime/failure.ts';
import { dueAt, keptFor, sighted } from './stage.ts';

export interface Sighting {
  location: string;
  /** As the reader spelt it. */
  key: string;
  track: string;
  latest: string;
  /** What the reader's target holds, if anything. */
  had: string | undefined;
  /** The version that was current at a time, if the store can tell. */
  versionAt(time: number): Promise<string | undefined>;
}

export interface Ruling {
  /** The revision that the reader may have. Absent: none. */
  allowed: string | undefined;
  restraint?: { reason: 'Held'; by: string } | { reason: 'Delayed'; until?: string };
  /** When a cluster with a delay first saw the latest. */
  seenAt?: number;
  isPushed?: boolean;
}

/** Enough to find another reader behind the variants of this one. */
const edgesSampled = 10;
/** By then a resync has given a new ledger all of its edges. */
const rebuildMs = 3_600_000;

/** Holds and the propagation delay, for one pass. Neither ever moves a target to another version. */
export class Restraints {
  readonly #scope: Scope;
  readonly #reader: ReconcileKey;
  #liftsAt = Infinity;

  constructor(scope: Scope, reader: ReconcileKey) {
    this.#scope = scope;
    this.#reader = reader;
  }

  /** Until the reader is to look again, if anything was kept from it. */
  get seconds(): number | undefined {
    return this.#liftsAt === Infinity
      ? undefined
      : (this.#liftsAt - this.#scope.clock.now()) / 1000;
  }

  async rule(given: Sighting, isRemade: boolean): Promise<Ruling> {
    const sighting = isRemade ? { ...given, had: undefined } : given;
    const { location, key, latest, had } = sighting;
    const { orders, propagationDelay = 0 } = this.#scope.cluster;
    const hold = orders?.holds.find((each) => isHeldBy(each, location, key));
    if (hold) return this.#held(hold, given);
    const isPushed = this.#pushes(location).some(({ revision }) => revision === latest);
    if (propagationDelay === 0) return { allowed: latest, isPushed };

    const now = this.#scope.clock.now();
    const goes = (stage: Stage): boolean =>
      isPushed || dueAt(stage, propagationDelay * 1000) <= now;
    const stage = await this.#record(sighting, (each) =>
      goes(each) || keptFor(each, undefined) === latest ? { ...each, kept: latest } : each,
    );
    const allowed = goes(stage) ? latest : keptFor(stage, had);
    if (allowed === latest) return { allowed, seenAt: stage.seenAt, isPushed };
    const due = dueAt(stage, propagationDelay * 1000);
    this.#lookAgain(due);
    return { allowed, restraint: { reason: 'Delayed', until: timestamp(due) } };
  }

  async #held(hold: Hold, sighting: Sighting): Promise<Ruling> {
    const { cluster, clock, settings } = this.#scope;
    const { location, track } = sighting;
    const kept = hold.kept.find(
      (each) => each.location === location && (each.track ?? '') === track,
    );
    const had = sighting.had ?? kept?.revision;
    // The delay runs during a hold too, but the time that is spent held must not shorten a later version's.
    if (cluster.propagationDelay && had)
      await this.#record({ ...sighting, had }, (stage) => ({
        ...stage,
        behindSince: stage.seenAt,
      }));
    // Whoever lifts the hold wakes its readers, but may be cut off before that.
    this.#lookAgain(clock.now() + settings.orderRecheckSeconds * 1000);
    return { allowed: had, restraint: { reason: 'Held', by: signature(hold) } };
  }

  #pushes(location: string): Push[] {
    const { cluster, clock } = this.#scope;
    const { orders, propagationDelay = 0 } = cluster;
    return (orders?.pushes ?? []).filter(
      (each) => each.location === location && isInForce(each, propagationDelay, clock.now()),
    );
  }

  #record(sighting: Sighting, settled: (stage: Stage) => Stage): Promise<Stage> {
    const { state, clock } = this.#scope;
    const { location, track, latest, had } = sighting;
    return withState('note a version', () =>
      state.changeStage(sourceTopic(location), track, async (stored) => {
        const isFirst =
          had === undefined && (!stored || (await this.#isForsaken(stored, sighting)));
        const sight = {
          latest,
          had: isFirst ? await this.#firstVersion(sighting) : had,
          now: clock.now(),
        };
        return settled(sighted(isFirst ? undefined : stored, sight));
      }),
    );
  }

  /** What the cluster would have by now, had it followed the source all along. */
  async #firstVersion(sighting: Sighting): Promise<string | undefined> {
    const { cluster, clock } = this.#scope;
    const { location, track, latest } = sighting;
    if (latest === missing) return undefined;
    const pushed = this.#pushes(location).findLast((each) => (each.track ?? '') === track);
    return (
      pushed?.revision ?? sighting.versionAt(clock.now() - (cluster.propagationDelay ?? 0) * 1000)
    );
  }

  /** A cluster has a version only while something follows the source. A ledger that is new cannot tell. */
  async #isForsaken(stage: Stage, { location, latest }: Sighting): Promise<boolean> {
    if (stage.latest === latest) return false;
    const { ledger, clock } = this.#scope;
    return withLedger('look for other readers', async () => {
      const { items } = await ledger.edges(sourceTopic(location), { limit: edgesSampled });
      if (items.some(({ reader }) => keyId(reader) !== keyId(this.#reader))) return false;
      const builtAt = (await ledger.builtAt()) ?? Infinity;
      return builtAt < Math.max(stage.seenAt, clock.now() - rebuildMs);
    });
  }

  #lookAgain(time: number): void {
    this.#liftsAt = Math.min(this.#liftsAt, time);
  }
}
