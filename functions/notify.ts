import { awsChanges } from '../src/providers/aws/change-events.ts';
import { Notifier } from '../src/hosts/cell/notifier.ts';
import { cell, env } from './wiring/cell.ts';
import { sqsHandler } from './wiring/sqs-handler.ts';

const notifier = new Notifier(cell, awsChanges, env.OUTRIGGER_NOTIFY_DEAD_LETTER_URL);

export const handler = sqsHandler((batch) => notifier.handle(batch));
