import type { ListQuery } from '../../kit/context.ts';
import type { Index } from '../../kit/define-index.ts';
import { RetryableError } from '../../kit/errors.ts';
import type { Kube } from '../../kube/client.ts';
import { mayOutlastDeletion } from '../../kube/deletion.ts';
import type { Kind } from '../../kube/kind.ts';
import type { Live, ObjectRef } from '../../kube/objects.ts';
import { selectorText } from '../../kube/selectors.ts';
import { keyOf, objectVersion, groupKindOf } from '../../messages/key.ts';
import { dependencyId, type Dependency, type SeenDependency } from './records.ts';
import {
  indexTopic,
  listTopic,
  objectIn,
  objectTopic,
  wholeObject,
  withoutStatus,
} from './topics.ts';
import type { DependencyTracker } from './tracker.ts';

const maxListings = 4;
/** A key that has read more is likely to read them side by side anyway. */
const mostPrefetched = 8;

/** What one reconcile has read of its cluster. Each read stores its dependency first, and none outlives the reconcile. */
export class ObjectReader {
  readonly #kube: Pick<Kube, 'get' | 'list'>;
  readonly #tracker: DependencyTracker;
  readonly #fieldManager: string;
  readonly #prefetched = new Map<string, Promise<Live | undefined>>();
  readonly #objects = new Map<string, Promise<Live | undefined>>();
  /** The topics of what the controller has seen, as against what was read to apply its children. */
  readonly #consulted = new Set<string>();
  /** The topics of what may outlast its deletion. */
  readonly #slowToGo = new Set<string>();
  #outdated = false;

  constructor(kube: Pick<Kube, 'get' | 'list'>, tracker: DependencyTracker, fieldManager: string) {
    this.#kube = kube;
    this.#tracker = tracker;
    this.#fieldManager = fieldManager;
  }

  /** Starts to read the objects among these dependencies, which must be in the index, before they are asked for. */
  prefetch(dependencies: readonly Dependency[], kinds: readonly Kind[]): void {
    for (const dependency of dependencies.length > mostPrefetched ? [] : dependencies) {
      const object = objectIn(dependency.topic, kinds);
      if (!object) continue;
      const reading = this.#kube.get(object.kind, object.ref);
      // Whoever asks for it gets the failure.
      reading.catch(() => undefined);
      this.#prefetched.set(dependencyId(dependency) + object.kind.apiVersion, reading);
    }
  }

  /** For an apply, to which status is nothing. It builds on what the controller saw, if it looked. */
  child(kind: Kind, ref: ObjectRef): Promise<Live | undefined> {
    const seen = this.#objects.get(dependencyId(onObject(kind, ref)));
    return seen ?? this.#live(kind, ref, withoutStatus);
  }

  hasRead(kind: Kind, ref: ObjectRef): boolean {
    return [wholeObject, withoutStatus].some((variant) =>
      this.#objects.has(dependencyId(onObject(kind, ref, variant))),
    );
  }

  /** In place of `child`, for one that is to be created unread. */
  announceChild(kind: Kind, ref: ObjectRef): Promise<void> {
    return this.#tracker.announce([onObject(kind, ref, withoutStatus)]);
  }

  /** Its creation has shown that the child was missing. */
  sawMissing(kind: Kind, ref: ObjectRef): void {
    const dependency = onObject(kind, ref, withoutStatus);
    this.#saw(dependency, undefined);
    this.#objects.set(dependencyId(dependency), Promise.resolve(undefined));
  }

  async get(kind: Kind, ref: ObjectRef, ignoreStatus = false): Promise<Live | undefined> {
    this.#consulted.add(onObject(kind, ref).topic);
    const live = await this.#live(kind, ref, ignoreStatus ? withoutStatus : wholeObject);
    return live && structuredClone(ignoreStatus ? { ...live, status: undefined } : live);
  }

  list(kind: Kind, query: ListQuery): Promise<Live[]> {
    return this.#matches(kind, query, [kindTopic(kind, query)], () => true);
  }

  async lookup(index: Index, keys: readonly string[], query: ListQuery): Promise<Live[]> {
    const { kind } = index;
    const wanted = new Set(keys);
    const faults: unknown[] = [];
    const hasKey = (live: Live): boolean => {
      try {
        return index.keys(kind.parse(live)).some((key) => wanted.has(key));
      } catch (error) {
        // Counted as a match, the object becomes a dependency, and so its fix wakes the controller.
        return faults.push(error) > 0;
      }
    };
    const namespace = kind.namespaced ? query.namespace : undefined;
    const topics = Array.from(wanted, (key) => indexTopic(index, key, namespace));
    const matches = await this.#matches(kind, query, topics, hasKey);
    if (faults.length > 0) throw faults[0];
    return matches;
  }

