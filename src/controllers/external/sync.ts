import { rolloutPolicyOf } from '../../extensions/rollout-policy/api.ts';
import { TerminalError, type Live } from '../../shared/index.ts';
import { Handover } from './adoption/handover.ts';
import { isSameData } from './data/keys.ts';
import { companionMissing } from './generators/generate.ts';
import {
  awaitingValues,
  keptCompanion,
  restoredSecrets,
  withOutdated,
} from './generators/outcomes.ts';
import { Holdings, lasting, unavailable } from './holdings.ts';
import type { SyncObject, SyncStatus } from './kinds/sync.ts';
import { makeIfPossible, makeSelected } from './make-selected.ts';
import type { Made, Means, SyncParts } from './make.ts';
import { readinessOf } from './readiness.ts';
import type { Refresh } from './refresh.ts';
import type { Content, Target } from './target/kinds.ts';
import { noWrites, Placement, type SyncOutcome } from './target/placement.ts';

/** ESO's objects are not watched, so a handover that waits for one looks again. */
const handoverSeconds = 60;

/** One pass over an ExternalSecret or an ExternalConfigMap: keeps its target as it is, or makes it. */
export class Sync {
  readonly #object: Live<SyncObject>;
  readonly #means: Means;
  readonly #refresh: Refresh;
  readonly #place: Placement;
  readonly #binding: SyncStatus['binding'];
  /** What the last sync said, if it was of this target. */
  readonly #last: SyncStatus;

  constructor(
    object: Live<SyncObject>,
    refresh: Refresh,
    target: Target,
    means: Omit<Means, 'holdings' | 'place'>,
  ) {
    this.#object = object;
    this.#refresh = refresh;
    this.#place = new Placement(object, target, means.ctx);
    this.#binding = this.#place.policy === 'None' ? undefined : { name: this.#place.name };
    const status: SyncStatus = object.status ?? {};
    this.#last = status.binding?.name === this.#binding?.name ? lasting(status) : {};
    const keeps = refresh.isPeriodic || refresh.holds(status.syncedResourceVersion ?? '');
    const holdings = new Holdings(status.sources ?? [], keeps, refresh.time);
    this.#means = { ...means, place: this.#place, holdings };
  }

  get #parts(): SyncParts {
    return { object: this.#object, refresh: this.#refresh, means: this.#means };
  }

