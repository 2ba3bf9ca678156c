import { KubeError } from '../../../kube/errors.ts';
import { retrySeconds } from '../../../util/waiting.ts';
import type { Batch } from '../../batch.ts';
import type { Round, Timer } from '../../dependencies/records.ts';
import type { Host } from '../../ports.ts';
import type { Trigger } from '../../reconcile/wakeup.ts';
import { turnMs } from '../deadline.ts';
import { ensureTimer, rings, setTimer } from '../timers.ts';
import { Askers } from './askers.ts';
import { Confirmations } from './confirmations.ts';
import { checkPage } from './page.ts';
import { roundKey, roundNamedBy, roundTimer, secondsUntilDue } from './schedule.ts';

type Progress = Omit<NonNullable<Timer['round']>, 'everySeconds'>;

/** Takes a round of version checks further, if the messages are for one and it is due. */
export async function runRound(batch: Batch, triggers: readonly Trigger[]): Promise<void> {
  const { host } = batch;
  const wakes = triggers.filter((each) => each.type === 'wake');
  const round = wakes[0] && roundNamedBy(wakes[0].object);
  if (!round) return;
  const [timer] = await host.timers.of(roundKey(round));
  const now = host.clock.now();
  const { beganAt = 0, cursor, failures } = timer?.round ?? {};
  // An audit asks for answers that are no older than this.
  const since = Math.min(now, Math.max(...wakes.map(({ at = 0 }) => at)));
  if (!timer || beganAt < since) return advance(batch, round, { beganAt: now, since });
  if (!wakes.some((wake) => rings(timer, wake, now))) return;
  const isUnderWay = cursor !== undefined || failures !== undefined;
  await advance(batch, round, isUnderWay ? { ...timer.round } : { beganAt: now });
}

async function advance(batch: Batch, round: Round, start: Progress): Promise<void> {
  const { host, deadline } = batch;
  const { checkPageSize: limit, checkPagesAtOnce, checkAttempts, heartbeatSeconds } = host.settings;
  const askers = new Askers(batch);
  const confirmations = new Confirmations(batch, round, start.since);
  const goOn = (seconds: number, progress: Progress): Promise<void> =>
    setTimer(host, roundTimer(round, seconds, progress));

  let progress = start;
  for (let pages = 1; ; pages++) {
    // A check that is missed here has just been put, by a reader that has just read.
    const page = await host.checks.page(round, { cursor: progress.cursor, limit, mayLag: true });
    if (page.items.length === 0 && progress.cursor === undefined) return retire(host, round);
    const failures = (progress.failures ?? 0) + 1;
    const lastAttempt = failures >= checkAttempts;
    const options = {
      askers,
      confirmations,
      signal: deadline.checks,
      lastAttempt,
      isFirst: !progress.cursor,
    };
    const hasFailed = await checkPage(host, page.items, options).catch(unlessFromCluster);
    // A timer this long waits for a heartbeat, so a cluster that is down costs nothing more.
    if (hasFailed === undefined) return goOn(heartbeatSeconds, { failures: 0, ...progress });
    host.log.info('Checked versions', { ...round, sources: page.items.length });
    if (hasFailed && !lastAttempt) {
      const seconds = Math.min(round.everySeconds, retrySeconds(host, failures));
      return goOn(seconds, { ...progress, failures });
    }
    if (page.cursor === undefined)
      return goOn(secondsUntilDue(host, round), { beganAt: progress.beganAt });
    progress = { ...progress, cursor: page.cursor, failures: undefined };
    if (pages === checkPagesAtOnce || host.clock.now() > deadline.startedAt + turnMs)
      return goOn(0, progress);
  }
}

function unlessFromCluster(error: unknown): undefined {
  if (!(error instanceof KubeError)) throw error;
}

/** A reader that joined meanwhile found the timer running and set none, so look once more. */
async function retire(host: Host, round: Round): Promise<void> {
  const next = roundTimer(round, secondsUntilDue(host, round), {});
  await host.timers.delete(next);
  const { items } = await host.checks.page(round, { limit: 1 });
  if (items.length > 0) await ensureTimer(host, next);
}
