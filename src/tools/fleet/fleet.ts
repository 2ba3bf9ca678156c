import pLimit from 'p-limit';
import { UserError } from '../build/errors.ts';
import { kubeContexts, type KubeContext } from '../generate/api-server.ts';
import { InputError } from '../generate/errors.ts';
import { UserCluster } from '../migrate/cluster.ts';
import { untilAborted } from '../../shared/util/waiting.ts';
import { KubeError } from '../../shared/kube/errors.ts';
import { Signed } from '../../shared/runtime/suspensions.ts';
import { Cell, type CellOptions, type Entry } from './cell.ts';
import { contextOf } from './contexts.ts';
import { readRegistry, sign } from './registry.ts';

export interface FleetOptions extends CellOptions {
  cluster?: string[];
  context?: string;
  namespace?: string;
  reason?: string;
  /** The hubs answer for all clusters, whichever `cluster` names. */
  asksHubs?: true;
  /** In seconds. */
  requestTimeout: number;
}

const clustersAtOnce = 25;

/** The clusters of a cell that a command is aimed at. Their API servers are reached by the user's kubeconfig. */
export class Fleet {
  readonly cell: Cell;
  readonly options: FleetOptions;
  entries: Entry[];
  readonly #missing = new Map<string, string>();
  readonly #opened = new Map<string, Promise<UserCluster>>();
  #contexts: Promise<KubeContext[]> | undefined;
  #chosen: KubeContext | undefined;

  static async open(options: FleetOptions): Promise<Fleet> {
    const cell = await Cell.find(options);
    const { entries, invalid } = await readRegistry(cell);
    const known = [...entries.map(({ name }) => name), ...invalid.map(({ cluster }) => cluster)];
    const unknown = options.cluster?.find((name) => !known.includes(name));
    if (unknown !== undefined) {
      throw new InputError(
        `The cell ${cell.description.name} has no cluster ${unknown}. It has: ${known.join(', ')}.`,
      );
    }
    const wanted = options.asksHubs ? hubsAmong(entries, cell) : options.cluster;
    const isWanted = (name: string): boolean => wanted?.includes(name) ?? true;
    const fleet = new Fleet(
      cell,
      entries.filter(({ name }) => isWanted(name)),
      { ...options, cluster: wanted },
    );
    if (options.context !== undefined) await fleet.#narrowTo(options.context);
    else
      for (const { cluster, cause } of invalid)
        if (isWanted(cluster)) fleet.#missing.set(cluster, cause);
    return fleet;
  }

  private constructor(cell: Cell, entries: Entry[], options: FleetOptions) {
    this.cell = cell;
    this.entries = entries;
    this.options = options;
  }

  /** The clusters that could not be asked, and so are in no answer. */
  get missing(): Record<'cluster' | 'cause', string>[] {
    return Array.from(this.#missing, ([cluster, cause]) => ({ cluster, cause })).sort((a, b) =>
      a.cluster < b.cluster ? -1 : 1,
    );
  }

  isMissing({ name }: Entry): boolean {
    return this.#missing.has(name);
  }

  /** The clusters that have been registered since the command began. */
  async joined(): Promise<Entry[]> {
    const { entries } = await readRegistry(this.cell);
    return entries.filter(({ name }) => !this.entries.some((each) => each.name === name));
  }

  sign(): Promise<Signed> {
    return sign(this.cell, this.options.reason);
  }

  /** Whether the user has said which clusters. */
  get isAimed(): boolean {
    return (this.options.cluster ?? this.options.context) !== undefined;
  }

