import { billOf, type Bill, itemLabels } from '../tools/cost/bill.ts';
import type { Fleet } from '../tools/cost/traffic.ts';
import { print } from './print.ts';

type Assumed = 'backends' | 'otherChangesPerDay';
export type CostOptions = Omit<Fleet, Assumed> & Partial<Pick<Fleet, Assumed>> & { json?: true };

type Line = readonly [label: string, amount: number];

const objectsInBackend = 10;
const otherChangesInCluster = 1000;

export async function cost({ json, ...given }: CostOptions): Promise<void> {
  const { clusters, objects, sources, changesPerDay, network } = given;
  const {
    backends = Math.max(clusters, Math.ceil(objects / objectsInBackend)),
    otherChangesPerDay = clusters * otherChangesInCluster,
  } = given;
  const sizes = { clusters, objects, sources, changesPerDay };
  const bill = billOf({ ...sizes, backends, otherChangesPerDay, network });
  await print(`${json ? JSON.stringify(bill, toCents, 2) : textOf(bill)}\n`);
}

function toCents(name: string, value: unknown): unknown {
  const isComputed = typeof value === 'number' && !name.endsWith('PerDay');
  return isComputed ? Math.round(value * 100) / 100 : value;
}

function textOf({ prices, fleet, outrigger, polling, breakEvenSeconds }: Bill): string {
  const amounts: Record<string, number> = outrigger.items;
  const own = Object.entries(itemLabels).map(([item, label]): Line => [
    `  ${label}`,
    amounts[item] ?? 0,
  ]);
  const polled = polling.map(({ intervalSeconds, total, isCheaper }): Line => [
    `Polling every ${timeText(intervalSeconds).replace(/^1 /, '')}${isCheaper ? ' (cheaper)' : ''}`,
    total,
  ]);
  return [
    `${prices.currency} a month, at list prices for ${prices.region} of ${prices.date}`,
    aligned([['Outrigger', outrigger.total], ...own, ...polled]),
    `Polling is cheaper if a rotation may take longer than ${timeText(breakEvenSeconds)} to arrive.\n` +
      `This is for --backends ${fleet.backends} --other-changes-per-day ${fleet.otherChangesPerDay} --network ${fleet.network}, ` +
      `in ${counted(fleet.cells, 'cell')}.`,
  ].join('\n\n');
}

function aligned(lines: readonly Line[]): string {
  const money = new Intl.NumberFormat('en-US', {
    minimumFractionDigits: 2,
    maximumFractionDigits: 2,
  });
  const cells = lines.map(([label, amount]) => [label, money.format(amount)] as const);
  const width = Math.max(...cells.map(([label, amount]) => label.length + amount.length)) + 2;
  return cells.map(([label, amount]) => label + amount.padStart(width - label.length)).join('\n');
}

function timeText(seconds: number): string {
  if (seconds >= 3600) return counted(seconds / 3600, 'hour');
  return seconds >= 60 ? counted(seconds / 60, 'minute') : counted(seconds, 'second');
}

function counted(count: number, unit: string): string {
  const rounded = count < 10 ? Number(count.toPrecision(2)) : Math.round(count);
  return `${rounded} ${unit}${rounded === 1 ? '' : 's'}`;
}
