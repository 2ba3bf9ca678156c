import { apiWrites } from '../meters/api-calls.ts';
import { total } from '../meters/tally.ts';
import type { Results } from '../results.ts';
import { median, percentile } from '../sample.ts';
import { callsOf, entrants, rateOf, readsOf, shown } from './figures.ts';
import { isMet, targets } from './targets.ts';

type Row = readonly string[];

/** The median, and the least and the most where they differ. */
function spread(values: readonly number[]): string {
  const [least, most] = [shown(Math.min(...values)), shown(Math.max(...values))];
  return least === most ? least : `${shown(median(values))} (${least} to ${most})`;
}

function table(head: Row, rows: readonly Row[]): string {
  if (rows.length === 0) return '';
  const widths = head.map((_, at) =>
    Math.max(3, ...[head, ...rows].map((row) => row[at]?.length ?? 0)),
  );
  const rule = widths.map((width) => '-'.repeat(width));
  return [head, rule, ...rows]
    .map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |`)
    .join('\n');
}

/** Markdown, by the name of its place in docs/reference/performance.md. Empty where nothing was measured. */
export function tablesOf(results: Results): Record<string, string> {
  return {
    machine: `Measured on ${results.machine}.`,
    firstSync: firstSyncTable(results),
    cpu: cpuTable(results),
    ...rotationTables(results),
    rest: restTable(results),
    ...ownTables(results),
    events: eventsTable(results),
    targets: targetsTable(results),
  };
}

function firstSyncTable({ firstSync, largeSync }: Results): string {
  const all = entrants(firstSync);
  if (largeSync) all.push([`Outrigger, ${shown(largeSync.objects)} objects`, [largeSync]]);
  const calls = [
    ['API calls', 'api', /./],
    ['API writes', 'api', apiWrites],
    ['DynamoDB calls', 'aws', /^dynamodb/],
    ['SQS calls', 'aws', /^sqs/],
  ] as const;
  return table(
    ['First sync', 'Objects a second', ...calls.map(([title]) => `${title} an object`)],
    all.map(([title, runs]) => [
      title,
      spread(runs.map(rateOf)),
      ...calls.map(([, where, names]) =>
        shown(median(runs.map(({ usage, objects }) => total(usage[where], names) / objects))),
      ),
    ]),
  );
}

function cpuTable({ firstSync }: Results): string {
  const all = entrants(firstSync);
  const roles = new Set(
    all.flatMap(([, runs]) => runs.flatMap(({ usage }) => Object.keys(usage.cpuSeconds))),
  );
  const row = (title: string, names: RegExp): Row => [
    title,
    ...all.map(([, runs]) =>
      median(runs.map(({ usage }) => total(usage.cpuSeconds, names))).toFixed(1),
    ),
  ];
  return table(
    ['CPU seconds of a first sync', ...all.map(([title]) => title)],
    [...[...roles].sort().map((role) => row(role, new RegExp(`^${role}$`))), row('All', /./)],
  );
}

function rotationTables({ latency, fanOut, distant }: Results): Record<string, string> {
  return {
    distant: table(
      ['5 ms on every call', 'First sync, objects a second', 'Rotation, median ms'],
      entrants(distant).map(([title, { firstSync, latencyMs }]) => [
        title,
        shown(rateOf(firstSync)),
        shown(median(latencyMs)),
      ]),
    ),
    latency: table(
      ['One reader', 'Median, ms', '99th percentile, ms'],
      entrants(latency).map(([title, runs]) => [
        title,
        ...[0.5, 0.99].map((share) => spread(runs.map((times) => percentile(times, share)))),
      ]),
    ),
    fanOut: table(
      ['1,000 readers', 'Reads of the value', 'Seconds until all have it', 'API calls'],
      entrants(fanOut).map(([title, runs]) => [
        title,
        spread(runs.map(readsOf)),
        spread(runs.map(({ seconds }) => seconds)),
        shown(median(runs.map(({ usage }) => total(usage.api)))),
      ]),
    ),
  };
}

function restTable({ rest }: Results): string {
  return table(
    ['At rest, in one interval', 'Backend calls', 'API writes', 'CPU seconds of all processes'],
    entrants(rest).map(([title, result]) => {
      const { usage, intervals } = result;
      const totals = [total(usage.api, apiWrites), total(usage.cpuSeconds)];
      return [title, shown(callsOf(result)), ...totals.map((each) => shown(each / intervals))];
    }),
  );
}

function ownTables({ busy, neighbours, watcher, coldStart }: Results): Record<string, string> {
  const times = (title: string, ms: number[]): Row => [
    title,
    ...[0.5, 0.9, 1].map((share) => shown(percentile(ms, share))),
  ];
  const head = ['A new object, ms to Ready', 'Median', '90th percentile', 'Slowest'];
  return {
    neighbours: table(head, [
      times('Idle', neighbours.idleMs),
      times('Beside 60 objects whose Vault hangs', neighbours.hungMs),
      times('Beside 30 templates that make RSA keys', neighbours.rsaMs),
    ]),
    busy: table(
      head,
      busy
        ? [
            times('Idle', busy.idleMs),
            times(`In a resync of ${Math.round(busy.resyncRate)} objects a second`, busy.busyMs),
          ]
        : [],
    ),
    watcher: table(
      ['Secrets in the cluster', 'Peak MiB as they are created', 'Peak MiB after a start'],
      watcher.map((each) => [
        shown(each.objects),
        shown(each.watchingMiB),
        spread(each.listingMiB),
      ]),
    ),
    coldStart: table(
      ['Cold start', 'KiB loaded', 'Import, ms'],
      [
        ['`reconcile`', shown(coldStart.bundleKiB), spread(coldStart.importMs)],
        ['Its SDK clients and middy', shown(coldStart.baselineKiB), spread(coldStart.baselineMs)],
      ],
    ),
  };
}

function eventsTable({ events }: Results): string {
  const columns = {
    Invocations: /^invocations$/,
    'SQS requests': /Requests$/,
    'Read units': /^ledgerReads$/,
    'Write units': /^ledgerWrites$/,
    'Backend calls': /^backendCalls$/,
    'Log bytes': /^logBytes$/,
  };
  return table(
    ['Event', ...Object.keys(columns)],
    Object.entries(events ?? {}).map(([event, units]) => [
      `\`${event}\``,
      ...Object.values(columns).map((names) => shown(Number(total(units, names).toFixed(1)))),
    ]),
  );
}

function targetsTable(results: Results): string {
  return table(
    ['Key', 'Measured', 'Target', 'Met'],
    Object.entries(targets).map(([key, target]) => {
      const figure = target.of(results);
      const [value, verdict] =
        figure === undefined ? ['', ''] : [shown(figure), isMet(target, figure) ? 'yes' : '**no**'];
      return [`\`${key}\``, value, target.bound.join(' '), verdict];
    }),
  );
}
