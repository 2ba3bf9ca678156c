import * as z from 'zod';
import type { Lease } from '../../shared/kube/built-in.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loggable } from '../../shared/kube/errors.ts';
import type { Live, ObjectRef } from '../../shared/kube/objects.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import {
  claimLease,
  getLease,
  hostAnnotation,
  microTime,
  processHostOf,
} from '../../shared/messages/lease.ts';
import { isLostRace } from '../../shared/runtime/result.ts';
import type { System } from '../../shared/util/system.ts';
import { sleep } from '../../shared/util/waiting.ts';
import { handoverSeconds } from '../cell/fence.ts';

export const ElectionSettings = z.strictObject({
  /** How long a Lease must go unchanged before another process takes it. */
  leaseSeconds: z.int().positive().default(12),
  handoverSeconds: z.number().min(0).default(handoverSeconds),
});
export type ElectionSettings = z.infer<typeof ElectionSettings>;

export interface ElectionParts extends System {
  settings: ElectionSettings;
  transport: Transport;
  lease: ObjectRef;
  identity: string;
  host: 'worker' | 'standalone';
  /** Whether to take the Lease from a cell's functions, which never give it up. */
  takesOver: boolean;
}

/** On the Lease while the functions may still be writing, so that a process which takes it next waits too. */
const handoverAnnotation = 'outrigger.dev/handover';

/** As shares of the Lease's duration. */
const [renewShare, lookShare, trustShare] = [1 / 6, 1 / 12, 2 / 3];

/** Picks one of the processes that would serve a cluster. It compares no clocks: only how long a Lease has gone unchanged. */
export class Election {
  /** Why the Lease could not be read or written last time. */
  fault: string | undefined = 'the Lease has not been read yet';
  readonly #parts: ElectionParts;
  #own: Live<Lease> | undefined;
  #renewedAt = -Infinity;
  #servesFrom = 0;
  #other: { holder: string; sign: string; since: number } | undefined;

  constructor(parts: ElectionParts) {
    this.#parts = parts;
  }

  /** The Lease, while no other process can have taken it. */
  get held(): Live<Lease> | undefined {
    const { clock, settings } = this.#parts;
    const isCurrent = clock.now() < this.#renewedAt + trustShare * settings.leaseSeconds * 1000;
    return isCurrent ? this.#own : undefined;
  }

  /**
   * Has `serve` run whenever this process leads. An outage of the API server does not end a term: only
   * the sight of another holder does. Returns once stopped, and has then given the Lease up.
   */
  async run(serve: (end: AbortSignal) => Promise<void>, stop: AbortSignal): Promise<void> {
    const done = new AbortController();
    let lost = new AbortController();
    const renewing = this.#keepTrying(done.signal, () => lost.abort());
    const { clock } = this.#parts;
    try {
      while (!stop.aborted) {
        lost = new AbortController();
        if (this.held && clock.now() >= this.#servesFrom)
          await serve(AbortSignal.any([stop, lost.signal]));
        else await sleep(clock, 100, stop);
      }
    } finally {
      done.abort();
      await renewing;
      await this.#release();
    }
  }

  async #keepTrying(done: AbortSignal, onLoss: () => void): Promise<void> {
    const { clock, settings, log } = this.#parts;
    while (!done.aborted) {
      try {
        await this.#attempt(onLoss);
        this.fault = undefined;
      } catch (error) {
        const cause = z.string().catch('unknown').parse(loggable(error).cause);
        if (cause !== this.fault) log.warn('Cannot use the Lease', { cause });
        this.fault = cause;
      }
      await sleep(clock, (this.#own ? renewShare : lookShare) * settings.leaseSeconds * 1000, done);
    }
  }

  async #attempt(onLoss: () => void): Promise<void> {
    const { lease, identity, log } = this.#parts;
    if (this.#own && (await this.#claim(this.#own))) return;
    const found = await getLease(this.#kube(), lease);
    if (found?.spec?.holderIdentity === identity) {
      await this.#claim(found);
      return;
    }
    if (this.#own) {
      log.warn('Lost the Lease', { holder: found?.spec?.holderIdentity });
      this.#own = undefined;
      onLoss();
    }
    if (this.#isFree(found)) await this.#take(found);
  }

  #isFree(found: Live<Lease> | undefined): boolean {
    const { clock, settings, takesOver } = this.#parts;
    if (found && processHostOf(found) === undefined) {
      if (!takesOver) this.#unchangedSince('a cell', '');
      return takesOver;
    }
    const { renewTime = '', leaseDurationSeconds = settings.leaseSeconds } = found?.spec ?? {};
    const holder = this.#holderOf(found);
    if (!holder) return true;
    return clock.now() >= this.#unchangedSince(holder, renewTime) + leaseDurationSeconds * 1000;
  }

  /** A Lease that somebody has deleted may still have a holder who does not know that. */
  #holderOf(found: Live<Lease> | undefined): string | undefined {
    return found ? found.spec?.holderIdentity : this.#other?.holder;
  }

  #unchangedSince(holder: string, renewTime: string): number {
    const { clock, log } = this.#parts;
    if (holder !== this.#other?.holder) log.info('Waiting for the Lease', { holder });
    const sign = holder + renewTime;
    if (sign !== this.#other?.sign) this.#other = { holder, sign, since: clock.now() };
    return this.#other.since;
  }

  async #take(found: Live<Lease> | undefined): Promise<void> {
    const { settings, log } = this.#parts;
    const isHandover =
      found !== undefined &&
      (processHostOf(found) === undefined ||
        handoverAnnotation in (found.metadata.annotations ?? {}));
    const seconds = isHandover ? settings.handoverSeconds : 0;
    this.#servesFrom = isHandover ? Infinity : 0;
    if (!(await this.#claim(found))) return;
    this.#other = undefined;
    if (isHandover) log.info("Waiting for the cell's functions to stop", { seconds });
  }

  /** Returns false if the Lease is no longer as `last`. */
  async #claim(last: Live<Lease> | undefined): Promise<boolean> {
    const { clock, settings, identity } = this.#parts;
    const begun = clock.now();
    try {
      this.#own = await this.#write(last, identity);
    } catch (error) {
      if (isLostRace(error)) return false;
      throw error;
    }
    this.#renewedAt = begun;
    // Counted from a claim that is known to have landed.
    if (this.#servesFrom === Infinity)
      this.#servesFrom = clock.now() + settings.handoverSeconds * 1000;
    return true;
  }

  async #release(): Promise<void> {
    if (!this.#own) return;
    await this.#write(this.#own, undefined).catch((error: unknown) =>
      this.#parts.log.warn('Cannot give the Lease up', loggable(error)),
    );
  }

  #write(last: Live<Lease> | undefined, holderIdentity: string | undefined): Promise<Live<Lease>> {
    const { clock, settings, lease, host } = this.#parts;
    const now = clock.now();
    return claimLease(this.#kube(), lease, last, {
      annotations: {
        [hostAnnotation]: host,
        ...(now < this.#servesFrom && { [handoverAnnotation]: 'true' }),
      },
      spec: {
        holderIdentity,
        leaseDurationSeconds: settings.leaseSeconds,
        renewTime: microTime(now),
      },
    });
  }

  #kube(): KubeClient {
    const { transport, settings } = this.#parts;
    return new KubeClient(transport, AbortSignal.timeout((settings.leaseSeconds * 1000) / 3));
  }
}
