import { isDeepStrictEqual } from 'node:util';
import { appliedFields, keysIn } from '../../apply/field-sets.ts';
import { conditionType } from '../../kit/declarations.ts';
import { StandardStatus } from '../../kit/define-kind.ts';
import { TerminalError } from '../../kit/errors.ts';
import { placementsIn } from '../../kit/placement-status.ts';
import type { KubeClient } from '../../kube/client.ts';
import { KubeError } from '../../kube/errors.ts';
import { fieldOf, type Live } from '../../kube/objects.ts';
import { statusManagerOf } from '../reconcile/field-managers.ts';
import { annotateInventory, inventoryIn } from '../reconcile/inventories.ts';
import type { Primary } from '../reconcile/primary.ts';
import type { StatusUpdate } from '../result.ts';
import { conditionsOf, revise, type AnyCondition, type Revision, ownClaim } from './conditions.ts';

/** The condition that the controller keeps, as the object now has it. */
export function ownCondition({ live, run }: Primary): AnyCondition | undefined {
  const own = conditionType(run.controller, run.app);
  return conditionsOf(live).find(({ type }) => type === own);
}

/** The status as it will be once the controller's fields are these. */
export function previewStatus({ live, fieldManager }: Primary, fields: object = {}): object {
  const own = Object.keys(appliedStatus(live, fieldManager));
  const others = Object.entries(live.status ?? {}).filter(
    ([field]) => !own.includes(field) || field in StandardStatus.shape,
  );
  return { ...Object.fromEntries(others), ...fields };
}

/**
 * Writes what has changed of one controller's part of the status. Fields go first, so that True is
 * never seen ahead of them. They are applied, and so are conditions while they are all the controller's
 * own. Once the list is shared, an apply could neither remove a summary that another manager co-owns
 * nor spare the rest of an atomic list, so it is patched as a whole.
 */
export async function writeStatus(
  primary: Primary,
  kube: KubeClient,
  update: StatusUpdate,
): Promise<void> {
  const { run, fieldManager } = primary;
  const { kind } = run.controller;
  const last = update.isUnobserved ? ownCondition(primary)?.observedGeneration : undefined;
  const generation = typeof last === 'number' ? last : primary.generation;
  if (update.inventory && !kind.definition)
    await annotateInventory(primary, update.inventory, kube);
  const type = conditionType(run.controller, run.app);
  if (type === undefined) return;
  const options = { fieldManager, subresource: 'status' } as const;
  const claim = ownClaim(type, update.result, generation);
  const revised = (live: Live): Revision => revise(run, live, claim, update.result);

  await primary.write(kube, async (live) => {
    const status = statusToApply(primary, update, revised(live));
    if (!status) return live;
    // A status apply ignores the uid, so only the resourceVersion keeps it off a namesake.
    const { namespace, name, resourceVersion } = live.metadata;
    const metadata = { namespace, name, resourceVersion };
    const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, status };
    return kube.apply(kind, object, options);
  });
  await primary.write(kube, async (live) => {
    const { isNews, all: conditions, observedGeneration } = revised(live);
    if (!isNews) return live;
    const status = { conditions, observedGeneration };
    const patched = await kube.patch(kind, live.metadata, { status }, options);
    if (conditionsOf(patched).length > 0) return patched;
    throw new KubeError(`A ${kind.kind} has no status.conditions to keep a \`condition\` in.`);
  });
}

/** Nothing, if the object has it already. */
function statusToApply(
  primary: Primary,
  update: StatusUpdate,
  revision: Revision,
): object | undefined {
  const { live, fieldManager, run } = primary;
  const { kind, name: controller } = run.controller;
  const current = appliedStatus(live, fieldManager);
  const { conditions, observedGeneration } = current;
  const appliesConditions = revision.isNews && ownsAllConditions(primary);
  // Each controller has its own part of these two lists.
  const own = (list: unknown[]): object | undefined =>
    list.length > 0 ? { [controller]: list } : undefined;
  const lists = kind.definition && {
    inventory: own(inventoryIn(live, controller)),
    remote: own(placementsIn(live, controller)),
  };
  const status = {
    ...(update.fields ? ownFields(primary, update.fields) : current),
    ...(lists && {
      inventory: update.inventory ? own(update.inventory) : lists.inventory,
      remote: update.remote ? own(update.remote) : lists.remote,
      conditions: appliesConditions ? revision.kept : conditions,
      observedGeneration: appliesConditions ? revision.observedGeneration : observedGeneration,
    }),
  };
  const isSame = isDeepStrictEqual(onTheWire(status), onTheWire({ ...current, ...lists }));
  return isSame ? undefined : status;
}

function ownsAllConditions({ live, fieldManager, run }: Primary): boolean {
  const others = (live.metadata.managedFields ?? []).filter(
    ({ manager, operation }) => manager !== fieldManager || operation !== 'Apply',
  );
  return (
    run.siblings.length === 0 &&
    others.every(({ fieldsV1 = {} }) => !keysIn(fieldsV1, 'status').includes('conditions'))
  );
}

/** A field that a sibling keeps may be passed through, but two values for it would be a fight. */
function ownFields({ live, run }: Primary, fields: object): Record<string, unknown> {
  const own = Object.entries(fields).filter(([field, value]) => {
    const keeper = run.siblings.find(({ name }) =>
      Object.hasOwn(appliedStatus(live, statusManagerOf(name)), field),
    );
    if (!keeper || isDeepStrictEqual(value, fieldOf(live.status, field))) return !keeper;
    throw new TerminalError('Conflict', `The controller ${keeper.name} keeps status.${field}.`);
  });
  return Object.fromEntries(own);
}

function appliedStatus(live: Live, fieldManager: string): Record<string, unknown> {
  const names = keysIn(appliedFields(live, fieldManager, 'status'), 'status');
  return Object.fromEntries(names.map((name) => [name, fieldOf(live.status, name)]));
}

function onTheWire(value: object): unknown {
  return JSON.parse(JSON.stringify(value));
}
