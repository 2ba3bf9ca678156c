import { cell } from '../src/hosts/aws/cell.ts';
import { sqsHandler } from '../src/hosts/aws/sqs-handler.ts';
import { notifier } from '../src/hosts/cell/notifier.ts';
// For an app whose own providers have change events, the build puts the app's list here.
import { providers } from '../src/providers/index.ts';
import { changeReader } from '../src/providers/lookup.ts';

export const handler = sqsHandler(notifier(cell, changeReader(providers)));
