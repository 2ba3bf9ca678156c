import type { Ledger } from '../../../hosts/cell/tables/ledger.ts';
import { TerminalError } from '../../kit/errors.ts';
import { withLedger } from '../failure.ts';
import {
  dependencyId,
  unknown,
  unread,
  type Dependency,
  type ReconcileKey,
  type RecordedDependency,
} from './records.ts';

type EdgeStore = Pick<Ledger, 'putEdges'>;

/** A reader's dependencies share one row, which DynamoDB caps at 400 KB. */
const maxDependencyBytes = 350_000;

/**
 * The edges of one pass. An edge is stored as `unknown` before its read and gets its version only
 * after the pass, so a change in between always finds an edge that differs from it.
 */
export class DependencyTracker {
  readonly #ledger: EdgeStore;
  readonly #reader: ReconcileKey;
  readonly #previous: Map<string, Dependency>;
  readonly #current = new Map<string, RecordedDependency>();
  readonly #stored = new Map<string, Promise<void>>();
  readonly #passing = new Map<string, Dependency>();
  #bytes = 0;

  private constructor(ledger: EdgeStore, reader: ReconcileKey, previous: readonly Dependency[]) {
    this.#ledger = ledger;
    this.#reader = reader;
    this.#previous = new Map(previous.map((dependency) => [dependencyId(dependency), dependency]));
  }

  /** A pass mostly reads what the last one did, so those edges are all made ready in one call. */
  static async begin(
    ledger: EdgeStore,
    reader: ReconcileKey,
    previous: Dependency[],
  ): Promise<DependencyTracker> {
    const reads = new DependencyTracker(ledger, reader, previous);
    await reads.#store([...reads.#previous.values()]);
    return reads;
  }

  isAnnounced(dependency: Dependency): boolean {
    return this.#stored.has(dependencyId(dependency));
  }

  /** Must be awaited before the read. */
  async announce(dependencies: readonly Dependency[]): Promise<void> {
    for (const dependency of dependencies) this.#add(dependency);
    await withLedger('record a read', () => this.#store(dependencies));
  }

  /** Two different sights of one thing leave it unknown which the controller acted on. */
  saw(dependency: Dependency, version: string): void {
    const edge = this.#current.get(dependencyId(dependency));
    if (edge) edge.version = [unread, version].includes(edge.version) ? version : unknown;
  }

  /** Returns whether the write was conditional on the version that we saw, and so is no news. */
  wrote(dependency: Dependency, base: string, version: string): boolean {
    const edge = this.#current.get(dependencyId(dependency));
    if (edge?.version !== base) return false;
    edge.version = version;
    return true;
  }

  dropOnSuccess(dependency: Dependency): void {
    this.#passing.set(dependencyId(dependency), dependency);
  }

  /** A pass that failed may not have got as far as all that it needs, so it drops no edge. */
  end(failed: boolean): { edges: RecordedDependency[]; dropped: Dependency[] } {
    for (const [id, dependency] of failed ? [] : this.#passing) {
      this.#current.delete(id);
      this.#previous.set(id, dependency);
    }
    const left = [...this.#previous].filter(([id]) => !this.#current.has(id)).map(([, old]) => old);
    const kept = failed ? left.filter((dependency) => this.#fits(dependency)) : [];
    const edges = [...this.#current.values(), ...kept.map((old) => this.#edge(old, unread))];
    return {
      edges: edges.map((edge) => (edge.version === unread ? { ...edge, check: undefined } : edge)),
      dropped: left.filter((dependency) => !kept.includes(dependency)),
    };
  }

  #add(dependency: Dependency): void {
    if (this.#current.has(dependencyId(dependency))) return;
    if (!this.#fits(dependency)) {
      const limit = `${maxDependencyBytes / 1000} KB`;
      throw new TerminalError(
        'TooManyReads',
        `The names of all that one pass reads may take ${limit}. Split the object in two.`,
      );
    }
    this.#current.set(dependencyId(dependency), this.#edge(dependency, unread));
  }

  #fits(dependency: Dependency): boolean {
    this.#bytes += Buffer.byteLength(JSON.stringify(dependency));
    return this.#bytes <= maxDependencyBytes;
  }

  async #store(dependencies: readonly Dependency[]): Promise<void> {
    const fresh = dependencies.filter((dependency) => !this.isAnnounced(dependency));
    const write = this.#ledger.putEdges(fresh.map((dependency) => this.#edge(dependency, unknown)));
    for (const dependency of fresh) this.#stored.set(dependencyId(dependency), write);
    await Promise.all(dependencies.flatMap((each) => this.#stored.get(dependencyId(each)) ?? []));
  }

  #edge({ topic, variant, check }: Dependency, version: string): RecordedDependency {
    return { topic, variant, check, reader: this.#reader, version };
  }
}
