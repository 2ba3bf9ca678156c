import * as z from 'zod';
import { InventoryEntry } from '../../apply/inventory.ts';
import type { AnyController } from '../../kit/controller.ts';
import { TerminalError } from '../../kit/errors.ts';
import type { KubeClient } from '../../kube/client.ts';
import { fieldOf, type Live } from '../../kube/objects.ts';
import type { Primary } from './primary.ts';

// A kind that the app defines keeps its inventories in status. Any other has only its annotations.
const annotationOf = (controller: string): string => `inventory.outrigger.dev/${controller}`;

const InStatus = z.array(InventoryEntry);
/** Whoever may edit the object may write these. A uid would let them claim an object that is not ours. */
const Annotated = z.array(InventoryEntry.omit({ uid: true }));

export function inventoryOf(controller: AnyController, live: Live): InventoryEntry[] {
  if (controller.kind.definition) return inventoryIn(live, controller.name);
  const annotation = annotationOf(controller.name);
  try {
    return Annotated.parse(JSON.parse(live.metadata.annotations?.[annotation] ?? '[]'));
  } catch {
    throw new TerminalError(
      'InvalidInventory',
      `The annotation ${annotation} has been damaged. Restore it, or remove it.`,
    );
  }
}

export async function annotateInventory(
  primary: Primary,
  entries: readonly InventoryEntry[],
  kube?: KubeClient,
): Promise<void> {
  const annotation = annotationOf(primary.run.controller.name);
  // Sorted, so that the list from before the apply and the one from after it are the same text.
  const items = Annotated.parse(entries).map((entry) => JSON.stringify(entry));
  const text = items.length > 0 ? `[${items.sort().join(',')}]` : null;
  await primary.patchMetadata(
    ({ annotations }) =>
      (annotations?.[annotation] ?? null) === text
        ? undefined
        : { annotations: { [annotation]: text } },
    kube,
  );
}

export function inventoryIn(live: Live, controller: string): InventoryEntry[] {
  const entries = fieldOf(fieldOf(live.status, 'inventory'), controller);
  return InStatus.parse(entries ?? []);
}
