import type { Fleet } from '../../tools/fleet/fleet.ts';
import { sourceName } from '../../tools/fleet/rollout/sources.ts';
import { historyOfSource, type VersionHistory } from '../../tools/fleet/rollout/versions.ts';
import { InputError } from '../../tools/generate/errors.ts';
import type { Options, Report } from './report.ts';
import { listing, toned } from './table.ts';

export async function history(fleet: Fleet, source: string, options: Options): Promise<Report> {
  if (fleet.entries.some(({ host }) => host === 'standalone'))
    throw new InputError(
      'Only a cell keeps a history. A standalone process has its writes in its log: use kubectl logs.',
    );
  const versions = await historyOfSource(fleet, sourceName(source, options.backend));
  return { json: { versions }, lines: versions.flatMap(versionLines).slice(1) };
}

function versionLines(each: VersionHistory): string[] {
  const { location, track, version, clusters, events } = each;
  const what = version === undefined ? 'No known version' : `Version ${version}`;
  const where = clusters.length > 0 ? `, now in ${clusters.join(', ')}` : '';
  const rows = listing(events, {
    TIME: ({ time }) => time.replace(/\.\d+Z$/, 'Z'),
    EVENT: ({ action }) => action,
    CLUSTERS: (event) => event.clusters.join(','),
    BY: ({ by }) => by,
    DETAIL: detailOf,
  });
  return [
    '',
    toned(`${what} of ${location}${track ? `@${track}` : ''}${where}`, 'bold'),
    ...(rows.length > 0 ? rows : ['It waits, and has reached no cluster.']),
  ];
}

function detailOf({
  from,
  to,
  skipped,
  isForced,
  reason,
}: VersionHistory['events'][number]): string {
  const parts = [
    from && `From ${from.version}.`,
    to && `To ${to.version}.`,
    isForced && 'Forced.',
    skipped?.length && `Skipped: ${skipped.join(', ')}.`,
    reason && `Reason: ${reason}`,
  ];
  return parts.filter(Boolean).join(' ');
}
