import { keyText } from '../../shared/messages/key.ts';
import { signature } from '../../shared/runtime/suspensions.ts';
import { isWell, statusOf, type ClusterStatus } from '../../tools/fleet/status.ts';
import { visible } from '../../tools/generate/source-text.ts';
import { withFleet, type Options } from './report.ts';
import { age, span, table, type Field } from './table.ts';

const alarming = (count: number | undefined): Field =>
  count ? { text: count, tone: 'red' } : count;

export function status(options: Options): Promise<void> {
  return withFleet(options, async (fleet) => {
    const cell = await statusOf(fleet);
    const { clusters, notify } = cell;
    const rows: Partial<ClusterStatus>[] = [...clusters, { cluster: '(notify)', ...notify }];
    const lines = table(rows, {
      CLUSTER: ({ cluster }) => cluster,
      HEARTBEAT: ({ heartbeat }) =>
        heartbeat === null
          ? { text: 'never', tone: 'red' }
          : heartbeat && {
              text: age(heartbeat.time) ?? '',
              tone: heartbeat.isLate ? 'red' : 'green',
            },
      BACKLOG: ({ backlog }) => backlog,
      DEAD: ({ deadLetters }) => alarming(deadLetters),
      READY: ({ objects }) => objects?.ready,
      PENDING: ({ objects }) => objects?.pending,
      FAILING: ({ objects }) => alarming(objects?.failing),
      DELAY: ({ propagationDelay }) => (propagationDelay ? span(propagationDelay) : undefined),
    });
    const orders = clusters.flatMap(ordersOf).map(visible);
    return {
      json: cell,
      lines: orders.length > 0 ? [...lines, '', ...orders] : lines,
      isWell: clusters.every(isWell) && notify.deadLetters === 0,
    };
  });
}

function ordersOf({ cluster, holds, suspensions, areDeletionsStopped }: ClusterStatus): string[] {
  return [
    ...suspensions.map(
      (each) =>
        `${each.object ? keyText(each.object) : 'the cluster'} is suspended ${signature(each)}`,
    ),
    ...holds.map((each) => `${each.source} is held ${signature(each)}`),
    ...(areDeletionsStopped ? ['deletions have stopped at the cap. Run: outrigger deletions'] : []),
  ].map((line) => `${cluster}: ${line}`);
}
