import pLimit from 'p-limit';
import type { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { isSourceTopic, sourceTopic } from '../../shared/runtime/dependencies/topics.ts';
import { Batcher, sharedCalls } from '../../shared/util/batcher.ts';
import { chunks } from '../../shared/util/chunks.ts';
import { mostInCall } from '../gateway/protocol.ts';
import { lastFromCell, mirrorCell, type CellSide, type FromCell } from '../mirror/from-cell.ts';
import { SettingsMirror } from '../mirror/settings.ts';
import type { Term } from '../process/link.ts';
import type { CellClient } from './cell-client.ts';
import type { Reports } from './reports.ts';

const configure = ({ cell }: Term, { settings, digestKey, overrides }: FromCell): Promise<void> =>
  cell.configure({ ...settings, digestKey, orders: overrides });

/**
 * A worker's settings, and its subscriptions to sources. They go together, as the cell tells it only of the
 * holds on what it reads. So it subscribes before it first reads a source, which also loses no change event.
 */
export class WorkerSettings {
  readonly #cell: CellClient;
  readonly #reports: Reports;
  /** By location. */
  readonly #subscriptions = new Map<string, Promise<void>>();
  readonly #subscribing = new Batcher<string[], void>();
  readonly #refreshing = sharedCalls<unknown>();
  /** So that no older answer about the overrides replaces a newer one. */
  readonly #inTurn = pLimit(1);
  #known: { serial: number; overrides: Overrides } | undefined;
  /** The cell has said that a new source is held or pushed, and not yet how. */
  #lacksOverrides = false;
  #renewedAt = -Infinity;

  constructor(cell: CellClient, reports: Reports) {
    this.#cell = cell;
    this.#reports = reports;
  }

  /** A worker that starts while it is cut off goes by what the cluster has mirrored. */
  async start(term: Term): Promise<void> {
    const [refreshed] = await Promise.allSettled([this.refresh(term)]);
    if (refreshed.status === 'fulfilled') return;
    const last = await lastFromCell(new SettingsMirror(term.kube, term.cell.lease));
    if (!last) throw refreshed.reason;
    await configure(term, last);
    if (!this.#cell.isConnected) this.#cell.isCutOff = true;
    term.cell.log.warn('The cell does not answer, so the mirrored settings hold');
  }

  async refresh(term: Term): Promise<void> {
    await this.#refreshing('', () => this.#inTurn(() => this.#refresh(term)));
  }

  /** Does not wait for a cell that is cut off: an audit makes up for that when it is back. */
  async subscribe(term: Term, topics: readonly string[]): Promise<void> {
    const locations = topics
      .filter(isSourceTopic)
      .map((each) => each.slice(sourceTopic('').length));
    const fresh = locations.filter((each) => !this.#subscriptions.has(each));
    if (fresh.length > 0) {
      const subscribing = this.#subscribing.join('', fresh, (all) =>
        this.#subscribe(term, all.flat()),
      );
      for (const each of fresh) this.#subscriptions.set(each, subscribing);
      subscribing.catch(() => fresh.forEach((each) => this.#subscriptions.delete(each)));
    }
    await Promise.all(locations.flatMap((each) => this.#subscriptions.get(each) ?? []));
  }

  async #subscribe(term: Term, locations: string[]): Promise<void> {
    // Until then a failure fails the reconcile, as the source may be held.
    if (this.#cell.isCutOff) this.#cell.hasMissedCalls = true;
    else if (await this.#send(locations)) this.#lacksOverrides = true;
    if (this.#lacksOverrides) await this.refresh(term);
  }

  /** Returns whether any is held or pushed. */
  async #send(locations: string[]): Promise<boolean> {
    let isOverridden = false;
    for (const some of chunks(locations, mostInCall))
      isOverridden =
        (await this.#cell.call('subscribe', { locations: some })).isOverridden || isOverridden;
    return isOverridden;
  }

  async #refresh(term: Term): Promise<void> {
    const { kube, cell } = term;
    let mustCatchUp = this.#cell.hasMissedCalls;
    const side: CellSide = {
      read: async (mirrored) => {
        const { isKnown, ordersSerial, ...read } = await this.#cell.call('settings', {
          epoch: this.#reports.epoch,
        });
        mustCatchUp ||= !isKnown && this.#renewedAt > -Infinity;
        if (!isKnown || this.#cell.hasMissedCalls || this.#isExpiring(term))
          await this.#renew(term, isKnown);
        return { ...read, overrides: await this.#overrides(ordersSerial, mirrored) };
      },
      inherit: (inheritance) => this.#cell.call('inherit', inheritance),
    };
    try {
      await configure(term, await mirrorCell(new SettingsMirror(kube, cell.lease), side));
    } catch (error) {
      this.#cell.hasMissedCalls = true;
      throw error;
    }
    if (mustCatchUp) await cell.receive({ v: 1, type: 'resync', audit: 'gap' });
  }

  async #overrides(serial: number, mirrored: readonly string[]): Promise<Overrides> {
    if (this.#known?.serial === serial && !this.#lacksOverrides) return this.#known.overrides;
    const locations = [...new Set([...mirrored, ...this.#subscriptions.keys()])];
    const lacked = this.#lacksOverrides;
    this.#lacksOverrides = false;
    const overrides = await this.#cell.call('overrides', { locations }).catch((error: unknown) => {
      this.#lacksOverrides ||= lacked;
      throw error;
    });
    this.#known = { serial, overrides };
    return overrides;
  }

  /** The ledger's rows expire unless they are written again. */
  #isExpiring({ cell: { clock, settings } }: Term): boolean {
    return clock.now() > this.#renewedAt + (settings.rowLifetimeSeconds * 1000) / 3;
  }

  /** Subscribes again to all that is still read. */
  async #renew(term: Term, isKnown: boolean): Promise<void> {
    const { cell } = term;
    if (!isKnown || this.#isExpiring(term)) {
      this.#reports.sendAllAgain(isKnown);
      this.#renewedAt = cell.clock.now();
    }
    this.#cell.hasMissedCalls = false;
    this.#known = undefined;
    for (const location of [...this.#subscriptions.keys()]) {
      const { items } = await cell.host.dependencies.page(sourceTopic(location), { limit: 1 });
      if (items.length === 0) this.#subscriptions.delete(location);
    }
    await this.#send([...this.#subscriptions.keys()]);
  }
}
