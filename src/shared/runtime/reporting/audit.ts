import type { System } from '../../util/system.ts';
import { objectText, type KubeObject } from '../../kube/objects.ts';

type Move = { source: string; from: string | undefined; to: string };

/** A search may read hundreds, and the log is billed by the byte. */
const mostSources = 20;

export const auditMessage = 'Wrote';

/** Logs each write of a reconcile, with what led to it. The log's own fields name the cluster and the object. */
export class Audit {
  readonly #host: Pick<System, 'clock' | 'log'>;
  readonly #cause: string[];
  readonly #sources = new Map<string, Move>();
  #changedAt: number;

  /** `changedAt` is the time of the earliest change that woke the reconcile, or Infinity. */
  constructor(host: Pick<System, 'clock' | 'log'>, cause: string[], changedAt: number) {
    this.#host = host;
    this.#cause = cause;
    this.#changedAt = changedAt;
  }

  noteSource(move: Move, seenAt = Infinity): void {
    this.#sources.set(JSON.stringify(move), move);
    if (move.from && move.from !== move.to) this.#changedAt = Math.min(this.#changedAt, seenAt);
  }

  wrote(action: string, object: Pick<KubeObject, 'kind' | 'metadata'>): void {
    const { clock, log } = this.#host;
    const { moved = [], same = [] } = Object.groupBy(this.#sources.values(), ({ from, to }) =>
      from === to ? 'same' : 'moved',
    );
    const sources = [...moved, ...same];
    log.info(auditMessage, {
      action,
      target: objectText(object),
      sources: sources.length > 0 ? sources.slice(0, mostSources) : undefined,
      moreSources: sources.length > mostSources ? sources.length - mostSources : undefined,
      cause: this.#cause,
      msSinceChange:
        this.#changedAt === Infinity ? undefined : Math.max(0, clock.now() - this.#changedAt),
    });
  }
}
