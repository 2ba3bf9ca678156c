import * as z from 'zod';
import type { App } from '../../shared/kit/declarations.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { heartbeatLifeSeconds } from '../../shared/runtime/settings.ts';
import { finishAll } from '../../shared/util/waiting.ts';
import type { Report } from './protocol.ts';
import { statusName, summariesOf, workerStatusOf } from './records.ts';

/** With these, a line could pass for another cluster's, or for a metric. */
const isReserved = (field: string): boolean => field === 'cluster' || field.startsWith('_');

/** Stores, logs and counts what a worker reports, as if the functions had done its work. */
export async function takeReport(host: Host, app: App, report: Report): Promise<void> {
  const { derived, queue } = host;
  const summaries = summariesOf(host, report.epoch);
  await finishAll(
    report.summaries.map(({ key, text }) =>
      text === undefined ? summaries.delete(key) : summaries.put(key, { text }),
    ),
  );
  await storeStatus(host, report);
  publish(host, app, report);
  await finishAll([
    ...report.answers.map(({ request, name, record }) =>
      derived.collection(z.looseObject({}), 'answers', request).put(name, record),
    ),
    ...report.expectedEvents.map(({ topic, since, seconds }) =>
      queue.fanOut({ topic, expectsEventSince: since }, seconds),
    ),
  ]);
}

async function storeStatus(host: Host, { epoch, status }: Report): Promise<void> {
  if (!status) return;
  const { isHeartbeat, ...reported } = status;
  const stored = await workerStatusOf(host).get(statusName);
  // If the ledger has been lost, the worker must still find that out.
  if (stored?.epoch !== epoch) return;
  const beat = { at: host.clock.now(), lifeSeconds: heartbeatLifeSeconds(host.settings) };
  const heartbeat = isHeartbeat ? beat : stored.heartbeat;
  await workerStatusOf(host).put(statusName, { epoch, heartbeat, ...reported });
}

function publish({ log, metrics, cluster }: Host, { controllers }: App, report: Report): void {
  for (const { level, message, fields } of report.lines)
    log[level](
      message,
      Object.fromEntries(Object.entries(fields).filter(([each]) => !isReserved(each))),
    );
  // Each name is a metric that is billed.
  const known = new Set(controllers.map(({ name }) => name));
  for (const { controller, result, seconds } of report.reconciles)
    metrics.reconciled(known.has(controller) ? controller : 'other', result, seconds);
  for (const name of report.counts) metrics.count(name);
  if (report.status?.isHeartbeat) metrics.heartbeat(cluster.name);
}
