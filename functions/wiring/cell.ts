import * as z from 'zod';
import { jsonVariable, readEnvironment } from '../../src/shared/util/environment.ts';
import { systemClock, systemRandom } from '../../src/shared/util/real-system.ts';
import { sqsQueues } from '../../src/hosts/aws/sqs.ts';
import type { Cell } from '../../src/shared/runtime/cell.ts';
import { Settings } from '../../src/shared/runtime/settings.ts';
import { dynamoTable } from '../../src/shared/runtime/storage.ts';
import { log, metrics } from './telemetry.ts';

export const env = readEnvironment(
  z.object({
    OUTRIGGER_LEDGER_TABLE: z.string(),
    OUTRIGGER_REGISTRY_TABLE: z.string(),
    OUTRIGGER_STATE_TABLE: z.string(),
    OUTRIGGER_NOTIFY_QUEUE_URL: z.url(),
    OUTRIGGER_NOTIFY_DEAD_LETTER_URL: z.url(),
    OUTRIGGER_SETTINGS: jsonVariable(Settings).prefault('{}'),
  }),
);

const host = { clock: systemClock, random: systemRandom, log };

export const cell: Cell = {
  ...host,
  metrics,
  settings: env.OUTRIGGER_SETTINGS,
  ledgerTable: dynamoTable(env.OUTRIGGER_LEDGER_TABLE, host),
  registryTable: dynamoTable(env.OUTRIGGER_REGISTRY_TABLE, host),
  stateTable: dynamoTable(env.OUTRIGGER_STATE_TABLE, host),
  queues: sqsQueues(),
  notifyQueueUrl: env.OUTRIGGER_NOTIFY_QUEUE_URL,
};
