import type { OpenSource } from '../../kit/context.ts';
import { finishAll, retrySeconds } from '../../util/waiting.ts';
import {
  keyId,
  type Dependency,
  type ReconcileKey,
  type Round,
  type Timer,
} from '../dependencies/records.ts';
import type { Host } from '../ports.ts';
import { checkPage, type CheckResult } from './check-page.ts';
import { ensureTimer, setTimer, type TimerRequest } from './timers.ts';

/**
 * Tells the checkers that a key's dependencies have changed. It must follow their write: the new
 * stamp is what voids a check that read them too early.
 */
export async function requestChecks(
  host: Host,
  key: ReconcileKey,
  previous: readonly Dependency[],
  current: readonly Dependency[],
): Promise<void> {
  const { namespace } = key.object;
  const stampedAt = host.clock.now();
  await host.checks.put(
    [...previous, ...current].flatMap(({ topic, variant, check }) =>
      check ? { ...check, topic, variant, namespace, stamp: host.random.id(), stampedAt } : [],
    ),
  );
  const rounds = new Map(
    current.flatMap(({ check }) =>
      check ? [[`${keyId(check.checker)}#${check.everySeconds}`, check]] : [],
    ),
  );
  await Promise.all([...rounds.values()].map((round) => ensureTimer(host, nextRound(round))));
}

/** The rounds of version checks that are due in one reconcile over their checker. */
export class DueChecks {
  readonly #host: Host;
  readonly #signal: AbortSignal;
  readonly #pending: Set<Timer>;

  constructor(host: Host, dueTimers: readonly Timer[], signal: AbortSignal) {
    this.#host = host;
    this.#signal = signal;
    this.#pending = new Set(dueTimers.filter(({ round }) => round));
  }

  /** Takes each round a page further. Returns how many versions the backend told. */
  async run(open: OpenSource | undefined): Promise<number> {
    const answers = await finishAll([...this.#pending].map((timer) => this.#runRound(timer, open)));
    return answers.flat().filter((answer) => answer === 'told').length;
  }

  async #runRound(timer: Timer, open: OpenSource | undefined): Promise<CheckResult[]> {
    if (!timer.round) return [];
    const host = this.#host;
    const { everySeconds, cursor, failures = 0 } = timer.round;
    const round = { checker: timer.key, everySeconds };
    const page = await host.checks.page(round, { cursor, limit: host.settings.checkPageSize });
    const lastAttempt = failures + 1 >= host.settings.checkAttempts;
    const answers = await checkPage(host, page.items, { open, signal: this.#signal, lastAttempt });

    if (answers.includes('failed') && !lastAttempt) {
      const seconds = Math.min(everySeconds, retrySeconds(host, failures + 1));
      const failed = { ...timer.round, failures: failures + 1 };
      await setTimer(host, { ...timer, seconds, round: failed });
    } else if (page.items.length === 0 && cursor === undefined) await this.#retire(timer, round);
    else await setTimer(host, nextRound(round, page.cursor));
    this.#pending.delete(timer);
    return answers;
  }

  /** Keeps the rounds that the reconcile did not get to for its retry. */
  async postpone(seconds: number): Promise<void> {
    await Promise.all(
      [...this.#pending].map((timer) => setTimer(this.#host, { ...timer, seconds })),
    );
  }

  /** A reader that joined meanwhile found the timer running and set none, so look once more. */
  async #retire(timer: Timer, round: Round): Promise<void> {
    await this.#host.timers.delete(timer);
    const { items } = await this.#host.checks.page(round, { limit: 1 });
    if (items.length > 0) await ensureTimer(this.#host, nextRound(round));
  }
}

function nextRound({ checker, everySeconds }: Round, cursor?: string): TimerRequest {
  return {
    key: checker,
    name: `check/${everySeconds}`,
    round: { everySeconds, cursor },
    seconds: cursor === undefined ? everySeconds : 0,
  };
}
