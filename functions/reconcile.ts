import app from '../src/app.ts';
import { loggable } from '../src/shared/kube/errors.ts';
import { clusterConnector } from '../src/hosts/aws/access/connect.ts';
import { Reconciler } from '../src/hosts/cell/reconciler.ts';
import { cell } from './wiring/cell.ts';
import { sqsHandler } from './wiring/sqs-handler.ts';
import { publishPasses } from './wiring/telemetry.ts';

// Lambda would end the process, and the whole batch with it, for one controller's forgotten `await`.
process.removeAllListeners('unhandledRejection').on('unhandledRejection', (error) => {
  cell.log.error('A promise that nobody awaited has failed', loggable(error));
});

const reconciler = new Reconciler(cell, app, clusterConnector(cell));

export const handler = sqsHandler((batch, remainingMs) =>
  reconciler.handle(batch, remainingMs).finally(publishPasses),
);
