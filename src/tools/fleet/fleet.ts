import pLimit from 'p-limit';
import { UserError } from '../build/errors.ts';
import { kubeContexts, type KubeContext } from '../generate/api-server.ts';
import { InputError } from '../generate/errors.ts';
import { UserCluster } from '../migrate/cluster.ts';
import { untilAborted } from '../../shared/util/waiting.ts';
import { KubeError } from '../../shared/kube/errors.ts';
import { getLease, processHostOf } from '../../shared/messages/lease.ts';
import { timestamp } from '../../shared/kit/conditions.ts';
import type { Signed } from '../../shared/runtime/suspensions.ts';
import { CellEntry } from './cell-entry.ts';
import type { Cell } from './cell.ts';
import { contextOf } from './contexts.ts';
import type { Entry } from './entry.ts';
import { findMembers, type MemberOptions, type Members, type Unreached } from './members.ts';
import { readRegistry } from './registry.ts';

export interface FleetOptions extends MemberOptions {
  cluster?: string[];
  namespace?: string;
  reason?: string;
  /** The hubs answer for all clusters, whichever `cluster` names. */
  asksHubs?: true;
  /** In seconds. */
  requestTimeout: number;
}

const clustersAtOnce = 25;

/** The clusters that a command is aimed at. Their API servers are reached by the user's kubeconfig. */
export class Fleet {
  readonly options: FleetOptions;
  cells: Cell[] = [];
  entries: Entry[] = [];
  /** What has gone wrong without ending the command. */
  readonly warnings: string[] = [];
  #everyEntry: Entry[] = [];
  readonly #missing = new Map<string, string>();
  readonly #opened = new Map<string, Promise<UserCluster>>();
  #silentCells: Unreached[] = [];
  #contexts: Promise<KubeContext[]> | undefined;
  #chosen: KubeContext | undefined;

