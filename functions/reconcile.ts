import app from '../src/app.ts';
import { placement } from '../src/extensions/placement/index.ts';
import { rolloutPolicy } from '../src/extensions/rollout-policy/index.ts';
import { clusterConnector } from '../src/hosts/aws/access/connect.ts';
import { cell } from '../src/hosts/aws/cell.ts';
import { sqsHandler } from '../src/hosts/aws/sqs-handler.ts';
import { publishReconciles } from '../src/hosts/aws/telemetry.ts';
import { consumer } from '../src/hosts/cell/consumer.ts';
import { loggable } from '../src/shared/kube/errors.ts';
import { Runtime } from '../src/shared/runtime/runtime.ts';

// Lambda would end the process, and the whole batch with it, for one controller's forgotten `await`.
process.removeAllListeners('unhandledRejection').on('unhandledRejection', (error) => {
  cell.log.error('A promise that nobody awaited has failed', loggable(error));
});

const runtime = new Runtime(app, [placement, rolloutPolicy]);
const handle = consumer(cell, runtime, clusterConnector(cell));

export const handler = sqsHandler((batch, remainingMs) =>
  handle(batch, remainingMs).finally(publishReconciles),
);
