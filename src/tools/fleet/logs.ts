import { setTimeout } from 'node:timers/promises';
import {
  CloudWatchLogsClient,
  paginateFilterLogEvents,
  type FilteredLogEvent,
} from '@aws-sdk/client-cloudwatch-logs';
import * as z from 'zod';
import { keyOf, kindText } from '../../shared/messages/key.ts';
import { auditMessage } from '../../shared/runtime/reporting/audit.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { type Cell, AwsError } from './cell.ts';
import type { Fleet } from './fleet.ts';
import type { Named } from './kinds.ts';

const Line = z.looseObject({
  timestamp: z.string(),
  level: z.string(),
  message: z.string(),
  cluster: z.string().optional(),
  object: z.string().optional(),
});
export type Line = z.infer<typeof Line>;

interface Search {
  group: 'reconcile' | 'notify';
  /** All must occur. */
  terms: string[];
  since: number;
  follow?: AbortSignal;
}

/** A line may reach CloudWatch after others that were logged later. */
const latenessMs = 60_000;
const pauseMs = 1000;
const searchMs = 30_000;

export async function* linesOf(cell: Cell, search: Search): AsyncGenerator<Line> {
  const { since, follow } = search;
  const seen = new Map<string, number>();
  for (let from = since; ;) {
    const begun = Date.now();
    const events = eventsOf(cell, { ...search, since: from });
    for await (const { eventId = '', timestamp = 0, message = '' } of events) {
      if (!seen.has(eventId)) yield* lineIn(message);
      if (follow) seen.set(eventId, timestamp);
    }
    if (follow?.aborted !== false) return;
    from = Math.max(since, begun - latenessMs);
    for (const [id, time] of seen) if (time < from) seen.delete(id);
    await setTimeout(pauseMs);
  }
}

const lineIn = (message: string): Line[] => [Line.safeParse(jsonOf(message)).data ?? []].flat();

async function* eventsOf(
  { aws, description }: Cell,
  { group, terms, since }: Search,
): AsyncGenerator<FilteredLogEvent> {
  const requestHandler = { ...aws.requestHandler, requestTimeout: searchMs };
  const client = new CloudWatchLogsClient({ ...aws, requestHandler });
  // Any other text could be read as part of the pattern. The caller looks at each line again.
  const filterPattern = terms
    .filter((term) => /^[\w./-]+$/.test(term))
    .map((term) => `"${term}"`)
    .join(' ');
  const filter = { logGroupName: description.logGroups[group], filterPattern, startTime: since };
  try {
    for await (const { events = [] } of paginateFilterLogEvents({ client }, filter)) yield* events;
  } catch (error) {
    throw new AwsError(`read the log of ${group}`, error);
  }
}

export interface LogQuery extends Pick<Search, 'since' | 'follow'> {
  named?: Named;
  audit?: boolean;
}

/** What the reconciles have logged, in the fleet's clusters and namespace. */
export async function* reconcileLines(
  fleet: Fleet,
  { named, audit, ...search }: LogQuery,
): AsyncGenerator<Line> {
  const { namespace } = fleet.options;
  const cell = fleet.onlyCell(
    "A standalone process keeps its own log. For the chart's, run: kubectl logs deployment/NAME-controller",
  );
  const kind = named && kindText(keyOf(named.kind, named));
  const clusters = fleet.entries.map(({ name }) => name);
  const terms = [
    kind,
    named && `/${named.name}`,
    audit && auditMessage,
    clusters.length === 1 && clusters[0],
  ];
  const isWanted = ({ cluster = '', object = '', message }: Line): boolean => {
    const [itsKind, ...place] = object.split('/');
    return [
      object !== '' && clusters.includes(cluster),
      !named || (itsKind === kind && place.at(-1) === named.name),
      !namespace || (place.length === 2 ? place[0] === namespace : named !== undefined),
      !audit || message === auditMessage,
    ].every(Boolean);
  };
  const given = ['passId', ...terms.filter((term) => typeof term === 'string')];
  for await (const line of linesOf(cell, { ...search, group: 'reconcile', terms: given })) {
    if (isWanted(line)) yield line;
  }
}