  static async open(options: FleetOptions): Promise<Fleet> {
    const fleet = new Fleet({ ...options });
    const members = await findMembers(options, (context) => fleet.#open(context));
    const { cells, entries, unreached } = members;
    refuseUnknown(options.cluster ?? [], members);
    const wanted = options.asksHubs ? hubsAmong(members) : options.cluster;
    const isWanted = (name: string): boolean => wanted?.includes(name) ?? true;
    fleet.options.cluster = wanted;
    fleet.cells = cells;
    fleet.#everyEntry = entries;
    fleet.entries = entries.filter(({ name, ownName }) => isWanted(name) || isWanted(ownName));
    if (options.context !== undefined) await fleet.#narrowTo(options.context);
    else {
      const mayHoldWanted = !wanted?.every((name) => entries.some((each) => each.name === name));
      fleet.#silentCells = mayHoldWanted ? unreached.filter(({ isCell }) => isCell) : [];
      for (const { cluster, cause } of [
        ...unreached.filter((each) => isWanted(each.cluster)),
        ...fleet.#silentCells,
      ])
        fleet.#missing.set(cluster, cause);
    }
    return fleet;
  }

  private constructor(options: FleetOptions) {
    this.options = options;
  }

  /** For a command that works on one cell. `instead` is what to do for a cluster that runs standalone. */
  onlyCell(instead: string): Cell {
    const [cell, ...others] = this.cells;
    if (this.entries.some(({ host }) => host === 'standalone')) throw new InputError(instead);
    if (!cell || others.length > 0) throw new InputError('This command takes one cell at a time.');
    return cell;
  }

  /** Also those that the command is not aimed at. */
  clustersOf({ label }: Cell): Entry[] {
    return this.#everyEntry.filter(({ group }) => group === label);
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

  /** For a command that waits: the clusters that have failed are asked again from now on. */
  retryMissing(): Entry[] {
    const failed = this.entries.filter((entry) => this.isMissing(entry));
    for (const { name } of failed) this.#missing.delete(name);
    if (failed.length > 0) this.#opened.clear();
    return failed;
  }

  /** The clusters that have been registered since the command began. */
  async joined(): Promise<Entry[]> {
    const all = this.cells.map(async (cell) =>
      (await readRegistry(cell)).entries.map((each) => new CellEntry(cell, each)),
    );
    return (await Promise.all(all))
      .flat()
      .filter(
        ({ group, ownName }) =>
          !this.entries.some((each) => each.group === group && each.ownName === ownName),
      );
  }

  async sign(): Promise<Signed> {
    const by = (await (this.cells[0] ?? this.entries[0])?.caller()) ?? '';
    return { by, time: timestamp(Date.now()), reason: this.options.reason };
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

  /** For a write of overrides. One that fails stops no other, but must not pass for one that holds. */
  async write<T>(work: (entry: Entry) => Promise<T[]>, among = this.entries): Promise<T[]> {
    const faults = this.#silentCells.map(({ cluster, cause }) => `${cluster}: ${cause}`);
    const count = among.length + faults.length;
    const results = await pLimit(clustersAtOnce).map(among, (entry) =>
      Promise.all([work(entry), this.#isTakenOver(entry)])
        .then(([result, isTakenOver]) => {
          if (isTakenOver) throw new InputError('It runs standalone now, so add --standalone.');
          return result;
        })
        .catch((error: unknown) => {
          if (!(error instanceof UserError)) throw error;
          faults.push(`${entry.name}: ${error.message}`);
          return [];
        }),
    );
    if (faults.length === 0) return results.flat();
    throw new InputError(
      [`It failed for ${faults.length} of ${count} clusters. Run it again.`, ...faults.sort()].join(
        ' ',
      ),
    );
  }

  /** As `each`, but a cluster that has failed is not tried again. */
  ask<T>(work: (entry: Entry) => Promise<T[]>, among = this.entries): Promise<T[]> {
    return this.each(
      work,
      among.filter((entry) => !this.isMissing(entry)),
    );
  }

  /** A kubeconfig that cannot be read has none. */
  async hasContext(entry: Entry): Promise<boolean> {
    return (await this.#contextOf(entry).catch(() => undefined)) !== undefined;
  }

  async reach(entry: Entry): Promise<UserCluster> {
    const context = await this.#contextOf(entry);
    if (context) return this.#open(context);
    throw new InputError(
      `The kubeconfig has no context for it. Name one ${entry.ownName}, or give --cluster with --context.`,
    );
  }

  /** Whether the cell's overrides no longer reach a cluster, and the command has no other way to it. */
  async #isTakenOver(entry: Entry): Promise<boolean> {
    const hasOtherWay = this.entries.some(
      ({ host, ownName }) => host === 'standalone' && ownName === entry.ownName,
    );
    if (hasOtherWay || this.isMissing(entry)) return false;
    const lease = await this.reach(entry)
      .then(({ kube }) => getLease(kube, entry.lease))
      .catch(() => undefined);
    return processHostOf(lease) === 'standalone';
  }

  #open(context: KubeContext): Promise<UserCluster> {
    const opening = this.#opened.get(context.name) ?? this.#logIn(context);
    this.#opened.set(context.name, opening);
    return opening;
  }

  #logIn(context: KubeContext): Promise<UserCluster> {
    const ms = this.options.requestTimeout * 1000;
    // The plugin that logs in may hang too. It has more time, as many of them start at once.
    const patience = AbortSignal.timeout(2 * ms);
    return untilAborted(patience, () => UserCluster.open(context.name, ms)).catch(
      (error: unknown) => {
        throw patience.aborted
          ? new InputError(`The login of the context ${context.name} did not finish in time.`)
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
      : this.entries.filter((entry) => contextAmong(entry, [context])?.name === name);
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
    return this.#chosen ?? contextAmong(entry, await this.#allContexts());
  }

  #allContexts(): Promise<KubeContext[]> {
    return (this.#contexts ??= kubeContexts());
  }
}

const contextAmong = (entry: Entry, contexts: KubeContext[]): KubeContext | undefined =>
  entry.context ?? contextOf({ name: entry.ownName, access: entry.access }, contexts);

const titleOf = ({ cells: [cell, ...others], entries }: Members): string =>
  cell && others.length === 0 && entries.every(({ group }) => group === cell.label)
    ? `The cell ${cell.description.name}`
    : 'The fleet';

/** A cell that does not answer may have any cluster. */
function refuseUnknown(names: readonly string[], members: Members): void {
  const { entries, unreached } = members;
  const known = [...entries.map(({ name }) => name), ...unreached.map(({ cluster }) => cluster)];
  const unknown = names.find(
    (name) => !known.includes(name) && !entries.some(({ ownName }) => ownName === name),
  );
  if (unknown === undefined || unreached.some(({ isCell }) => isCell)) return;
  throw new InputError(
    `${titleOf(members)} has no cluster ${unknown}. It has: ${known.join(', ')}.`,
  );
}

function hubsAmong(members: Members): string[] {
  const hubs = members.entries.flatMap(({ hub, name }) => (hub ? name : []));
  if (hubs.length > 0) return hubs;
  throw new InputError(`${titleOf(members)} has no hub. Give one of its clusters \`hub: true\`.`);
}
