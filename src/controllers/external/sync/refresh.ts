import { digest } from '../../../shared/util/digest.ts';
import { durationSeconds } from '../../../shared/util/duration.ts';
import type { SyncObject, SyncSpec } from '../kinds/sync.ts';
import { isForceSync, picked, type Texts } from '../target/metadata.ts';

export const shortestSeconds = 10;
/** An object that does not follow its sources needs checks until it has synced: one may be to come. */
const checkUntilSyncedSeconds = 3600;

const isPeriodic = ({ refreshPolicy, refreshInterval }: SyncSpec): boolean =>
  refreshPolicy === 'Periodic' && durationSeconds(refreshInterval) > 0;

/** What our CRD and ESO's fill in. Nobody has asked for it, so it renews no generated value. */
const defaultInterval = '1h0m0s';

/** Whether a person has asked for new generated values in each interval. */
export const renewsByInterval = (spec: SyncSpec): boolean =>
  isPeriodic(spec) && spec.refreshInterval !== defaultInterval && !spec.target.immutable;

const forceSyncDigest = (annotations: Texts): string => digest(annotations).slice(0, 8);

/** The part of a `version` that stands for the object's `force-sync` annotations. */
export const forceSyncIn = (version: string): string => version.split('-')[1] ?? '';

/** To set or remove one of these asks for no sync. */
const isBookkeeping = (key: string): boolean =>
  /(^|\.)outrigger\.dev\/|^kubectl\.kubernetes\.io\/last-applied-configuration$/.test(key);

/** What an object's refresh policy, interval and windows say at one moment. */
export class Refresh {
  /** Changes with the object's spec, labels and annotations. */
  readonly version: string;
  readonly time: string;
  readonly isPeriodic: boolean;
  /** An edit of the object has the target made again. */
  readonly followsEdits: boolean;
  /** A digest of each of its `force-sync` annotations. */
  readonly forceSyncs: string[];
  readonly checkSeconds: number;
  /** Zero while the windows allow a refresh. */
  readonly secondsClosed: number;
  readonly #policy: SyncSpec['refreshPolicy'];
  readonly #now: number;
  readonly #request: string;
  readonly #renews: boolean;

  static async of(object: SyncObject, now: number): Promise<Refresh> {
    const { syncWindows } = object.spec;
    if (!syncWindows || !isPeriodic(object.spec)) return new Refresh(object, now, 0);
    const { secondsClosed } = await import('./windows.ts');
    return new Refresh(object, now, secondsClosed(syncWindows, now));
  }

  private constructor({ spec, metadata }: SyncObject, now: number, secondsClosed: number) {
    const { generation, labels, annotations } = metadata;
    const interval = durationSeconds(spec.refreshInterval);
    const forced = picked(annotations, isForceSync);
    this.forceSyncs = Object.entries(forced).map(([key, text]) => forceSyncDigest({ [key]: text }));
    this.#request = `${generation ?? 0}-${forceSyncDigest(forced)}`;
    const telling = picked(annotations, (key) => !isBookkeeping(key));
    const marks = digest(labels, Object.keys(telling).length > 0 ? telling : undefined);
    this.version = `${this.#request}-${marks.slice(0, 16)}`;
    this.time = new Date(now).toISOString();
    this.isPeriodic = isPeriodic(spec);
    this.followsEdits = this.isPeriodic || spec.refreshPolicy === 'OnChange';
    this.#renews = renewsByInterval(spec);
    this.checkSeconds = interval || checkUntilSyncedSeconds;
    this.secondsClosed = secondsClosed;
    this.#policy = spec.refreshPolicy;
    this.#now = now;
  }

  /** Why the target does not follow its sources at present, if it does not. */
  get whyPaused(): string | undefined {
    if (this.#policy !== 'Periodic') return `refreshPolicy is ${this.#policy}`;
    if (!this.isPeriodic) return 'refreshInterval is 0. Neither does an edit to the spec';
    return this.secondsClosed > 0 ? 'the sync windows are closed' : undefined;
  }

  /** Whether what was made for a version of the object stays as it is, whatever its sources do. */
  keeps(version: string): boolean {
    return this.whyPaused !== undefined && (version === this.version || !this.followsEdits);
  }

  /** Whether the spec or a `force-sync` annotation has changed. Tools change the rest in passing. */
  isRequestedSince(version = ''): boolean {
    return !version.startsWith(this.#request);
  }

  /** Whether a `force-sync` annotation has a value that is not among those seen. */
  isForcedSince(seen: readonly string[]): boolean {
    return (
      !seen.includes(forceSyncIn(this.version)) &&
      this.forceSyncs.some((each) => !seen.includes(each))
    );
  }

  /** Whether an interval has passed since a time, and the windows are open. */
  isDue(since: string): boolean {
    return (this.secondsUntilDue(since) ?? Infinity) <= 0;
  }

  isRenewalDue(madeAt: string): boolean {
    return this.#renews && this.isDue(madeAt);
  }

  secondsUntilDue(since: string | undefined): number | undefined {
    if (since === undefined || !this.isPeriodic || this.secondsClosed === Infinity)
      return undefined;
    const age = (this.#now - (Date.parse(since) || 0)) / 1000;
    return Math.max(Math.max(this.checkSeconds, shortestSeconds) - age, this.secondsClosed);
  }

  secondsUntilRenewal(madeAt: string | undefined): number | undefined {
    return this.#renews ? this.secondsUntilDue(madeAt) : undefined;
  }
}
