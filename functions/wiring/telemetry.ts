import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics as Emitter, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { Log } from '../../src/shared/host/host.ts';
import type { Metrics } from '../../src/shared/runtime/cell.ts';

export const logger = new Logger();

export const log: Log = {
  info: (message, fields = {}) => logger.info(message, fields),
  warn: (message, fields = {}) => logger.warn(message, fields),
  error: (message, fields = {}) => logger.error(message, fields),
};

const emitter = new Emitter({ namespace: 'Outrigger' });

// Passes run side by side, so each publishes at once and leaves no dimension behind for the next.
export const metrics: Metrics = {
  pass(controller, result, seconds) {
    emitter.addDimension('controller', controller).addDimension('result', result);
    emitter.addMetric('reconcile_total', MetricUnit.Count, 1);
    emitter.addMetric('reconcile_time_seconds', MetricUnit.Seconds, seconds);
    emitter.publishStoredMetrics();
  },
  count(name) {
    emitter.addMetric(name, MetricUnit.Count, 1).publishStoredMetrics();
  },
};
