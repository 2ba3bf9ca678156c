// Keeps a cluster's mirror in step with its cell, for the functions and for a worker.
import * as z from 'zod';
import {
  changesSince,
  idsOf,
  locationsIn,
  OverrideChanges,
} from '../../extensions/rollout-policy/handover.ts';
import type { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { CellSettings, type MirroredSettings, type SettingsMirror } from './settings.ts';
import { signatureOf } from './signature.ts';

/** What a cell takes on from the host that served a cluster before it. */
export const Inheritance = OverrideChanges.extend({
  /** With another key, every digest in a status or on a workload would differ. */
  digestKey: z.string().min(32).max(128).optional(),
});
export type Inheritance = z.infer<typeof Inheritance>;

export interface FromCell {
  settings: CellSettings;
  digestKey: string;
  overrides: Overrides;
}

export interface CellSide {
  /** The overrides are those about what the cluster reads, and about these locations. */
  read(locations: readonly string[]): Promise<FromCell>;
  inherit(inheritance: Inheritance): Promise<unknown>;
}

/** Only for whoever holds the Lease, or is about to take it from a host that has gone. */
export async function mirrorCell(mirror: SettingsMirror, cell: CellSide): Promise<FromCell> {
  let digestKey = '';
  const stored = await mirror.change(async (found) => {
    const locations = found ? locationsIn(found.overrides) : [];
    let current = await cell.read(locations);
    const inheritance = found && (await inheritanceIn(found, current.settings, mirror));
    if (inheritance) {
      await cell.inherit(inheritance);
      current = await cell.read(locations);
    }
    const { settings, overrides } = current;
    ({ digestKey } = current);
    await mirror.setDigestKey(digestKey);
    const signature = signatureOf(CellSettings.parse(settings), digestKey);
    return { cell: { ...settings, signature, overrideIds: idsOf(overrides) }, overrides };
  });
  return { settings: CellSettings.parse(stored.cell), digestKey, overrides: stored.overrides };
}

/** Copies the overrides alone. It takes nothing on, and so leaves another host's mirror as it is. */
export async function mirrorOverrides(mirror: SettingsMirror, cell: CellSide): Promise<void> {
  const first = await mirror.read();
  if (!first) return;
  await mirror.change(async (found = first) => {
    const { settings, overrides } = await cell.read(locationsIn(found.overrides));
    if (found.standalone || found.cell?.queueArn !== settings.queueArn) return found;
    return { cell: { ...found.cell, overrideIds: idsOf(overrides) }, overrides };
  });
}

/** What the cell last said, for while it does not answer. Nothing if that is missing, or has been edited. */
export async function lastFromCell(mirror: SettingsMirror): Promise<FromCell | undefined> {
  const [found, digestKey] = await Promise.all([mirror.read(), mirror.digestKey()]);
  if (!found?.cell || digestKey === undefined) return undefined;
  const settings = CellSettings.parse(found.cell);
  const isSigned = found.cell.signature === signatureOf(settings, digestKey);
  return isSigned ? { settings, digestKey, overrides: found.overrides } : undefined;
}

async function inheritanceIn(
  { cell, standalone, overrides }: MirroredSettings,
  { queueArn }: CellSettings,
  mirror: SettingsMirror,
): Promise<Inheritance | undefined> {
  const isOwn = cell?.queueArn === queueArn;
  if (!standalone && (isOwn || !cell)) return undefined;
  // A cluster that leaves one cell for another is suspended only to stop the first.
  const suspensions = overrides.suspensions.filter(({ object }) => standalone ?? object);
  const changes = changesSince(isOwn ? cell.overrideIds : [], { ...overrides, suspensions });
  return { ...changes, digestKey: await mirror.digestKey() };
}
