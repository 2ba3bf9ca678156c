import { ConfigMap } from '../../shared/kube/built-in.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import type { ObjectRef } from '../../shared/kube/objects.ts';
import { isLostRace } from '../../shared/runtime/result.ts';

/** Its value says which of a host's objects it is on. */
export const mirrorLabel = 'outrigger.dev/mirror';

export const mirrorManager = { fieldManager: 'outrigger' };

export type Data = Readonly<Record<string, string | undefined>>;

/** Each lost race is somebody else's win, and there are few writers. */
const mostRaces = 20;

/** The chart's roles name each of these. */
export const mirrorRef = (lease: ObjectRef, suffix: string): ObjectRef => ({
  namespace: lease.namespace,
  name: `${lease.name}-${suffix}`,
});

/** One of the ConfigMaps that a host keeps beside its Lease. No release owns them, so they outlast a change of host. */
export class MirrorMap {
  readonly ref: ObjectRef;
  readonly #kube: KubeClient;
  readonly #suffix: string;

  constructor(kube: KubeClient, lease: ObjectRef, suffix: string) {
    this.ref = mirrorRef(lease, suffix);
    this.#kube = kube;
    this.#suffix = suffix;
  }

  /** Nothing, if there is no such ConfigMap. */
  async read(): Promise<Data | undefined> {
    const live = await this.#kube.get(ConfigMap, this.ref);
    return live && (ConfigMap.parse(live).data ?? {});
  }

  /** Sets some keys, and removes those that are undefined. No other writer's change is lost. */
  async change(
    changesTo: (data: Data | undefined) => Data | Promise<Data>,
    race = 1,
  ): Promise<void> {
    const live = await this.#kube.get(ConfigMap, this.ref);
    const data = live && (ConfigMap.parse(live).data ?? {});
    const changes = Object.entries(await changesTo(data)).filter(
      ([key, text]) => text !== data?.[key],
    );
    if (live && changes.length === 0) return;
    try {
      await (live ? this.#patch(live.metadata, changes) : this.#create(changes));
    } catch (error) {
      if (!isLostRace(error) || race === mostRaces) throw error;
      await this.change(changesTo, race + 1);
    }
  }

  /** The same for keys that nobody else writes. The ConfigMap must be there. */
  set(data: Data): Promise<unknown> {
    return this.#patch(this.ref, Object.entries(data));
  }

  #patch(target: ObjectRef, changes: [string, string | undefined][]): Promise<unknown> {
    const data = Object.fromEntries(changes.map(([key, text]) => [key, text ?? null]));
    return this.#kube.patch(ConfigMap, target, { data }, mirrorManager);
  }

  /** By an apply, as RBAC cannot limit a POST to one name. */
  #create(changes: [string, string | undefined][]): Promise<unknown> {
    const labels = { [mirrorLabel]: this.#suffix };
    const metadata = { ...this.ref, labels, resourceVersion: '1' };
    const object = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      data: Object.fromEntries(changes),
    };
    return this.#kube.apply(ConfigMap, object, mirrorManager);
  }
}
