import { finishAll, retrySeconds } from '../../util/waiting.ts';
import type { Scope } from '../cell.ts';
import { checkPage, type Answer } from './check-page.ts';
import type { OpenSource } from '../../kit/context.ts';
import {
  keyId,
  type Dependency,
  type ReconcileKey,
  type Round,
  type Timer,
} from '../dependencies/records.ts';
import { ensureTimer, setTimer, type TimerRequest } from './timers.ts';

/**
 * Tells the checkers that a reader's edges have changed. It must follow the edges' write: the new
 * stamp is what voids a check that read them too early.
 */
export async function requestChecks(
  scope: Scope,
  reader: ReconcileKey,
  previous: readonly Dependency[],
  current: readonly Dependency[],
): Promise<void> {
  const { namespace } = reader.object;
  const stampedAt = scope.clock.now();
  await scope.ledger.putChecks(
    [...previous, ...current].flatMap(({ topic, variant, check }) =>
      check ? { ...check, topic, variant, namespace, stamp: scope.random.id(), stampedAt } : [],
    ),
  );
  const rounds = new Map(
    current.flatMap(({ check }) =>
      check ? [[`${keyId(check.checker)}#${check.everySeconds}`, check]] : [],
    ),
  );
  await Promise.all([...rounds.values()].map((round) => ensureTimer(scope, nextRound(round))));
}

/** The rounds of version checks that are due in one pass over their checker. */
export class DueChecks {
  readonly #scope: Scope;
  readonly #signal: AbortSignal;
  readonly #pending: Set<Timer>;

  constructor(scope: Scope, dueTimers: readonly Timer[], signal: AbortSignal) {
    this.#scope = scope;
    this.#signal = signal;
    this.#pending = new Set(dueTimers.filter(({ round }) => round));
  }

  /** Takes each round a page further. Returns how many versions the backend told. */
  async run(open: OpenSource | undefined): Promise<number> {
    const answers = await finishAll([...this.#pending].map((timer) => this.#runRound(timer, open)));
    return answers.flat().filter((answer) => answer === 'told').length;
  }

  async #runRound(timer: Timer, open: OpenSource | undefined): Promise<Answer[]> {
    if (!timer.round) return [];
    const scope = this.#scope;
    const { everySeconds, cursor, failures = 0 } = timer.round;
    const round = { checker: timer.reader, everySeconds };
    const page = await scope.ledger.checks(round, { cursor, limit: scope.settings.checkPageSize });
    const lastAttempt = failures + 1 >= scope.settings.checkAttempts;
    const answers = await checkPage(scope, page.items, { open, signal: this.#signal, lastAttempt });

    if (answers.includes('failed') && !lastAttempt) {
      const seconds = Math.min(everySeconds, retrySeconds(scope, failures + 1));
      await setTimer(scope, {
        ...timer,
        seconds,
        round: { ...timer.round, failures: failures + 1 },
      });
    } else if (page.items.length === 0 && cursor === undefined) await this.#retire(timer, round);
    else await setTimer(scope, nextRound(round, page.cursor));
    this.#pending.delete(timer);
    return answers;
  }

  /** Keeps the rounds that the pass did not get to for its retry. */
  async postpone(seconds: number): Promise<void> {
    await Promise.all(
      [...this.#pending].map((timer) => setTimer(this.#scope, { ...timer, seconds })),
    );
  }

  /** A reader that joined meanwhile found the timer running and set none, so look once more. */
  async #retire(timer: Timer, round: Round): Promise<void> {
    await this.#scope.ledger.deleteTimer(timer);
    const { items } = await this.#scope.ledger.checks(round, { limit: 1 });
    if (items.length > 0) await ensureTimer(this.#scope, nextRound(round));
  }
}

function nextRound({ checker, everySeconds }: Round, cursor?: string): TimerRequest {
  return {
    reader: checker,
    name: `check/${everySeconds}`,
    round: { everySeconds, cursor },
    seconds: cursor === undefined ? everySeconds : 0,
  };
}
