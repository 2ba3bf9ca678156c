import type { Fleet } from '../../tools/fleet/fleet.ts';
import { kindCalled } from '../../tools/fleet/kinds.ts';
import { listable } from '../../tools/fleet/objects.ts';
import { summariesIn } from '../../tools/fleet/summaries.ts';
import type { ObjectStatus } from '../../tools/fleet/summary.ts';
import { note, type Options, type Report } from './report.ts';
import { age, type Field, listing } from './table.ts';

const tones = { True: 'green', False: 'red', Unknown: 'yellow' } as const;

export const placeColumns = {
  CLUSTER: ({ cluster }: Pick<ObjectStatus, 'cluster'>): Field => cluster,
  NAMESPACE: ({ namespace }: Pick<ObjectStatus, 'namespace'>): Field => namespace,
  OBJECT: ({ kind, name }: Pick<ObjectStatus, 'kind' | 'name'>): Field => `${kind}/${name}`,
};

export async function get(
  fleet: Fleet,
  typed: string | undefined,
  given: string | undefined,
  options: Options,
): Promise<Report> {
  const [kind, name = given] = typed?.split(/\/(.*)/s) ?? [];
  const kinds = kind === undefined ? undefined : [listable(await kindCalled(fleet, kind))];
  const all = await fleet.ask(async (entry) =>
    (await summariesIn(fleet, entry, { kinds, namespace: options.namespace }))
      .map(({ object }) => object)
      .filter((object) => object.name === (name ?? object.name)),
  );
  const objects = all.filter(({ ready }) => !options.notReady || ready !== 'True');
  if (objects.length === 0)
    note(all.length > 0 ? 'Every object is ready.' : 'There is no such object.');
  const lines = listing(objects, {
    ...placeColumns,
    READY: ({ ready }) => ({ text: ready, tone: tones[ready] }),
    REASON: ({ reason }) => reason,
    SINCE: ({ since }) => age(since),
    MESSAGE: ({ message }) => message,
  });
  const isFound = name === undefined || all.length > 0;
  return {
    json: { objects },
    lines,
    isWell: isFound && !(options.notReady && objects.length > 0),
  };
}
