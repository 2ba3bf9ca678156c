// A Lambda function's cell, as its environment describes it.
import * as z from 'zod';
import { Settings } from '../../shared/runtime/settings.ts';
import { fractionOf } from '../../shared/util/digest.ts';
import { jsonVariable, readEnvironment } from '../../shared/util/environment.ts';
import { systemClock, systemRandom } from '../../shared/util/system.ts';
import type { Cell } from '../cell/cell.ts';
import { dynamoTable } from './dynamo-table.ts';
import { sqsQueues } from './sqs.ts';
import { log, metrics } from './telemetry.ts';
import { entryUpdater } from './update-entry.ts';

const env = readEnvironment(
  z.object({
    OUTRIGGER_LEDGER_TABLE: z.string(),
    OUTRIGGER_REGISTRY_TABLE: z.string(),
    OUTRIGGER_STATE_TABLE: z.string(),
    OUTRIGGER_NOTIFY_QUEUE_URL: z.url(),
    OUTRIGGER_NOTIFY_DEAD_LETTER_URL: z.url(),
    OUTRIGGER_SETTINGS: jsonVariable(Settings).prefault('{}'),
  }),
);

export const cell: Cell = {
  clock: systemClock,
  random: systemRandom,
  log,
  metrics,
  settings: env.OUTRIGGER_SETTINGS,
  ledgerTable: dynamoTable(env.OUTRIGGER_LEDGER_TABLE),
  registryTable: dynamoTable(env.OUTRIGGER_REGISTRY_TABLE),
  updateEntry: entryUpdater(env.OUTRIGGER_REGISTRY_TABLE),
  stateTable: dynamoTable(env.OUTRIGGER_STATE_TABLE),
  // An account's cells share its quotas, so each has a time of its own.
  checkPhase: fractionOf(env.OUTRIGGER_NOTIFY_QUEUE_URL),
  queues: sqsQueues(),
  notifyQueue: {
    url: env.OUTRIGGER_NOTIFY_QUEUE_URL,
    deadLetterUrl: env.OUTRIGGER_NOTIFY_DEAD_LETTER_URL,
  },
};
