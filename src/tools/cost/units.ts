import { functionSettings } from '../build/infrastructure.ts';
import { prices } from './prices.ts';

/** What an event uses, as the benchmark counts it. */
export interface Units {
  invocations?: number;
  cpuSeconds?: number;
  fifoRequests?: number;
  standardRequests?: number;
  ledgerReads?: number;
  ledgerWrites?: number;
  backendCalls?: number;
  logBytes?: number;
}

export type EventName =
  'heartbeat' | 'change' | 'delivery' | 'checkRound' | 'resync' | 'otherChange';

/** Lambda gives a whole vCPU at this size, and a share of one below it. */
const memoryOfOneCpu = 1769;
/** Assumed: an invocation waits this long for its calls. */
const waitingSeconds = 0.1;
/** Assumed: Lambda's own lines on the start and end of an invocation. */
const platformLogBytes = 300;

export function priceOf({
  invocations = 0,
  cpuSeconds = 0,
  fifoRequests = 0,
  standardRequests = 0,
  ledgerReads = 0,
  ledgerWrites = 0,
  backendCalls = 0,
}: Units): number {
  const { memoryMiB } = functionSettings;
  const seconds = (cpuSeconds * memoryOfOneCpu) / memoryMiB + invocations * waitingSeconds;
  return (
    invocations * prices.invocation +
    seconds * (memoryMiB / 1024) * prices.gbSecond +
    fifoRequests * prices.fifoRequest +
    standardRequests * prices.standardRequest +
    ledgerReads * prices.ledgerRead +
    ledgerWrites * prices.ledgerWrite +
    backendCalls * prices.secretsManagerCall
  );
}

export function logPriceOf({ logBytes = 0, invocations = 0 }: Units): number {
  return ((logBytes + invocations * platformLogBytes) / 2 ** 30) * prices.logGb;
}
