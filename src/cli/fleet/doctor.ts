import { examine, type Examination } from '../../tools/fleet/doctor/index.ts';
import { links } from '../../tools/fleet/doctor/links.ts';
import { note, withFleet, type Options } from './report.ts';
import { table, toned, type Field } from './table.ts';

const fields = {
  ok: { text: 'ok', tone: 'green' },
  broken: { text: 'broken', tone: 'red' },
  unchecked: undefined,
} as const;

export function doctor(options: Options & { timeout: number }): Promise<void> {
  return withFleet(options, async (fleet) => {
    note('Sending a probe along each path');
    const clusters = await examine(fleet, AbortSignal.timeout(options.timeout * 1000));
    const columns = links.map((link, index) => {
      const field = (each: Examination): Field => fields[each.links[index]?.state ?? 'unchecked'];
      return [link.toUpperCase(), field] as const;
    });
    const faults = clusters.flatMap(({ cluster, fault }) =>
      fault
        ? [
            '',
            toned(`${cluster}: ${fault.link}: ${fault.cause}`, 'red'),
            toned(`  ${fault.mend}`, undefined),
          ]
        : [],
    );
    const lines = table(clusters, {
      CLUSTER: ({ cluster }) => cluster,
      ...Object.fromEntries(columns),
    });
    return { json: { clusters }, lines: [...lines, ...faults], isWell: faults.length === 0 };
  });
}
