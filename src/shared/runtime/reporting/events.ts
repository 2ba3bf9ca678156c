import { timestamp } from '../../kit/conditions.ts';
import type { Explanation } from '../../kit/controller.ts';
import { Event } from '../../kube/built-in.ts';
import type { KubeClient } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import type { Live } from '../../kube/objects.ts';
import type { System } from '../../util/system.ts';

export type EventNote = Explanation & { type: 'Normal' | 'Warning' };

const mostChangesTold = 10;

/** A reconcile that changes many children tells of the first few, and counts the rest. */
export function abridged(notes: readonly EventNote[]): EventNote[] {
  const changes = notes.filter(({ type }) => type === 'Normal');
  const warnings = notes.filter(({ type }) => type === 'Warning');
  const untold = changes.splice(mostChangesTold).length;
  const message = `Changed ${untold} more. The log lists them.`;
  if (untold > 0) changes.push({ type: 'Normal', reason: 'Changed', message });
  return [...changes, ...warnings];
}

/** Events are a courtesy: failing to record one does not fail the reconcile. */
export async function recordEvent(
  { clock, random, log }: System,
  kube: KubeClient,
  about: { live: Live; fieldManager: string },
  note: EventNote,
): Promise<void> {
  const { apiVersion, kind, metadata } = about.live;
  const { namespace, name, uid } = metadata;
  const now = timestamp(clock.now());
  const event: Event = {
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { namespace: namespace ?? 'default', name: `outrigger.${random.id()}` },
    involvedObject: { apiVersion, kind, namespace, name, uid },
    source: { component: about.fieldManager },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
    ...note,
  };
  try {
    await kube.create(Event, event);
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    log.warn('Event not recorded', { cause: error.message });
  }
}
