// Which version of each source a target holds, from one reconcile to the next.
import type { Supply, SupplyOptions } from '../../../extensions/rollout-policy/api.ts';
import { TerminalError } from '../../../shared/index.ts';
import type { SourceInUse, SyncStatus } from '../kinds/sync.ts';

/** A source, however it was spelt. */
export type SourceId = Pick<SourceInUse, 'location' | 'track'>;

export const versionUnavailable = 'VersionUnavailable';

const idOf = ({ location, track = '' }: SourceId): string => JSON.stringify([location, track]);

export class SourceVersions {
  /** Only a push moves a source to another version. */
  readonly #stays: boolean;
  /** A push has moved one. */
  isPushed = false;
  readonly #last: Map<string, SourceInUse>;
  readonly #keeps: boolean;
  readonly #time: string;
  /** What this reconcile was told of the sources that are held or delayed. */
  readonly #withheld = new Map<string, SourceInUse>();

  /** Unless it `keeps` them, the target is to be made as a new one is. */
  constructor(last: readonly SourceInUse[], keeps: boolean, time: string, stays = false) {
    this.#stays = stays;
    this.#last = new Map(last.map((source) => [idOf(source), source]));
    this.#keeps = keeps;
    this.#time = time;
  }

  staying(): SourceVersions {
    return new SourceVersions([...this.#last.values()], this.#keeps, this.#time, true);
  }

  /** What to tell the runtime when a source is read. */
  optionsFor(source: SourceId): Omit<SupplyOptions, 'check' | 'once'> {
    const { revision, since, withheld } = this.#last.get(idOf(source)) ?? {};
    return {
      had: revision,
      hadSince: since,
      wasWithheld: withheld !== undefined,
      isRemade: !this.#keeps,
      stays: this.#stays,
    };
  }

  /** Whether the target is known to hold another version of any of these. */
  differFrom(sources: readonly SourceInUse[]): boolean {
    return sources.some(
      (each) => (this.#last.get(idOf(each))?.revision ?? each.revision) !== each.revision,
    );
  }

  /** Throws if the reconcile cannot go on without a version that is withheld. */
  note(
    key: string,
    source: SourceId,
    { withheld, isUnavailable, isPushed }: Supply<unknown>,
  ): void {
    if (isPushed) this.isPushed = true;
    if (withheld) this.#withheld.set(idOf(source), { key, ...source, withheld });
    if (!isUnavailable) return;
    const message = `${withheld?.message ?? ''} No earlier version can be read, so the target is not written meanwhile.`;
    throw new TerminalError(versionUnavailable, message);
  }

  /** Of a target that is made from these. */
  sourcesOf(matches: readonly (SourceInUse & { stamp: string })[]): SourceInUse[] {
    const entries = matches.map(({ stamp, key, version, foundBy, location, track, revision }) => {
      const id = idOf({ location, track });
      const last = this.#last.get(id);
      const since = (last?.revision === revision ? last?.since : undefined) ?? this.#time;
      const { withheld } = this.#withheld.get(id) ?? {};
      const source = { key, version, foundBy, location, track, revision, since, withheld };
      return [JSON.stringify([stamp, track, foundBy]), source] as const;
    });
    return [...new Map(entries).values()];
  }

  /** Of a target that stays as it is, with those that it waits for. */
  annotated(sources: readonly SourceInUse[] = []): SourceInUse[] {
    const ids = new Set(sources.map(idOf));
    const awaited = [...this.#withheld]
      .filter(([id]) => !ids.has(id))
      .sort(([a], [b]) => (a < b ? -1 : 1));
    return [
      ...sources.map((each) => ({ ...each, withheld: this.#withheld.get(idOf(each))?.withheld })),
      ...awaited.map(([, source]) => source),
    ];
  }
}

/** Less what only the reconcile that wrote it could vouch for. */
export function lasting({ sources, ...status }: SyncStatus): SyncStatus {
  const held = sources?.filter(({ withheld, revision }) => !withheld || revision !== undefined);
  return {
    ...status,
    deletionTicket: undefined,
    sources: held?.map((source) => ({ ...source, withheld: undefined })),
  };
}
