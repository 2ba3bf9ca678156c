import pLimit from 'p-limit';
import type { KubeClient } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import type { Kind } from '../../kube/kind.ts';
import type { ObjectRef } from '../../kube/objects.ts';
import { missing, objectVersion } from '../../messages/key.ts';
import type { Dependency } from './records.ts';
import { objectIn } from './topics.ts';

type Wanted = { topic: string; kind: Kind; ref: ObjectRef };

/** Fewer objects of a namespace are asked for one by one. */
const fewestWorthListing = 3;
/** A list may bring this many objects for each that is wanted, so its cost follows theirs. */
const listedForEach = 5;

/** By topic, the versions of the objects that these depend on. One that may not be read is left out. */
export async function liveVersions(
  kube: KubeClient,
  dependencies: readonly Dependency[],
  kinds: readonly Kind[],
): Promise<Map<string, string>> {
  const wanted = [...new Set(dependencies.map(({ topic }) => topic))].flatMap((topic) => {
    const object = objectIn(topic, kinds);
    return object ? { topic, ...object } : [];
  });
  const versions = new Map<string, string>();
  const limit = pLimit(10);

  async function list(group: Wanted[]): Promise<void> {
    const [first] = group;
    if (!first || group.length < fewestWorthListing) return;
    const options = { namespace: first.ref.namespace, limit: group.length * listedForEach };
    const { items, metadata } = await kube.listMetadata(first.kind, options);
    const listed = new Map(items.map((item) => [item.metadata.name, item.metadata]));
    for (const { topic, ref } of group) {
      const live = listed.get(ref.name);
      if (live || !metadata.continue) versions.set(topic, live ? objectVersion(live) : missing);
    }
  }

  async function get({ topic, kind, ref }: Wanted): Promise<void> {
    if (!versions.has(topic)) versions.set(topic, objectVersion(await kube.getMetadata(kind, ref)));
  }

  const groups = Map.groupBy(wanted, ({ topic }) => topic.slice(0, topic.lastIndexOf('/')));
  await limit.map(groups.values(), (group) => list(group).catch(unlessRefused));
  await limit.map(wanted, (each) => get(each).catch(unlessRefused));
  return versions;
}

/** The key's own reconcile will report it. */
function unlessRefused(error: unknown): void {
  if (!hasStatus(error, 403) && !hasStatus(error, 404)) throw error;
}
