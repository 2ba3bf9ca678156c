import { isDeepStrictEqual } from 'node:util';
import { appliedFields, keysIn } from '../apply/field-sets.ts';
import type { InventoryEntry } from '../apply/inventory.ts';
import type { Clock } from '../host/host.ts';
import type { KubeClient } from '../kube/client.ts';
import { fieldOf, type Live } from '../kube/objects.ts';
import { conditionsFor, type Condition, type Verdict } from './conditions.ts';
import { StandardStatus } from './define-kind.ts';
import type { Subject } from './subject.ts';

/** What is left out stays as it is, so that a failure still shows what is in use. */
export interface StatusUpdate {
  verdict: Verdict;
  fields?: object;
  inventory?: InventoryEntry[];
}

/** One controller's share of one object's status. */
export class Status {
  readonly #subject: Subject;
  readonly #clock: Clock;

  constructor(subject: Subject, clock: Clock) {
    this.#subject = subject;
    this.#clock = clock;
  }

  get inventory(): InventoryEntry[] {
    const { live, controller } = this.#subject;
    const inventories = Object.entries(standardStatus(live).inventory ?? {});
    return inventories.find(([name]) => name === controller.name)?.[1] ?? [];
  }

  get ready(): Condition | undefined {
    return standardStatus(this.#subject.live).conditions?.find(({ type }) => type === 'Ready');
  }

  /** Writes only if that changes something. */
  async update(kube: KubeClient, update: StatusUpdate): Promise<void> {
    const { controller, fieldManager, generation } = this.#subject;
    await this.#subject.write(kube, async (live) => {
      const { observedGeneration, conditions = [] } = standardStatus(live);
      const current = {
        ...ownFields(live, fieldManager),
        observedGeneration,
        conditions: conditions.filter(({ type }) => ownTypes.includes(type)),
        inventory: inventoryField(controller.name, this.inventory),
      };
      const status = {
        ...(update.fields ?? ownFields(live, fieldManager)),
        observedGeneration: generation,
        conditions: conditionsFor(update.verdict, conditions, generation, this.#clock.now()),
        inventory: inventoryField(controller.name, update.inventory ?? this.inventory),
      };
      if (isDeepStrictEqual(onTheWire(status), onTheWire(current))) return live;

      // A status apply ignores the uid, so only the resourceVersion keeps it off a namesake.
      const { namespace, name, resourceVersion } = live.metadata;
      const { apiVersion, kind } = live;
      const object = { apiVersion, kind, metadata: { namespace, name, resourceVersion }, status };
      return kube.apply(controller.kind, object, { fieldManager, subresource: 'status' });
    });
  }
}

const ownTypes = ['Ready', 'Reconciling', 'Stalled'];

function standardStatus(live: Live): StandardStatus {
  return StandardStatus.parse(live.status ?? {});
}

function ownFields(live: Live, fieldManager: string): Record<string, unknown> {
  const names = keysIn(appliedFields(live, fieldManager, 'status'), 'status');
  return Object.fromEntries(
    names
      .filter((name) => !Object.hasOwn(StandardStatus.shape, name))
      .map((name) => [name, fieldOf(live.status, name)]),
  );
}

function inventoryField(
  controller: string,
  entries: InventoryEntry[],
): StandardStatus['inventory'] {
  return entries.length > 0 ? { [controller]: entries } : undefined;
}

function onTheWire(value: object): unknown {
  return JSON.parse(JSON.stringify(value));
}
