import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { billOf } from '../../../src/tools/cost/bill.ts';

const cost = (args) =>
  spawnSync(process.execPath, ['src/cli/main.ts', 'cost', ...args.split(' ')], {
    encoding: 'utf8',
  });

const fleet = {
  ...{ clusters: 10, objects: 1000, sources: 100, changesPerDay: 10 },
  ...{ backends: 100, otherChangesPerDay: 1000, network: 'nat' },
};
const itemsOf = (changes) => billOf({ ...fleet, ...changes }).outrigger.items;

test('a poller pays five dollars for each million reads, and is named where it is cheaper', () => {
  const { polling } = billOf(fleet);
  expect(polling.map(({ items }) => items.reads.toFixed(2))).toEqual(['3.65', '219.00', '876.00']);
  expect(polling.map(({ isCheaper }) => isCheaper)).toEqual([true, false, false]);
});

test('polling at the break-even interval costs as much as Outrigger', () => {
  const { polling, outrigger, breakEvenSeconds } = billOf(fleet);
  const { reads, operators } = polling[0].items;
  expect((reads * 3600) / breakEvenSeconds + operators).toBeCloseTo(outrigger.total);
});

test('a fleet in which nothing changes still pays for all that stands by', () => {
  const { changes, otherChanges, ...rest } = itemsOf({ changesPerDay: 0, otherChangesPerDay: 0 });
  expect([changes, otherChanges]).toEqual([0, 0]);
  for (const amount of Object.values(rest)) expect(amount).toBeGreaterThan(0.01);
  expect(rest.idlePolls).toBeCloseTo(10 * 0.3285 + 0.2628);
  expect(rest.alarms).toBeCloseTo(4.1);
});

test('the price of changes follows their number, and the readers of each', () => {
  const { changes } = itemsOf({});
  expect(itemsOf({ changesPerDay: 30 }).changes).toBeCloseTo(3 * changes, 6);
  expect(itemsOf({ sources: 1 }).changes).toBeGreaterThan(20 * changes);
});

test('each hundred clusters are a cell, with its own way to AWS', () => {
  const networkOf = (clusters, network) => Math.floor(itemsOf({ clusters, network }).network);
  expect(networkOf(100, 'none')).toBe(0);
  expect(networkOf(101, 'endpoints') - networkOf(100, 'endpoints')).toBe(73);
});

test("the manual's example is what the command prints", () => {
  const page = readFileSync('docs/reference/performance.md', 'utf8');
  const [, args, output] = /^\$ outrigger cost (.*)\n([^`]*)```/m.exec(page);
  expect(cost(args)).toMatchObject({ status: 0, stdout: output });
});

test('--json gives the bill in cents, and the fleet with its defaults', () => {
  const args = '--clusters 2 --objects 1,000 --sources 1e2 --changes-per-day 0.125 --json';
  const bill = JSON.parse(cost(args).stdout);
  expect(bill.fleet).toEqual({
    ...{ clusters: 2, objects: 1000, sources: 100, changesPerDay: 0.125 },
    ...{ backends: 100, otherChangesPerDay: 2000, network: 'nat', cells: 1 },
  });
  expect(bill.polling[0]).toEqual({
    ...{ intervalSeconds: 3600, total: 5.05, isCheaper: true },
    items: { reads: 3.65, operators: 1.4 },
  });
  const sum = Object.values(bill.outrigger.items).reduce((a, b) => a + b);
  expect(Math.abs(sum - bill.outrigger.total)).toBeLessThan(0.06);
});

test.each([
  ['--clusters', '0'],
  ['--objects', '1.000'],
  ['--sources', '10k'],
  ['--changes-per-day', '0,5'],
])('%s %s is refused by name', (option, value) => {
  const valid = '--clusters 1 --objects 1 --sources 1 --changes-per-day 1';
  const { status, stdout, stderr } = cost(`${valid} ${option} ${value}`);
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain(`'${option} <n>' argument '${value}' is invalid. Give a`);
});
