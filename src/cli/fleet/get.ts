import { kindCalled } from '../../tools/fleet/kinds.ts';
import { listable, listServed, standingOf, type Standing } from '../../tools/fleet/objects.ts';
import { note, withFleet, type Options } from './report.ts';
import { age, table, type Field } from './table.ts';

export interface GetOptions extends Options {
  notReady?: true;
}

const tones = { True: 'green', False: 'red', Unknown: 'yellow' } as const;

export const placeColumns = {
  CLUSTER: ({ cluster }: Pick<Standing, 'cluster'>): Field => cluster,
  NAMESPACE: ({ namespace }: Pick<Standing, 'namespace'>): Field => namespace,
  OBJECT: ({ kind, name }: Pick<Standing, 'kind' | 'name'>): Field => `${kind}/${name}`,
};

export function get(
  typed: string | undefined,
  given: string | undefined,
  options: GetOptions,
): Promise<void> {
  return withFleet(options, async (fleet) => {
    const [kind, name = given] = typed?.split(/\/(.*)/s) ?? [];
    const kinds = kind === undefined ? undefined : [listable(await kindCalled(fleet, kind))];
    const all = await fleet.ask(async (cluster, entry) =>
      (await listServed(cluster, options.namespace, kinds))
        .filter(({ metadata }) => metadata.name === (name ?? metadata.name))
        .map((live) => standingOf(entry.name, live)),
    );
    const objects = all.filter(({ ready }) => !options.notReady || ready !== 'True');
    if (objects.length === 0)
      note(all.length > 0 ? 'Every object is ready.' : 'There is no such object.');
    const lines = table(objects, {
      ...placeColumns,
      READY: ({ ready }) => ({ text: ready, tone: tones[ready] }),
      REASON: ({ reason }) => reason,
      SINCE: ({ since }) => age(since),
      MESSAGE: ({ message }) => message,
    });
    const isFound = name === undefined || all.length > 0;
    return {
      json: { objects },
      lines: objects.length > 0 ? lines : [],
      isWell: isFound && !(options.notReady && objects.length > 0),
    };
  });
}
