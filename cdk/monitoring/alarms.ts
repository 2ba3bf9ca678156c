import { Duration } from 'aws-cdk-lib';
import {
  ComparisonOperator,
  TreatMissingData,
  type AlarmProps,
  type Metric,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { CellNames, QueueNames } from '../../src/tools/build/names.ts';
import type { Functions } from '../functions.ts';
import { ownMetric, queueMetrics } from './metrics.ts';

export type Alarms = Record<string, AlarmProps>;

/** Fires once the metric has been above the threshold in each of some periods of some minutes. */
function above(
  metric: Metric,
  threshold: number,
  [periods, minutes]: [number, number],
  alarmDescription: string,
): AlarmProps {
  return {
    metric: metric.with({ period: Duration.minutes(minutes) }),
    threshold,
    evaluationPeriods: periods,
    comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
    treatMissingData: TreatMissingData.NOT_BREACHING,
    alarmDescription,
  };
}

function queueAlarms(cell: string, queues: QueueNames, fn: string, oldestMinutes: number): Alarms {
  const { age, deadLetters } = queueMetrics(queues);
  return {
    DeadLetters: above(
      deadLetters,
      0,
      [1, 5],
      `${queues.deadLetters} holds messages that were unreadable, or crashed ${fn} each time. No Secret was touched. Run: outrigger dead-letters explain --cell ${cell}. Fix the cause, then redrive them.`,
    ),
    OldestMessage: above(
      age,
      oldestMinutes * 60,
      [5, 1],
      `A message has waited in ${queues.queue} for over ${oldestMinutes} minutes, so changes arrive late. Check that ${fn} is neither failing nor throttled, and that its mapping is enabled. If a cluster is just busy, raise its maxConcurrency.`,
    ),
  };
}

export function clusterAlarms(names: CellNames, cluster: string): Alarms {
  return {
    ...queueAlarms(names.cell, names.queues(cluster), 'reconcile', 5),
    Silent: {
      metric: ownMetric(names, 'reconcile', 'heartbeats_total', cluster).with({
        period: Duration.minutes(5),
      }),
      threshold: 1,
      evaluationPeriods: 2,
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
      treatMissingData: TreatMissingData.BREACHING,
      alarmDescription: `No heartbeat of the cluster ${cluster} has got through for 10 minutes: its Secrets stay, but are not updated. To find the broken link, run: outrigger doctor --cell ${names.cell} --cluster ${cluster}`,
    },
  };
}

export function cellAlarms(names: CellNames, functions: Functions): Alarms {
  const functionAlarms = (name: 'reconcile' | 'notify'): Alarms => ({
    [`${name}Throttles`]: above(
      functions[name].metricThrottles(),
      0,
      [2, 5],
      `Lambda is throttling ${name} of the cell ${names.cell}, and messages that it refuses too often become dead letters. Raise the account's quota of concurrent executions, or lower the clusters' maxConcurrency.`,
    ),
    [`${name}Crashes`]: above(
      functions[name].metricErrors(),
      0,
      [2, 5],
      `The function ${name} of the cell ${names.cell} crashes, or runs out of time or memory. Find the cause in its log. If it began with a deployment, roll that back.`,
    ),
  });
  return {
    // A timer waits there on purpose, for up to 15 minutes.
    ...queueAlarms(names.cell, names.notify, 'notify', 20),
    ...functionAlarms('reconcile'),
    ...functionAlarms('notify'),
    // Retries are up to 10 minutes apart.
    FailingReconciles: above(
      ownMetric(names, 'reconcile', 'reconcile_errors_total'),
      0,
      [2, 15],
      `Reconciles of the cell ${names.cell} keep failing. Their targets stay as they were. To see the objects and the causes, run: outrigger get --not-ready --cell ${names.cell}`,
    ),
    // Each deletion that waits is counted every 5 minutes.
    DeletionsStopped: above(
      ownMetric(names, 'reconcile', 'deletions_stopped_total'),
      0,
      [1, 10],
      `A cluster of the cell ${names.cell} has reached its cap on deletions, and more targets have lost their sources. They stay as they are. Run: outrigger deletions --cell ${names.cell}. Then restore the sources, or allow the deletions.`,
    ),
    // Each such credential is counted at least every 5 minutes.
    CredentialsExpiring: above(
      ownMetric(names, 'reconcile', 'credentials_expiring_total'),
      0,
      [1, 10],
      `A Secret of the cell ${names.cell} holds a credential that is about to expire, or has, and it could not be replaced. To see the objects and the causes, run: outrigger get --not-ready --cell ${names.cell}`,
    ),
    MissedEvents: above(
      ownMetric(names, 'notify', 'missed_events_total'),
      0,
      [1, 60],
      `A version check of the cell ${names.cell} found a change for which no event came, so rotations take up to their refreshInterval. The log of notify names the source, under "No event came for a change". Check that its account and region have the cell or a spoke, and run: outrigger doctor --cell ${names.cell}`,
    ),
    // Lambda's own guard against loops is off.
    Runaway: above(
      functions.reconcile.metricInvocations(),
      100_000,
      [4, 15],
      `The function reconcile of the cell ${names.cell} has run over 100 times a second for an hour, which costs money. Look in its log for an object that recurs: two controllers may be undoing each other's writes. Remove one.`,
    ),
  };
}

export function waveAlarms(names: CellNames): Alarms {
  return {
    // It is counted about once a minute, for as long as a version is stopped or stalled.
    RolloutsStopped: above(
      ownMetric(names, 'reconcile', 'rollouts_stopped_total'),
      0,
      [1, 5],
      `A new version has been stopped, or is stalled, in a wave of the cell ${names.cell}. The later waves keep the version that they have. To see the source and the cause, run: outrigger status --cell ${names.cell}. Then fix the value, or run outrigger rollback.`,
    ),
  };
}