  /** Notes a write that was conditional on the version `base`. Its event will be no news. */
  written(kind: Kind, ref: ObjectRef, base: string | undefined, result: Live | undefined): void {
    // To take it for gone would make the event of its real end no news.
    const mayLinger = !result && this.#slowToGo.has(onObject(kind, ref).topic);
    for (const variant of [wholeObject, withoutStatus]) {
      const dependency = onObject(kind, ref, variant);
      this.#prefetched.delete(dependencyId(dependency) + kind.apiVersion);
      if (this.#tracker.wrote(dependency, mayLinger ? undefined : base, this.#sightOf(result))) {
        this.#objects.set(dependencyId(dependency), Promise.resolve(result));
      } else this.#objects.delete(dependencyId(dependency));
    }
  }

  async childWritten(kind: Kind, ref: ObjectRef, result: Live | undefined): Promise<void> {
    const before = await this.child(kind, ref);
    this.written(kind, ref, objectVersion(before?.metadata), result);
    const topics = [onObject(kind, ref).topic, kindTopic(kind, {}), kindTopic(kind, ref)];
    if (topics.some((topic) => this.#consulted.has(topic))) this.#outdated = true;
  }

  /** Whether a child that the controller has seen, or could have in a list, has been written since. */
  takeOutdated(): boolean {
    const outdated = this.#outdated;
    this.#outdated = false;
    this.#consulted.clear();
    return outdated;
  }

  /** A reconcile reads each object once, so it acts on one version of it. */
  #live(kind: Kind, ref: ObjectRef, variant: string): Promise<Live | undefined> {
    const dependency = onObject(kind, ref, variant);
    const read = async (): Promise<Live | undefined> => {
      await this.#tracker.announce([dependency]);
      const prefetched = this.#prefetched.get(dependencyId(dependency) + kind.apiVersion);
      const live = await (prefetched ?? this.#kube.get(kind, ref));
      this.#saw(dependency, live);
      return live;
    };
    const reading = this.#objects.get(dependencyId(dependency)) ?? read();
    this.#objects.set(dependencyId(dependency), reading);
    return reading;
  }

  #saw(dependency: Dependency, live: Live | undefined): void {
    this.#tracker.saw(dependency, this.#sightOf(live));
    if (live && mayOutlastDeletion(live)) this.#slowToGo.add(dependency.topic);
  }

  #sightOf(live: Live | undefined): Pick<SeenDependency, 'version' | 'isManaged'> {
    const isManaged = live?.metadata.managedFields?.some(
      ({ manager }) => manager === this.#fieldManager,
    );
    return { version: objectVersion(live?.metadata), isManaged: isManaged === true || undefined };
  }

  async #matches(
    kind: Kind,
    query: ListQuery,
    topics: readonly string[],
    matches: (live: Live) => boolean,
  ): Promise<Live[]> {
    const tracker = this.#tracker;
    const labelSelector = selectorText(query.labelSelector);
    const options = { namespace: query.namespace, labelSelector };
    const memberships = topics.map((topic) => ({ topic, variant: wholeObject }));
    this.#consulted.add(kindTopic(kind, query));
    await tracker.announce(memberships);

    // A match is known only once it has been read, too late to announce it: so list again.
    for (let listing = 1; listing <= maxListings; listing++) {
      const objects = (await this.#kube.list(kind, options)).filter(matches);
      const members = objects.map(({ metadata }) => onObject(kind, metadata));
      const covered = members.every((member) => tracker.isAnnounced(member));
      await tracker.announce(members);
      if (!covered) continue;
      for (const membership of memberships) tracker.saw(membership, { version: 'listed' });
      for (const live of objects) this.#saw(onObject(kind, live.metadata), live);
      return objects;
    }
    throw new RetryableError('ListUnsettled', `New ${kind.plural} keep appearing in the list.`);
  }
}

function onObject(kind: Kind, ref: ObjectRef, variant = wholeObject): Dependency {
  return { topic: objectTopic(keyOf(kind, ref)), variant };
}

function kindTopic(kind: Kind, { namespace }: ListQuery): string {
  return listTopic(groupKindOf(kind), kind.namespaced ? namespace : undefined);
}
