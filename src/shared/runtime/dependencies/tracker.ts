import { TerminalError } from '../../kit/errors.ts';
import type { DependencyIndex } from '../ports.ts';
import { viaHost } from '../result.ts';
import {
  dependencyId,
  unknown,
  unread,
  type Dependency,
  type ReconcileKey,
  type SeenDependency,
} from './records.ts';

type Store = Pick<DependencyIndex, 'put'>;
type Sight = Omit<SeenDependency, keyof Dependency>;

/** A key's dependencies are stored together, and a host need take no more than 400 KB. */
const maxDependencyBytes = 350_000;

/**
 * The dependencies of one reconcile. Each is in the index before its read, so any later change wakes the
 * key. That wake-up is handled only after this reconcile has been recorded.
 */
export class DependencyTracker {
  readonly #index: Store;
  readonly #key: ReconcileKey;
  readonly #previous: Map<string, Dependency>;
  readonly #current = new Map<string, SeenDependency>();
  readonly #stored: Map<string, Promise<void>>;
  readonly #passing = new Map<string, Dependency>();
  #bytes = 0;

  /** `stored` are those of `previous` that are known to be in the index. */
  constructor(
    index: Store,
    key: ReconcileKey,
    previous: readonly Dependency[],
    stored: readonly SeenDependency[],
  ) {
    this.#index = index;
    this.#key = key;
    this.#previous = new Map(previous.map((dependency) => [dependencyId(dependency), dependency]));
    // One that was never read may be one whose announcement failed, as a worker's to its cell can.
    const announced = stored.filter(({ version }) => version !== unread);
    this.#stored = new Map(announced.map((each) => [dependencyId(each), Promise.resolve()]));
  }

  /** A reconcile mostly reads what the last one did, so those are all announced in one call. */
  announcePrevious(): Promise<void> {
    return this.#store([...this.#previous.values()]);
  }

  isAnnounced(dependency: Dependency): boolean {
    return this.#stored.has(dependencyId(dependency));
  }

  /** Must be awaited before the read. */
  async announce(dependencies: readonly Dependency[]): Promise<void> {
    for (const dependency of dependencies) this.#add(dependency);
    await viaHost('record a read in the ledger', this.#store(dependencies));
  }

  /** Two different sights of one thing leave it unknown which the controller acted on. */
  saw(dependency: Dependency, sight: Sight): void {
    const seen = this.#current.get(dependencyId(dependency));
    if (seen?.version === unread) Object.assign(seen, sight);
    else if (seen && seen.version !== sight.version) this.lostSightOf(dependency);
  }

  /** Any event will now be news. */
  lostSightOf(dependency: Dependency): void {
    const seen = this.#current.get(dependencyId(dependency));
    if (seen) Object.assign(seen, { version: unknown, isManaged: undefined });
  }

  /** Returns whether the write was conditional on the version that we saw, and so is no news. */
  wrote(dependency: Dependency, base: string | undefined, result: Sight): boolean {
    const seen = this.#current.get(dependencyId(dependency));
    if (!seen) return false;
    const isGuarded = seen.version === base;
    Object.assign(seen, isGuarded ? result : { isManaged: undefined });
    return isGuarded;
  }

  dropOnSuccess(dependency: Dependency): void {
    this.#passing.set(dependencyId(dependency), dependency);
  }

  /** All that the reconcile has read or tried to. */
  get current(): SeenDependency[] {
    return [...this.#current.values()];
  }

  /** A reconcile that was cut short may not have got as far as all that it needs, so it drops none. */
  end(isCutShort: boolean): { kept: SeenDependency[]; dropped: Dependency[] } {
    for (const [id, dependency] of isCutShort ? [] : this.#passing) {
      this.#current.delete(id);
      this.#previous.set(id, dependency);
    }
    const left = [...this.#previous].filter(([id]) => !this.#current.has(id)).map(([, old]) => old);
    const unreached = new Set(isCutShort ? left.filter((each) => this.#fits(each)) : []);
    const all = [...this.current, ...Array.from(unreached, (old) => at(old, unread))];
    return {
      kept: all.map((each) => (each.version === unread ? { ...each, check: undefined } : each)),
      dropped: left.filter((dependency) => !unreached.has(dependency)),
    };
  }

  #add(dependency: Dependency): void {
    if (this.#current.has(dependencyId(dependency))) return;
    if (!this.#fits(dependency)) {
      const limit = `${maxDependencyBytes / 1000} KB`;
      throw new TerminalError(
        'TooManyReads',
        `The names of everything that this object reads may take ${limit}. Split the object in two.`,
      );
    }
    this.#current.set(dependencyId(dependency), at(dependency, unread));
  }

  #fits({ topic, variant, check }: Dependency): boolean {
    this.#bytes += Buffer.byteLength(JSON.stringify({ topic, variant, check }));
    return this.#bytes <= maxDependencyBytes;
  }

  async #store(dependencies: readonly Dependency[]): Promise<void> {
    const fresh = dependencies.filter((dependency) => !this.isAnnounced(dependency));
    const write = this.#index.put(fresh.map((each) => ({ ...at(each, unknown), key: this.#key })));
    for (const dependency of fresh) this.#stored.set(dependencyId(dependency), write);
    await Promise.all(dependencies.flatMap((each) => this.#stored.get(dependencyId(each)) ?? []));
  }
}

function at({ topic, variant, check }: Dependency, version: string): SeenDependency {
  return { topic, variant, check, version };
}