  async run(): Promise<SyncOutcome> {
    await this.#place.check();
    try {
      const held = (await this.#adopted()) ?? (await this.#frozen()) ?? (await this.#held());
      if (held) return held;
      const made = await makeSelected(this.#object, this.#refresh, this.#means);
      return await this.#settled(made);
    } catch (error) {
      if (!(error instanceof TerminalError)) throw error;
      if (error.reason === unavailable) return this.#stayed(error);
      if (error.reason === companionMissing) return awaitingValues(this.#parts, this.#last, error);
      throw error;
    }
  }

  /** A target that is as it should be, but for a version that is withheld, has no fault. */
  async #stayed({ reason, message }: TerminalError): Promise<SyncOutcome> {
    const sources = this.#means.holdings.annotated(this.#last.sources);
    const intact = await this.#intact();
    const isSame = intact && !this.#refresh.isRequestedSince(this.#last.syncedResourceVersion);
    if (isSame) return this.#kept(intact, sources);
    return { ...noWrites, status: { ...this.#last, sources }, stalled: { reason, message } };
  }

  async #capped({ isEmptied, content }: Made): Promise<SyncOutcome | undefined> {
    if (!isEmptied || !this.#binding || !(await this.#hasToLose(content))) return undefined;
    const refusal = await rolloutPolicyOf(this.#means.ctx).admitDeletion(
      this.#object.status?.deletionTicket,
    );
    if (!refusal) return undefined;
    const { ticket: deletionTicket, after } = refusal;
    const message = `Every source is gone, and ${this.#place.title} stays. ${refusal.message}`;
    const stalled = { reason: 'DeletionCapped', message };
    return { ...noWrites, status: { ...this.#last, deletionTicket }, stalled, after };
  }

  /** A deletion takes the keys that others have edited or added too. */
  async #hasToLose(content: Content | undefined): Promise<boolean> {
    if (content) return Boolean((await this.#place.applied())?.data.size);
    const live = await this.#place.live();
    return live !== undefined && this.#place.isClaimed(live);
  }

  async #settled(made: Made): Promise<SyncOutcome> {
    return (await this.#capped(made)) ?? withOutdated(await this.#updated(made), made);
  }

  async #updated(made: Made): Promise<SyncOutcome> {
    if (made.status.inputs !== this.#last.inputs) return this.#written(made, true);
    if (this.#last.adoptedTime) return (await this.#inherited(made)) ?? this.#written(made, true);
    return this.#remade(made);
  }

  async #adopted(): Promise<SyncOutcome | undefined> {
    const handover = await Handover.due({ ...this.#parts, place: this.#place }, this.#last);
    const terms = await handover?.terms();
    if (!terms) return undefined;
    if ('pending' in terms) return { ...noWrites, ...terms, after: handoverSeconds };
    const outcome = await this.#written(terms.made, true);
    return { ...outcome, adopt: [...(terms.adopt ?? []), ...(outcome.adopt ?? [])] };
  }

  async #frozen(): Promise<SyncOutcome | undefined> {
    const applied = this.#object.spec.target.immutable ? await this.#place.applied() : undefined;
    return applied?.immutable && this.#kept(applied);
  }

  /** A hold gives way to a target that was edited or deleted, unless that is an orphan. */
  async #held(): Promise<SyncOutcome | undefined> {
    const version = this.#last.syncedResourceVersion;
    if (version === undefined || !this.#refresh.holds(version)) return undefined;
    const { secondsClosed } = this.#refresh;
    const after = secondsClosed > 0 && secondsClosed < Infinity ? secondsClosed : undefined;
    if (this.#place.policy === 'None') {
      return { ...noWrites, status: this.#last, ready: this.#ready(this.#last), after };
    }
    // Closed windows let a pushed version through, so the sources are still read.
    const holdings = this.#means.holdings.staying();
    if (secondsClosed > 0) {
      const means = { ...this.#means, holdings };
      const made = await makeIfPossible(this.#object, this.#refresh, means);
      if (holdings.isPushed) return made && { ...(await this.#settled(made)), after };
    }
    const intact = await this.#intact();
    const sources = this.#last.sources && holdings.annotated(this.#last.sources);
    if (intact) return { ...(await this.#kept(intact, sources)), after };
    return this.#place.policy === 'Orphan' ? { ...(await this.#drifted()), after } : undefined;
  }

  /** An adopted target's salts and times cannot be made again, so they last one interval. */
  async #inherited(made: Made): Promise<SyncOutcome | undefined> {
    const { adoptedTime } = this.#last;
    const intact = adoptedTime && !this.#refresh.isDue(adoptedTime) && (await this.#intact());
    if (!intact) return undefined;
    return this.#written(
      { ...made, content: intact, status: { ...made.status, keys: intact.data.size, adoptedTime } },
      false,
    );
  }

  /** With the same inputs as last time, a write is a repair or no change, but for three cases. */
  async #remade(made: Made): Promise<SyncOutcome> {
    const { isVolatile, isUnversioned } = made;
    const isOrphan = this.#place.policy === 'Orphan';
    if (![isVolatile, isUnversioned, isOrphan].includes(true) || !this.#binding) {
      return this.#written(made, false);
    }
    const intact = await this.#intact();
    if (!intact) return isOrphan ? this.#repairedLater(made) : this.#written(made, true);
    if (!isVolatile) return this.#written(made, !isSameData(intact.data, made.content?.data));
    if (!isUnversioned) return this.#written({ ...made, content: intact }, false);
    // Two such outputs cannot be compared, so only time can tell that a value may have changed.
    const kept = (): Promise<SyncOutcome> => this.#written({ ...made, content: intact }, false);
    return this.#writtenWhenDue(made, this.#last.refreshTime ?? '', kept);
  }

  #repairedLater(made: Made): Promise<SyncOutcome> {
    const { driftTime = this.#refresh.time } = this.#last;
    return this.#writtenWhenDue(made, driftTime, () => this.#drifted());
  }

  /** Writes once an interval has passed since some time. */
  async #writtenWhenDue(
    made: Made,
    since: string,
    meanwhile: () => Promise<SyncOutcome>,
  ): Promise<SyncOutcome> {
    if (this.#refresh.isDue(since)) return this.#written(made, true);
    return { ...(await meanwhile()), after: this.#secondsUntilDue(since, made.status) };
  }

  async #intact(): Promise<Content | undefined> {
    const applied = await this.#place.applied();
    return applied?.data.size === this.#last.keys ? applied : undefined;
  }

  async #written({ content, companion, status }: Made, isNew: boolean): Promise<SyncOutcome> {
    const { version: syncedResourceVersion, time } = this.#refresh;
    const refreshTime = isNew ? time : this.#last.refreshTime;
    const deleted = {
      reason: 'Deleted',
      message: `No source is left, so there is no ${this.#place.title}.`,
    };
    return {
      ...this.#place.writes(content && (await this.#place.completed(content)), companion),
      status: { ...status, binding: this.#binding, syncedResourceVersion, refreshTime },
      ready: content ? this.#ready(status) : deleted,
      after: this.#secondsUntilDue(status.adoptedTime, status),
      adopt: companion && (await restoredSecrets(this.#parts)),
    };
  }

  /** Until an interval has passed since a time, or the generated values are to be renewed. */
  #secondsUntilDue(since: string | undefined, { generatedTime }: SyncStatus): number | undefined {
    const refresh = this.#refresh;
    const all = [refresh.secondsUntilDue(since), refresh.secondsUntilRenewal(generatedTime)];
    const least = Math.min(...all.filter((seconds) => seconds !== undefined));
    return least === Infinity || this.#object.spec.target.immutable ? undefined : least;
  }

  async #kept(content: Content, sources = this.#last.sources): Promise<SyncOutcome> {
    const status = {
      ...this.#last,
      sources,
      binding: this.#binding,
      keys: content.data.size,
      driftTime: undefined,
    };
    return {
      ...this.#place.writes(content, await keptCompanion(this.#parts)),
      status,
      ready: this.#ready(status),
    };
  }

  async #drifted(): Promise<SyncOutcome> {
    const exists = (await this.#place.live()) !== undefined;
    const message =
      `${this.#place.title} was ${exists ? 'edited' : 'deleted'}. ` +
      'With creationPolicy Orphan, only the next refresh makes it anew.';
    const verdict = exists
      ? { ready: { reason: 'Drifted', message } }
      : { stalled: { reason: 'TargetMissing', message } };
    const { driftTime = this.#refresh.time } = this.#last;
    return { ...noWrites, status: { ...this.#last, driftTime }, ...verdict };
  }

  #ready(status: SyncStatus): SyncOutcome['ready'] {
    const target = this.#binding && this.#place.title;
    const standing = this.#object.spec.target.immutable
      ? 'it is immutable'
      : this.#refresh.standing;
    return readinessOf(status, { target, standing });
  }
}
