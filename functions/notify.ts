import { cell } from '../src/hosts/aws/cell.ts';
import { sqsHandler } from '../src/hosts/aws/sqs-handler.ts';
import { Notifier } from '../src/hosts/cell/notifier.ts';
import { awsChanges } from '../src/providers/aws/change-events.ts';

const notifier = new Notifier(cell, awsChanges);

export const handler = sqsHandler((batch) => notifier.handle(batch));