  /** As kubectl does, a command that changes one object takes the current context unless it is aimed. */
  async aimAtCurrent(): Promise<void> {
    if (this.isAimed || this.entries.length === 1) return;
    const current = (await this.#allContexts()).find(({ isCurrent }) => isCurrent);
    if (!current) throw new InputError('Give --cluster or --context.');
    await this.#narrowTo(current.name);
  }

  async namespaceIn(entry: Entry): Promise<string> {
    return this.options.namespace || ((await this.#contextOf(entry))?.namespace ?? 'default');
  }

  /** A cluster whose work fails is missing from then on, and holds up no other. */
  async each<T>(work: (entry: Entry) => Promise<T[]>, among = this.entries): Promise<T[]> {
    const results = await pLimit(clustersAtOnce).map(among, (entry) =>
      work(entry).catch((error: unknown) => {
        if (!(error instanceof UserError || error instanceof KubeError)) throw error;
        this.#missing.set(entry.name, this.#missing.get(entry.name) ?? error.message);
        return [];
      }),
    );
    return results.flat();
  }

  /** For a write to the registry. One that fails stops no other, but must not pass for one that holds. */
  async write<T>(work: (entry: Entry) => Promise<T[]>, among = this.entries): Promise<T[]> {
    const faults: string[] = [];
    const results = await pLimit(clustersAtOnce).map(among, (entry) =>
      work(entry).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        faults.push(`${entry.name}: ${error.message}`);
        return [];
      }),
    );
    if (faults.length === 0) return results.flat();
    throw new InputError(
      [
        `It failed for ${faults.length} of ${among.length} clusters. Run it again.`,
        ...faults.sort(),
      ].join(' '),
    );
  }

  /** As `each`, for work on the API servers, of which one that has failed is not tried again. */
  ask<T>(
    work: (cluster: UserCluster, entry: Entry) => Promise<T[]>,
    among = this.entries,
  ): Promise<T[]> {
    const left = among.filter((entry) => !this.isMissing(entry));
    return this.each(async (entry) => work(await this.reach(entry), entry), left);
  }

  reach(entry: Entry): Promise<UserCluster> {
    const opening = this.#opened.get(entry.name) ?? this.#open(entry);
    this.#opened.set(entry.name, opening);
    return opening;
  }

  async #open(entry: Entry): Promise<UserCluster> {
    const context = await this.#contextOf(entry);
    if (!context) {
      throw new InputError(
        `The kubeconfig has no context for it. Name one ${entry.name}, or give --cluster with --context.`,
      );
    }
    const ms = this.options.requestTimeout * 1000;
    // The plugin that logs in may hang too. It has more time, as many of them start at once.
    const patience = AbortSignal.timeout(2 * ms);
    return untilAborted(patience, () => UserCluster.open(context.name, ms)).catch(
      (error: unknown) => {
        throw patience.aborted
          ? new InputError(`The login of the context ${context.name} does not end.`)
          : error;
      },
    );
  }

  async #narrowTo(name: string): Promise<void> {
    const context = (await this.#allContexts()).find((each) => each.name === name);
    if (!context) throw new InputError(`The kubeconfig has no context ${name}.`);
    const isPaired = this.options.cluster?.length === 1;
    const matches = isPaired
      ? this.entries
      : this.entries.filter((entry) => contextOf(entry, [context]));
    if (matches.length !== 1) {
      const names = this.entries.map((entry) => entry.name).join(', ');
      throw new InputError(
        `Cannot tell which cluster the context ${name} is. Give --cluster one of: ${names}.`,
      );
    }
    this.entries = matches;
    this.#chosen = context;
  }

  async #contextOf(entry: Entry): Promise<KubeContext | undefined> {
    return this.#chosen ?? contextOf(entry, await this.#allContexts());
  }

  #allContexts(): Promise<KubeContext[]> {
    return (this.#contexts ??= kubeContexts());
  }
}

function hubsAmong(entries: readonly Entry[], { description }: Cell): string[] {
  const hubs = entries.flatMap(({ hub, name }) => (hub ? name : []));
  if (hubs.length > 0) return hubs;
  throw new InputError(
    `The cell ${description.name} has no hub. Give one of its clusters \`hub: true\`.`,
  );
}
