import { functionSettings } from '../build/infrastructure.ts';
import { prices } from './prices.ts';

export type EventName =
  | 'heartbeat'
  | 'change'
  | 'delivery'
  | 'checkRound'
  | 'resync'
  | 'otherChange';

/** Lambda gives a whole vCPU at this size, and a share of one below it. */
const memoryOfOneCpu = 1769;
/** Assumed: an invocation waits this long for its calls. */
const waitingSeconds = 0.1;
/** Assumed: Lambda's own lines on the start and end of an invocation. */
const platformLogBytes = 300;

const functionSecond = (functionSettings.memoryMiB / 1024) * prices.gbSecond;

export const unitNames = [
  ...(['invocations', 'cpuSeconds', 'fifoRequests', 'standardRequests'] as const),
  ...(['ledgerReads', 'ledgerWrites', 'backendCalls', 'logBytes'] as const),
];

const unitPrices = {
  invocations: prices.invocation + waitingSeconds * functionSecond,
  cpuSeconds: (memoryOfOneCpu / functionSettings.memoryMiB) * functionSecond,
  fifoRequests: prices.fifoRequest,
  standardRequests: prices.standardRequest,
  ledgerReads: prices.ledgerRead,
  ledgerWrites: prices.ledgerWrite,
  backendCalls: prices.secretsManagerCall,
};

/** What an event uses, as the benchmark counts it. */
export type Units = Partial<Record<(typeof unitNames)[number], number>>;

export function priceOf(units: Partial<Record<string, number>>): number {
  return Object.entries(unitPrices).reduce(
    (sum, [unit, price]) => sum + (units[unit] ?? 0) * price,
    0,
  );
}

export function logPriceOf({ logBytes = 0, invocations = 0 }: Units): number {
  return ((logBytes + invocations * platformLogBytes) / 2 ** 30) * prices.logGb;
}
