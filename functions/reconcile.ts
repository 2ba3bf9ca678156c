import app from '../src/app.ts';
import { kubeconfigAccess } from '../src/shared/runtime/cluster-access.ts';
import { Reconciler } from '../src/shared/runtime/reconciler.ts';
import { cell } from './wiring/cell.ts';
import { sqsHandler } from './wiring/sqs-handler.ts';

const reconciler = new Reconciler(cell, app, kubeconfigAccess(cell.clock));

export const handler = sqsHandler((batch, remainingMs) => reconciler.handle(batch, remainingMs));
