import type { Scope } from './cell.ts';
import { checkPage } from './check-page.ts';
import type { OpenSource } from './controller.ts';
import {
  readerId,
  type Dependency,
  type Reader,
  type Round,
  type Timer,
} from './ledger/records.ts';
import { ensureTimer, setTimer, type TimerRequest } from './timers.ts';

/**
 * Tells the checkers that a reader's edges have changed. It must follow the edges' write: the new
 * stamp is what voids a check that read them too early.
 */
export async function requestChecks(
  scope: Scope,
  reader: Reader,
  previous: readonly Dependency[],
  current: readonly Dependency[],
): Promise<void> {
  const { namespace } = reader.object;
  await scope.ledger.putChecks(
    [...previous, ...current].flatMap(({ topic, variant, check }) =>
      check ? { ...check, topic, variant, namespace, stamp: scope.random.id() } : [],
    ),
  );
  const rounds = new Map(
    current.flatMap(({ check }) =>
      check ? [[`${readerId(check.checker)}#${check.everySeconds}`, check]] : [],
    ),
  );
  await Promise.all([...rounds.values()].map((round) => ensureTimer(scope, nextRound(round))));
}

/** The rounds of version checks that are due in one pass over their checker. */
export class DueChecks {
  readonly #scope: Scope;
  readonly #pending: Set<Timer>;

  constructor(scope: Scope, dueTimers: readonly Timer[]) {
    this.#scope = scope;
    this.#pending = new Set(dueTimers);
  }

  /** Returns how many versions the backend told. */
  async run(open: OpenSource | undefined, signal: AbortSignal): Promise<number> {
    let told = 0;
    for (const timer of this.#pending) {
      if (!timer.round) continue;
      const round = { checker: timer.reader, everySeconds: timer.round.everySeconds };
      const page = { cursor: timer.round.cursor, limit: this.#scope.settings.checkPageSize };
      const { items, cursor } = await this.#scope.ledger.checks(round, page);
      told += await checkPage(this.#scope, items, open, signal);
      signal.throwIfAborted();
      if (items.length === 0 && page.cursor === undefined) await this.#retire(timer, round);
      else await setTimer(this.#scope, nextRound(round, cursor));
      this.#pending.delete(timer);
    }
    return told;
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
