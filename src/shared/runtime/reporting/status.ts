import { isDeepStrictEqual } from 'node:util';
import { appliedFields, keysIn } from '../../apply/field-sets.ts';
import type { InventoryEntry } from '../../apply/inventory.ts';
import type { AnyCondition, Result } from '../../kit/conditions.ts';
import { StandardStatus } from '../../kit/define-kind.ts';
import { TerminalError } from '../../kit/errors.ts';
import { remoteField, type PlacementStatus } from '../../kit/placement-status.ts';
import type { KubeClient } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import { fieldOf, type Live } from '../../kube/objects.ts';
import type { Clock } from '../../util/system.ts';
import { statusManagerOf } from '../reconcile/field-managers.ts';
import { annotateInventory, inventoryField } from '../reconcile/inventories.ts';
import type { Primary } from '../reconcile/primary.ts';
import { conditionsOf, revise, type Revision } from './status-conditions.ts';

/** What is left out stays as it is, so that a failure still shows what is in use. */
export interface StatusUpdate {
  verdict: Result;
  fields?: object;
  inventory?: InventoryEntry[];
  shares?: PlacementStatus[];
  /** The spec was not acted on, so the generation that was observed stays as it is. */
  isUnobserved?: boolean;
}

/**
 * One controller's share of one object's status. Fields are applied. So are conditions, while they
 * are all the controller's own. Once the list is shared, an apply could neither remove a summary
 * that another manager co-owns nor spare the rest of an atomic list, so it is patched as a whole.
 */
export class Status {
  readonly #subject: Primary;
  readonly #clock: Clock;

  constructor(subject: Primary, clock: Clock) {
    this.#subject = subject;
    this.#clock = clock;
  }

  get condition(): AnyCondition | undefined {
    const { live, role } = this.#subject;
    return conditionsOf(live).find(({ type }) => type === role.condition);
  }

  /** The status as it will be once the controller's fields are these. */
  preview(fields: object = {}): object {
    const { live, fieldManager } = this.#subject;
    const own = Object.keys(appliedStatus(live, fieldManager));
    const others = Object.entries(live.status ?? {}).filter(
      ([field]) => !own.includes(field) || field in StandardStatus.shape,
    );
    return { ...Object.fromEntries(others), ...fields };
  }

  /** Writes only what has changed. Fields go first, so that True is never seen ahead of them. */
  async update(kube: KubeClient, update: StatusUpdate): Promise<void> {
    const { role } = this.#subject;
    const last = update.isUnobserved ? this.condition?.observedGeneration : undefined;
    const generation = typeof last === 'number' ? last : this.#subject.generation;
    const { condition: type, controller } = role;
    if (update.inventory && !controller.kind.definition) {
      await annotateInventory(kube, this.#subject, update.inventory);
    }
    if (type === undefined) return;
    const revised = (live: Live): Revision =>
      revise(role, live, { type, verdict: update.verdict, generation, now: this.#clock.now() });
    await this.#subject.write(kube, (live) => this.#apply(kube, live, update, revised(live)));
    await this.#subject.write(kube, (live) => this.#patchConditions(kube, live, revised(live)));
  }

  async #apply(
    kube: KubeClient,
    live: Live,
    update: StatusUpdate,
    revision: Revision,
  ): Promise<Live> {
    const { role, fieldManager } = this.#subject;
    const { kind, name: controller } = role.controller;
    const current = appliedStatus(live, fieldManager);
    const { conditions, observedGeneration } = current;
    const appliesConditions = revision.isNews && this.#ownsAllConditions(live);
    const status = {
      ...(update.fields ? this.#ownFields(live, update.fields) : current),
      ...(kind.definition && {
        inventory: inventoryField(controller, live, update.inventory),
        remote: remoteField(controller, live, update.shares),
        conditions: appliesConditions ? revision.kept : conditions,
        observedGeneration: appliesConditions ? revision.observedGeneration : observedGeneration,
      }),
    };
    const lists = kind.definition && {
      inventory: inventoryField(controller, live),
      remote: remoteField(controller, live),
    };
    if (isDeepStrictEqual(onTheWire(status), onTheWire({ ...current, ...lists }))) return live;

    // A status apply ignores the uid, so only the resourceVersion keeps it off a namesake.
    const { namespace, name, resourceVersion } = live.metadata;
    const metadata = { namespace, name, resourceVersion };
    const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, status };
    return kube.apply(kind, object, { fieldManager, subresource: 'status' });
  }

  async #patchConditions(kube: KubeClient, live: Live, revision: Revision): Promise<Live> {
    if (!revision.isNews) return live;
    const { role, fieldManager } = this.#subject;
    const { kind } = role.controller;
    const status = { conditions: revision.all, observedGeneration: revision.observedGeneration };
    const options = { fieldManager, subresource: 'status' } as const;
    const patched = await kube.patch(kind, live.metadata, { status }, options);
    if (conditionsOf(patched).length > 0) return patched;
    throw new KubeError(`A ${kind.kind} has no status.conditions to keep a \`condition\` in.`);
  }

  #ownsAllConditions({ metadata }: Live): boolean {
    const { role, fieldManager } = this.#subject;
    const others = (metadata.managedFields ?? []).filter(
      ({ manager, operation }) => manager !== fieldManager || operation !== 'Apply',
    );
    return (
      role.siblings.length === 0 &&
      others.every(({ fieldsV1 = {} }) => !keysIn(fieldsV1, 'status').includes('conditions'))
    );
  }

  /** A field that a sibling keeps may be passed through, but two values for it would be a fight. */
  #ownFields(live: Live, fields: object): Record<string, unknown> {
    const own = Object.entries(fields).filter(([field, value]) => {
      const keeper = this.#subject.role.siblings.find(({ name }) =>
        Object.hasOwn(appliedStatus(live, statusManagerOf(name)), field),
      );
      if (!keeper || isDeepStrictEqual(value, fieldOf(live.status, field))) return !keeper;
      throw new TerminalError('Conflict', `The controller ${keeper.name} keeps status.${field}.`);
    });
    return Object.fromEntries(own);
  }
}

function appliedStatus(live: Live, fieldManager: string): Record<string, unknown> {
  const names = keysIn(appliedFields(live, fieldManager, 'status'), 'status');
  return Object.fromEntries(names.map((name) => [name, fieldOf(live.status, name)]));
}

function onTheWire(value: object): unknown {
  return JSON.parse(JSON.stringify(value));
}
