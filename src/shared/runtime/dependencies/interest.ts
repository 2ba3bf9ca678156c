// Has the watcher send the events of what has been read. It drops the rest: see src/watcher/event-filter.ts.
import type { App } from '../../kit/declarations.ts';
import { Lease } from '../../kube/built-in.ts';
import type { KubeClient } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import { allOfKind, contentOfKind, Interest, interestAnnotation } from '../../messages/interest.ts';
import { groupKindOf, kindText } from '../../messages/key.ts';
import { Batcher } from '../../util/batcher.ts';
import type { ClusterLease, Host } from '../ports.ts';
import type { Reconcile } from '../reconcile/run.ts';
import { isLostRace, retryAfterError, type Result } from '../result.ts';
import { unread, type SeenDependency } from './records.ts';
import { isClusterTopic, isObjectTopic, withoutStatus } from './topics.ts';

/** Each lost race is another invocation's win, and a cluster has few at a time. */
const mostRaces = 20;

/**
 * Publishes what the reconcile has read for the first time. The watcher keeps each event for longer than an
 * invocation lasts, so this may follow the reads. If it fails, a retry makes them again.
 */
export async function withInterest(run: Reconcile, result: Result): Promise<Result> {
  const { app, wakeup, tracker } = run;
  const published = interestOf(wakeup.last?.failures === 0 ? wakeup.stored : [], app);
  const names = [...interestOf(tracker.current, app).difference(published)];
  try {
    if (names.length > 0) await run.publishInterest(names);
    return result;
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return result.state === 'retrying' ? result : retryAfterError(error);
  }
}

/** The names that the watcher must know, to send all that these dependencies are to hear of. */
export function interestOf(dependencies: readonly SeenDependency[], app: App): Set<string> {
  const read = dependencies.filter((each) => isClusterTopic(each.topic) && each.version !== unread);
  const { objects = [], lists = [] } = Object.groupBy(read, ({ topic }) =>
    isObjectTopic(topic) ? 'objects' : 'lists',
  );
  const names = new Set(
    lists.map(({ topic }) => {
      const [, kind = '', namespace] = topic.split('/');
      return allOfKind(kind, namespace);
    }),
  );
  const reconciled = app.controllers.map(({ kind }) => kindText(groupKindOf(kind)));
  for (const { topic, variant, isManaged } of objects) {
    const [, kind = '', ...ref] = topic.split('/');
    if (isManaged ?? (names.has(allOfKind(kind)) || names.has(allOfKind(kind, ref.at(-2)))))
      continue;
    // Such events are sent in any case, so a name for each object would only fill the filter.
    const isSentAnyway = variant === withoutStatus && reconciled.includes(kind);
    names.add(isSentAnyway ? contentOfKind(kind) : [kind, ...ref].join('/'));
  }
  return names;
}

/** For one batch, whose reconciles share their calls. */
export function interestPublisher(
  { cluster, random }: Host,
  kube: KubeClient,
): ClusterLease['publishInterest'] {
  async function publish(names: readonly string[], race = 1): Promise<void> {
    const live = await kube.get(Lease, cluster.lease);
    const stored = Interest.of(live?.metadata);
    if (stored && names.every((name) => stored.has(name))) return;
    const interest = stored ?? new Interest(random.id());
    for (const name of names) interest.add(name);
    const metadata = {
      ...cluster.lease,
      // The server creates a missing object at any resourceVersion, and no stored one has "1".
      resourceVersion: live?.metadata.resourceVersion ?? '1',
      annotations: { [interestAnnotation]: interest.text },
    };
    const lease = { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata };
    try {
      await kube.apply(Lease, lease, { fieldManager: 'outrigger.dev/interest' });
    } catch (error) {
      if (!isLostRace(error) || race === mostRaces) throw error;
      await publish(names, race + 1);
    }
  }

  const batcher = new Batcher<readonly string[], void>();
  return (names) => batcher.join('', names, (all) => publish(all.flat()));
}
