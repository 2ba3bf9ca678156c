import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics as Emitter, MetricUnit } from '@aws-lambda-powertools/metrics';
import * as z from 'zod';
import type { Metrics, ResultLabel } from '../../shared/runtime/ports.ts';
import { readEnvironment } from '../../shared/util/environment.ts';
import type { Log } from '../../shared/util/system.ts';

export const logger = new Logger();

export const log: Log = {
  info: (message, fields = {}) => logger.info(message, fields),
  warn: (message, fields = {}) => logger.warn(message, fields),
  error: (message, fields = {}) => logger.error(message, fields),
};

const { OUTRIGGER_CELL: cell } = readEnvironment(z.object({ OUTRIGGER_CELL: z.string() }));
const emitter = new Emitter({ namespace: 'Outrigger', defaultDimensions: { cell } });

const reconciles: { controller: string; result: ResultLabel; seconds: number }[] = [];

// Work runs side by side, so this publishes at once and leaves no dimension behind for the next.
function count(name: string, amount = 1): void {
  emitter.addMetric(name, MetricUnit.Count, amount).publishStoredMetrics();
}

export const metrics: Metrics = {
  count,
  reconciled: (controller, result, seconds) =>
    void reconciles.push({ controller, result, seconds }),
  heartbeat(cluster) {
    emitter.addDimension('cluster', cluster);
    count('heartbeats_total');
  },
};

/** Metrics travel in the log, which is billed by the byte, so like reconciles share a line. */
export function publishReconciles(): void {
  const sorts = Map.groupBy(
    reconciles.splice(0),
    ({ controller, result }) => `${controller} ${result}`,
  );
  for (const alike of sorts.values()) {
    const [first] = alike;
    if (!first) continue;
    emitter.addDimension('controller', first.controller).addDimension('result', first.result);
    for (const { seconds } of alike) {
      emitter.addMetric('reconcile_time_seconds', MetricUnit.Seconds, seconds);
    }
    count('reconcile_total', alike.length);
    // An alarm cannot add up over controllers that it does not know.
    if (first.result === 'error') count('reconcile_errors_total', alike.length);
  }
}
