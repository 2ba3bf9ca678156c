// A suspension is among a cluster's overrides, where no GitOps tool can undo it.
import type { Overrides } from '../../extensions/rollout-policy/overrides.ts';
import { keyText, type Key } from '../../shared/messages/key.ts';
import { suspensionOf, type Signed } from '../../shared/runtime/suspensions.ts';
import { InputError } from '../generate/errors.ts';
import type { Entry } from './entry.ts';
import type { Fleet } from './fleet.ts';
import { keyIn, type Named } from './kinds.ts';
import { summariesIn } from './summaries.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Switch {
  cluster: string;
  /** Absent: the whole cluster. */
  object?: Key;
  /** False if it was so already. */
  changed: boolean;
}

/** Without an object, the clusters themselves. */
export async function suspend(
  fleet: Fleet,
  named: Named | undefined,
  signed: Signed,
): Promise<Switch[]> {
  if (named) await refuseTypo(fleet, named);
  return fleet.write(async (entry) => {
    const object = named && keyIn(named, await fleet.namespaceIn(entry));
    const changed = !suspensionOf(entry.orders, object);
    await entry.changeOverrides((overrides) => ({
      suspensions: [...without(overrides, object), { ...signed, object }],
    }));
    if (object) await entry.enqueue([{ v: 1, type: 'wake', object }]);
    return [{ cluster: entry.name, object, changed }];
  });
}

export function resume(fleet: Fleet, named: Named | undefined): Promise<Switch[]> {
  return fleet.write(async (entry) => {
    const object = named && keyIn(named, await fleet.namespaceIn(entry));
    const changed = suspensionOf(entry.orders, object) !== undefined;
    await entry.changeOverrides((overrides) => ({
      suspensions: without(overrides, object),
    }));
    // Also if nothing changed: an earlier run may have been cut off here.
    await (object ? entry.enqueue([{ v: 1, type: 'wake', object }]) : entry.resync());
    return [{ cluster: entry.name, object, changed }];
  });
}

function without(overrides: Overrides, object: Key | undefined): Overrides['suspensions'] {
  const found = suspensionOf(overrides, object);
  return overrides.suspensions.filter((each) => each !== found);
}

/** To suspend a misspelt name would look like success. A cluster that cannot be asked is no reason to refuse. */
async function refuseTypo(fleet: Fleet, named: Named): Promise<void> {
  const exists = async (entry: Entry, object: Key): Promise<boolean> => {
    if (entry.host !== 'worker' || (await fleet.hasContext(entry)))
      return (await (await fleet.reach(entry)).kube.get(named.kind, object)) !== undefined;
    const reported = await summariesIn(fleet, entry, {
      kinds: [named.kind],
      namespace: object.namespace,
    });
    return reported.some((each) => each.object.name === object.name);
  };
  const [absent] = await fleet.ask(async (entry) => {
    const object = keyIn(named, await fleet.namespaceIn(entry));
    return (await exists(entry, object)) ? [] : [`${entry.name} has no ${keyText(object)}.`];
  });
  if (absent) throw new InputError(`${absent} Nothing was suspended.`);
}
