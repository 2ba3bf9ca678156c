import { cell } from '../src/hosts/aws/cell.ts';
import { sqsHandler } from '../src/hosts/aws/sqs-handler.ts';
import { Notifier } from '../src/hosts/cell/notifier.ts';
// For an app whose own providers have change events, the build puts the app's list here.
import { providers } from '../src/providers/index.ts';
import { changeReader } from '../src/providers/lookup.ts';

const notifier = new Notifier(cell, changeReader(providers));

export const handler = sqsHandler((batch) => notifier.handle(batch));
