// The person who owns a generated value. They never destroy its last copy, and so may never lose it.
import { companionName } from '../../../src/controllers/external/generated/companion.ts';
import { isMarked } from '../../../src/controllers/external/generated/mark.ts';
import { fieldOf, type KubeObject, type Live } from '../../../src/shared/kube/objects.ts';
import { home } from '../app.ts';
import { isOurs } from '../checks/invariants.ts';
import { readyOf } from '../checks/observations.ts';
import type { Change, Place } from '../models/object-store.ts';
import type { GeneratingAction, GeneratingSpec, Part } from '../steps.ts';
import type { World } from '../world.ts';

const apiVersion = 'outrigger.dev/v1';
const name = 'g';
const places: Record<Part, Place> = {
  object: { kind: 'ExternalSecret', namespace: home, name },
  target: { kind: 'Secret', namespace: home, name },
  companion: {
    kind: 'Secret',
    namespace: home,
    name: companionName({ kind: 'ExternalSecret', metadata: { name } }),
  },
};
const parts = ['object', 'target', 'companion'] as const;

export class ValueOwner {
  readonly #world: World;
  #spec: GeneratingSpec | undefined;
  #forceSyncs = 0;
  /** What has been wiped, and not restored yet. */
  readonly #backup = new Map<Part, KubeObject>();
  readonly #values = new Set<unknown>();

  constructor(world: World) {
    this.#world = world;
    world.objects.listeners.add((change) => this.#watch(change));
  }

  act(action: GeneratingAction): void {
    if (action.do === 'restore') this.#restore(action.part);
    else if (this.#backup.size === 0) this.#change(action);
    if (this.#backup.size === 0 && action.do !== 'restore') this.#apply();
  }

  #change(action: GeneratingAction): void {
    if (action.do === 'set generating') this.#spec = action.spec;
    else if (action.do === 'force-sync') this.#forceSyncs++;
    else if (!this.#isAtRest()) return;
    else if (action.do === 'lose') this.#delete(action.part);
    else if (action.do === 'back up and wipe') this.#wipe();
    else if (this.#spec?.creationPolicy !== 'Owner') this.#delete('object');
  }

  restoreAll(): void {
    for (const part of parts) this.#restore(part);
  }

  /** All that is not as it should be, once the faults are over. */
  discrepancies(): string[] {
    const [object, target, companion] = parts.map((part) => this.#get(part));
    if (!object || !this.#spec) return [];
    const { creationPolicy, isFailing } = this.#spec;
    const reason = String(readyOf(object)?.reason);
    // An orphan that was deleted comes back only after an interval.
    const reasons = isFailing ? ['KeyNotFound'] : target ? ['Synced'] : ['TargetMissing'];
    const isAmiss = (live: Live | undefined): boolean =>
      live !== undefined &&
      (live.metadata.ownerReferences !== undefined) !== (creationPolicy === 'Owner');
    const isBound = fieldOf(object.status, 'binding') !== undefined;
    return [
      ...(reasons.includes(reason) ? [] : [`says ${reason}`]),
      ...(isBound && [target, companion].some(isAmiss)
        ? [`does not own as ${creationPolicy} says`]
        : []),
      ...(isFailing || (companion && isMarked(object)) ? [] : ['has no companion, or no mark']),
    ];
  }

  #watch(change: Change): void {
    const { after } = change;
    if (!isOurs(change) || after?.kind !== 'Secret' || after.metadata.name !== name) return;
    const value = fieldOf(fieldOf(after, 'data'), 'uuid');
    if (this.#values.add(value).size > 1 + this.#forceSyncs)
      this.#world.violate(
        'A generated value stays',
        value === undefined ? 'it is gone' : 'it was replaced',
      );
  }

  /** Both copies are there, and status speaks of the spec and the last request. */
  #isAtRest(): boolean {
    const [object, target, companion] = parts.map((part) => this.#get(part));
    return (
      object !== undefined &&
      isMarked(object) &&
      [target, companion].every((live) => live !== undefined) &&
      readyOf(object)?.observedGeneration === object.metadata.generation &&
      ['Synced', 'KeyNotFound'].includes(String(readyOf(object)?.reason)) &&
      this.#values.size === 1 + this.#forceSyncs &&
      fieldOf(object.status, 'generatedTime') ===
        companion?.metadata.annotations?.['outrigger.dev/generated-at']
    );
  }

  #wipe(): void {
    for (const part of parts) {
      const live = this.#get(part);
      if (!live) continue;
      const { namespace, labels, annotations } = live.metadata;
      const metadata = { namespace, name: live.metadata.name, labels, annotations };
      this.#backup.set(part, { ...live, metadata, status: undefined });
      this.#delete(part);
    }
  }

  /** As a backup tool does, it passes over what exists. */
  #restore(part: Part): void {
    const object = this.#backup.get(part);
    this.#backup.delete(part);
    if (object && !this.#get(part)) this.#world.objects.apply(object, 'backup');
  }

  #apply(): void {
    if (!this.#spec) return;
    const { objects } = this.#world;
    const { by, creationPolicy, isFailing, label } = this.#spec;
    objects.apply({ apiVersion, kind: 'UUID', metadata: { namespace: home, name } }, 'user');
    const spec = {
      backendRef: { name: 'aws' },
      data: [{ secretKey: 'key', remoteRef: { key: isFailing ? 'absent' : 'k1' } }],
      dataFrom:
        by === 'generator' ? [{ sourceRef: { generatorRef: { kind: 'UUID', name } } }] : undefined,
      target: {
        creationPolicy,
        template: by === 'template' ? { data: { uuid: '{{ uuidv4 }}' } } : undefined,
      },
    };
    const annotations =
      this.#forceSyncs > 0 ? { 'force-sync': String(this.#forceSyncs) } : undefined;
    const metadata = { namespace: home, name, labels: { label }, annotations };
    objects.apply({ apiVersion, kind: 'ExternalSecret', metadata, spec }, 'user');
  }

  #get(part: Part): Live | undefined {
    return this.#world.objects.get(places[part]);
  }

  #delete(part: Part): void {
    this.#world.objects.delete(places[part], 'user');
  }
}
