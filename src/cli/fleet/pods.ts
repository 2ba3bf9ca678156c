// `trace --pods`: whether the old version of a source is safe to revoke.
import { AwsError } from '../../tools/fleet/cell.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { holdersIn, readersNamed, type Holder } from '../../tools/fleet/pods/holders.ts';
import {
  forAnyCluster,
  lineOf,
  readersIn,
  scoutsAmong,
  type Reader,
} from '../../tools/fleet/readers.ts';
import { until } from '../../tools/fleet/requests.ts';
import { sourceName, unread, type SourceName } from '../../tools/fleet/rollout/sources.ts';
import { refreshed } from '../../tools/fleet/rollout/spread.ts';
import { comparableOf, hasArrived, traceOf, type Trace } from '../../tools/fleet/trace.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { counted, note, progress, type Options, type Report } from './report.ts';
import { age, listing, toned } from './table.ts';

/** For the look at the store, unless `--timeout` is shorter. */
const lookSeconds = 30;
const slowestMs = 5000;
const mostNamed = 5;

interface Findings {
  readers: Reader[];
  holders: Holder[];
  /** Why the store may have a version that none of them knows of. */
  doubt?: string;
}

export async function tracePods(fleet: Fleet, typed: string, options: Options): Promise<Report> {
  const name = sourceName(typed, options.backend);
  const signal = AbortSignal.timeout(options.timeout * 1000);
  const seconds = Math.min(lookSeconds, options.timeout);
  const everyone = await readersIn(fleet);
  let findings = await wholeLook(fleet, name, everyone, seconds);
  if (findings.readers.length + findings.holders.length + fleet.missing.length === 0)
    throw unread(everyone, name);
  if (!options.wait) return reportOf(fleet, name, findings);

  const tell = progress();
  // No time will end a stop, or a doubt.
  const isOver = ({ holders, readers }: Findings): boolean =>
    (holders.length === 0 && !fleet.entries.some((each) => fleet.isMissing(each))) ||
    traceOf(readers).some(({ state }) => state === 'Stopped');
  const lookAgain = async (): Promise<true | undefined> => {
    const { holders } = findings;
    tell(
      `Waiting for ${holdersText(holders) || fleet.missing.map(({ cluster }) => cluster).join(', ')}`,
    );
    findings = await lookAtLaggards(fleet, name, findings);
    // A newer version may have come meanwhile.
    if (isOver(findings)) findings = await wholeLook(fleet, name, await readersIn(fleet), seconds);
    return isOver(findings) || undefined;
  };
  if (!isOver(findings)) await until(lookAgain, signal, slowestMs);
  return reportOf(fleet, name, findings);
}

/** Has readers look at the store first, as its change may not have been announced yet. */
async function wholeLook(
  fleet: Fleet,
  name: SourceName,
  everyone: Reader[],
  seconds: number,
): Promise<Findings> {
  const pick = (all: Reader[]): Reader[] => readersNamed(all, name);
  const known = pick(everyone);
  const groupOf = (reader: Reader): string => comparableOf(forAnyCluster(reader));
  const scouted = new Set(scoutsAmong(known).map(groupOf));
  const blind = known.find((each) => !scouted.has(groupOf(each)));
  let doubt =
    blind &&
    `No reader of ${blind.source.key} in ${blind.object.cluster} can look at the store. Each is suspended, or does not refresh.`;
  const readers = await refreshed(fleet, known, pick, { seconds, groupOf }).catch(
    (error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      const isDenied = error instanceof AwsError && error.isDenied;
      doubt = isDenied
        ? "You lack the operator's rights to have a reader check the store, so the store may have a newer version."
        : error.message;
      return known;
    },
  );
  return { readers, doubt, holders: await holdersIn(fleet, name, traceOf(readers), fleet.entries) };
}

async function lookAtLaggards(fleet: Fleet, name: SourceName, last: Findings): Promise<Findings> {
  const lagging = new Set([
    ...last.holders.map(({ cluster }) => cluster),
    ...fleet.retryMissing().map((each) => each.name),
  ]);
  const among = fleet.entries.filter((each) => lagging.has(each.name));
  const again = readersNamed(await readersIn(fleet, among), name);
  const readers = [...last.readers.filter(({ object }) => !lagging.has(object.cluster)), ...again];
  return { ...last, readers, holders: await holdersIn(fleet, name, traceOf(readers), among) };
}

function reportOf(fleet: Fleet, name: SourceName, { readers, holders, doubt }: Findings): Report {
  const traces = traceOf(readers);
  const { source } = name;
  const unseen = fleet.missing.map(({ cluster }) => cluster).join(', ');
  const cause = unseen ? `${unseen} could not be seen.` : doubt;
  const { cluster, context, namespace } = fleet.options;
  const scope =
    (cluster ?? context ?? namespace)
      ? ', as far as the clusters and namespaces that you named are concerned'
      : '';
  const [verdict, tone, sentence] =
    holders.length > 0
      ? ([
          'not safe',
          'red',
          `Not safe to revoke: ${holdersText(holders)} may still use an old version of ${source}.`,
        ] as const)
      : cause
        ? ([
            'unknown',
            'yellow',
            `Unknown whether anything still uses an old version of ${source}: ${cause}`,
          ] as const)
        : (['safe', 'green', `The old version of ${source} is safe to revoke${scope}.`] as const);
  const lines = listing(holders, {
    CLUSTER: (each) => each.cluster,
    NAMESPACE: (each) => each.namespace,
    TARGET: ({ target }) => target,
    POD: ({ pod }) => pod,
    OWNER: ({ owner }) => owner,
    DETAIL: ({ message, uses = [] }) =>
      message ?? `It may have read an older version, through ${uses.join(' and ')}.`,
  });
  if (traces.some((each) => each.state === 'Held' && !hasArrived(each)))
    note(
      `${source} is held, so the version that its readers keep counts as old. Do not revoke it.`,
    );
  return {
    json: { verdict, holders, readers: traces, doubt },
    lines: [...sourceLines(traces), ...lines, toned(sentence, tone)],
    isWell: verdict === 'safe',
  };
}

/** A key that nobody has rotated has no old version in use either, so its age must show. */
function sourceLines(traces: readonly Trace[]): string[] {
  const inOrder = traces
    .filter(hasArrived)
    .toSorted((a, b) => (a.since ?? '').localeCompare(b.since ?? ''));
  const firsts = Array.from(Map.groupBy(inOrder, lineOf).values()).flatMap((each) =>
    each.slice(0, 1),
  );
  const lines = listing(firsts, {
    SOURCE: ({ source, track }) => source + (track ? `@${track}` : ''),
    LATEST: ({ version }) => version,
    ARRIVED: ({ since }) => age(since),
  });
  return lines.length > 0
    ? [...lines, '', 'Looked for Pods and targets with any earlier version.']
    : [];
}

function holdersText(holders: readonly Holder[]): string {
  const titles = new Set(
    holders.map(({ cluster, namespace, pod, target }) =>
      visible(`${pod ? `Pod/${pod}` : target} (${cluster}, ${namespace})`),
    ),
  );
  const more = titles.size > mostNamed ? ` and ${counted(titles.size - mostNamed, 'other')}` : '';
  return [...titles].slice(0, mostNamed).join(', ') + more;
}
