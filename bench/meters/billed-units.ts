import { statSync } from 'node:fs';
import * as z from 'zod';
import type { Call } from '../../src/local/aws/front.ts';
import type { Stack } from '../../src/local/stack.ts';
import { metered } from './meter.ts';
import { tallyOf, total, type Tally } from './tally.ts';

const Request = z.object({
  QueueUrl: z.string().default(''),
  ConsistentRead: z.boolean().default(false),
  Item: z.unknown().optional(),
  RequestItems: z.record(z.string(), z.array(z.unknown())).default({}),
});

const units = (text: string, bytes: number): number => Math.max(1, Math.ceil(text.length / bytes));

/** A row is taken to be as large as its JSON, which is somewhat more than DynamoDB counts. */
function writeUnits(row: unknown): number {
  const json = JSON.stringify(row ?? {});
  // A timer is in the index too.
  return units(json, 1024) * (json.includes('"due":') ? 2 : 1);
}

/** What some work takes, in the units that AWS has prices for. */
export async function billed(stack: Stack, work: () => Promise<unknown>): Promise<Tally> {
  const logs = ['reconcile', 'notify'].map((name) => stack.workspace.logOf(name));
  const logBytes = (): number => logs.reduce((sum, log) => sum + statSync(log).size, 0);
  const logBefore = logBytes();
  const calls: Call[] = [];
  const [, { cpuSeconds }] = await metered(stack, work, (call) => calls.push(call));
  return tallyOf([
    ...calls.flatMap((call) => Object.entries(unitsOf(call))),
    ['logBytes', logBytes() - logBefore],
    ['cpuSeconds', total(cpuSeconds, /^(reconcile|notify)$/)],
  ]);
}

function unitsOf({ service, action, request, response }: Call): Tally {
  if (service === 'secretsmanager') return { backendCalls: 1 };
  if (service === 'sts') return {};
  if (action === 'BatchGetItem') {
    // Each key is billed by itself, found or not.
    const keys = request.split('"pk":').length - 1;
    return { ledgerReads: Math.max(keys, units(response, 4096)) };
  }
  const { QueueUrl, ConsistentRead, Item, RequestItems } = Request.parse(JSON.parse(request));
  if (service === 'sqs') {
    const requests = QueueUrl.endsWith('.fifo') ? 'fifoRequests' : 'standardRequests';
    return { [requests]: 1, invocations: Number(action === 'ReceiveMessage') };
  }
  if (['GetItem', 'Query'].includes(action))
    return { ledgerReads: units(response, 4096) / (ConsistentRead ? 1 : 2) };
  const [rows = [Item]] = Object.values(RequestItems);
  return { ledgerWrites: rows.map(writeUnits).reduce((sum, each) => sum + each) };
}
