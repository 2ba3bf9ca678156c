import type { Changed, Wake } from '../../messages/cluster-message.ts';
import { covers } from '../../messages/key.ts';
import type { Scope } from '../cell.ts';
import type { Dependency, ReconcileState, ReconcileKey, Timer } from '../dependencies/records.ts';
import { isObjectTopic } from '../dependencies/topics.ts';

export type Trigger = Changed | Wake;

/** Where a reader stands at the start of a pass. */
export interface Standing {
  memory: ReconcileState | undefined;
  timers: Timer[];
  dueTimers: Timer[];
  /** Its edges, including any that woke it but that a crash kept out of its memory. */
  dependencies: Dependency[];
  /** What in the triggers it has not yet acted on. */
  news: string[];
  /** When the earliest of those changes was made. Infinity if none is a change. */
  changedAt: number;
}

/**
 * Weighs the triggers against what the reader has already acted on. This runs under the reader's
 * own message group, after any earlier pass has been recorded, so it recognises the echo of
 * the reader's own writes.
 */
export async function assess(
  { ledger, clock }: Scope,
  reader: ReconcileKey,
  triggers: readonly Trigger[],
): Promise<Standing> {
  const wakes = triggers.filter((trigger) => trigger.type === 'wake');
  const [{ memory, timers }, edges] = await Promise.all([
    ledger.recall(reader),
    Promise.all(wakes.map(async ({ edge }) => edge && ledger.edge(reader, edge))),
  ]);
  // Any wake-up of its name rings a timer that is due, or setting it anew could put it off for ever.
  const rings = (timer: Timer, wake: Wake): boolean =>
    wake.timer?.name === timer.name && (wake.timer.at === timer.at || timer.at <= clock.now());

  const newsIn = (trigger: Trigger): string | undefined => {
    if (trigger.type === 'changed') {
      return memory?.seen.some((seen) => covers(seen, trigger.version)) ? undefined : 'object';
    }
    if (trigger.timer) {
      return timers.some((timer) => rings(timer, trigger))
        ? `timer/${trigger.timer.name}`
        : undefined;
    }
    if (!trigger.edge) return causeOf(trigger);
    const { topic, version } = trigger.edge;
    const recorded = edges[wakes.indexOf(trigger)]?.version;
    if (version === undefined || recorded === undefined) return topic;
    // Only the versions of objects have an order.
    const isKnown = isObjectTopic(topic) ? covers(recorded, version) : recorded === version;
    return isKnown ? undefined : topic;
  };

  return {
    memory,
    timers,
    dueTimers: timers.filter(
      (timer) => timer.at <= clock.now() || wakes.some((wake) => rings(timer, wake)),
    ),
    dependencies: [...(memory?.dependencies ?? []), ...edges.flatMap((edge) => edge ?? [])],
    news: [...new Set(triggers.flatMap((trigger) => newsIn(trigger) ?? []))],
    changedAt: Math.min(...triggers.filter(newsIn).map(timeOf)),
  };
}

function timeOf(trigger: Trigger): number {
  if (trigger.type === 'changed') return trigger.changedAt ?? Infinity;
  return trigger.edge?.changedAt ?? trigger.edge?.at ?? Infinity;
}

const causeOf = ({ request }: Wake): string => (request ? 'request' : 'resync');
