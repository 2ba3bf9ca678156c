import { TerminalError } from '../../kit/errors.ts';
import type { DependencyIndex } from '../ports.ts';
import { viaHost } from '../result.ts';
import {
  dependencyId,
  unknown,
  unread,
  type Dependency,
  type ReconcileKey,
  type RecordedDependency,
} from './records.ts';

type Store = Pick<DependencyIndex, 'put'>;

/** A key's dependencies are stored together, and a host need take no more than 400 KB. */
const maxDependencyBytes = 350_000;

/**
 * The dependencies of one reconcile. Each is stored as `unknown` before its read, and gets its version
 * only after the reconcile. So a change in between always finds a version that differs from its own.
 */
export class DependencyTracker {
  readonly #index: Store;
  readonly #key: ReconcileKey;
  readonly #previous: Map<string, Dependency>;
  readonly #current = new Map<string, RecordedDependency>();
  readonly #stored = new Map<string, Promise<void>>();
  readonly #passing = new Map<string, Dependency>();
  #bytes = 0;

  constructor(index: Store, key: ReconcileKey, previous: readonly Dependency[]) {
    this.#index = index;
    this.#key = key;
    this.#previous = new Map(previous.map((dependency) => [dependencyId(dependency), dependency]));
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
  saw(dependency: Dependency, version: string): void {
    const recorded = this.#current.get(dependencyId(dependency));
    if (recorded)
      recorded.version = [unread, version].includes(recorded.version) ? version : unknown;
  }

  /** Returns whether the write was conditional on the version that we saw, and so is no news. */
  wrote(dependency: Dependency, base: string, version: string): boolean {
    const recorded = this.#current.get(dependencyId(dependency));
    if (recorded?.version !== base) return false;
    recorded.version = version;
    return true;
  }

  dropOnSuccess(dependency: Dependency): void {
    this.#passing.set(dependencyId(dependency), dependency);
  }

  /** A reconcile that failed may not have got as far as all that it needs, so it drops none. */
  end(failed: boolean): { kept: RecordedDependency[]; dropped: Dependency[] } {
    for (const [id, dependency] of failed ? [] : this.#passing) {
      this.#current.delete(id);
      this.#previous.set(id, dependency);
    }
    const left = [...this.#previous].filter(([id]) => !this.#current.has(id)).map(([, old]) => old);
    const unreached = failed ? left.filter((dependency) => this.#fits(dependency)) : [];
    const all = [...this.#current.values(), ...unreached.map((old) => this.#at(old, unread))];
    return {
      kept: all.map((each) => (each.version === unread ? { ...each, check: undefined } : each)),
      dropped: left.filter((dependency) => !unreached.includes(dependency)),
    };
  }

  #add(dependency: Dependency): void {
    if (this.#current.has(dependencyId(dependency))) return;
    if (!this.#fits(dependency)) {
      const limit = `${maxDependencyBytes / 1000} KB`;
      throw new TerminalError(
        'TooManyReads',
        `The names of all that one reconcile reads may take ${limit}. Split the object in two.`,
      );
    }
    this.#current.set(dependencyId(dependency), this.#at(dependency, unread));
  }

  #fits(dependency: Dependency): boolean {
    this.#bytes += Buffer.byteLength(JSON.stringify(dependency));
    return this.#bytes <= maxDependencyBytes;
  }

  async #store(dependencies: readonly Dependency[]): Promise<void> {
    const fresh = dependencies.filter((dependency) => !this.isAnnounced(dependency));
    const write = this.#index.put(fresh.map((dependency) => this.#at(dependency, unknown)));
    for (const dependency of fresh) this.#stored.set(dependencyId(dependency), write);
    await Promise.all(dependencies.flatMap((each) => this.#stored.get(dependencyId(each)) ?? []));
  }

  #at({ topic, variant, check }: Dependency, version: string): RecordedDependency {
    return { topic, variant, check, key: this.#key, version };
  }
}
