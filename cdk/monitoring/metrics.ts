import { Duration } from 'aws-cdk-lib';
import { Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { CellNames, QueueNames } from '../../src/tools/build/names.ts';

const period = Duration.minutes(1);

/** One that a function of the cell logs. */
export function ownMetric(
  { cell }: CellNames,
  service: 'reconcile' | 'notify',
  metricName: string,
  cluster?: string,
): Metric {
  const dimensionsMap = { service, cell, ...(cluster !== undefined && { cluster }) };
  return new Metric({
    namespace: 'Outrigger',
    metricName,
    dimensionsMap,
    statistic: 'Sum',
    period,
  });
}

/** By the queues' names, so that the dashboard needs no output of a cluster's stack. */
export function queueMetrics({
  queue,
  deadLetters,
}: QueueNames): Record<'age' | 'deadLetters', Metric> {
  const of = (QueueName: string, metricName: string): Metric => {
    const options: MetricOptions = { dimensionsMap: { QueueName }, statistic: 'Maximum', period };
    return new Metric({ ...options, namespace: 'AWS/SQS', metricName });
  };
  return {
    age: of(queue, 'ApproximateAgeOfOldestMessage'),
    deadLetters: of(deadLetters, 'ApproximateNumberOfMessagesVisible'),
  };
}
