import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import type { CellNames, QueueNames } from '../../src/tools/build/names.ts';
import type { Functions } from '../functions.ts';
import { ownMetric, queueMetrics } from './metrics.ts';

function graph(title: string, left: cloudwatch.IMetric[] = []): cloudwatch.GraphWidget {
  return new cloudwatch.GraphWidget({ title, left, width: 8, leftYAxis: { min: 0 } });
}

export class CellDashboard {
  readonly #names: CellNames;
  readonly #heartbeats = graph('Heartbeats');
  readonly #ages = graph('Oldest message, in seconds');
  readonly #deadLetters = graph('Dead letters');

  constructor(scope: Construct, names: CellNames, { reconcile, notify }: Functions) {
    this.#names = names;
    this.#addQueues(names.notify, '(notify)');
    // Which controllers the app has, only their metrics tell.
    const passes = (metric: string, statistic: string): cloudwatch.IMetric =>
      new cloudwatch.MathExpression({
        expression: `SEARCH('{Outrigger,cell,controller,result,service} cell="${names.cell}" MetricName="${metric}"', '${statistic}', 300)`,
        label: "${PROP('Dim.controller')} ${PROP('Dim.result')}",
      });
    const ofBoth = (metric: string): cloudwatch.IMetric[] =>
      Object.entries({ reconcile, notify }).map(([name, fn]) =>
        fn.metric(metric, { statistic: 'Sum', label: `${name} ${metric}` }),
      );
    const failures = new cloudwatch.LogQueryWidget({
      title: 'Latest failures',
      width: 24,
      logGroupNames: [reconcile.logGroup.logGroupName],
      queryLines: [
        'filter level in ["WARN", "ERROR"]',
        'fields @timestamp, cluster, object, message, reason, cause',
        'sort @timestamp desc',
        'limit 50',
      ],
    });
    new cloudwatch.Dashboard(scope, 'Dashboard', {
      widgets: [
        [this.#heartbeats, this.#ages, this.#deadLetters],
        [
          graph('Reconciles', [passes('reconcile_total', 'Sum')]),
          graph('Seconds for a reconcile, p99', [passes('reconcile_time_seconds', 'p99')]),
          graph('Change events, and messages put off', [
            ownMetric(names, 'notify', 'changes_total'),
            ownMetric(names, 'notify', 'missed_events_total'),
            ownMetric(names, 'reconcile', 'deferrals_total'),
          ]),
        ],
        [
          graph('Invocations', ofBoth('Invocations')),
          graph('Crashes', ofBoth('Errors')),
          graph('Throttles', ofBoth('Throttles')),
        ],
        [failures],
      ],
    });
  }

  addCluster(label: string): void {
    const names = this.#names;
    this.#heartbeats.addLeftMetric(
      ownMetric(names, 'reconcile', 'heartbeats_total', label).with({ label }),
    );
    this.#addQueues(names.queues(label), label);
  }

  #addQueues(queues: QueueNames, label: string): void {
    const { age, deadLetters } = queueMetrics(queues);
    this.#ages.addLeftMetric(age.with({ label }));
    this.#deadLetters.addLeftMetric(deadLetters.with({ label }));
  }
}
