// The benchmark's workloads at a small size. Only their counts are checked, never their times.
import { afterEach, expect, test } from '@jest/globals';
import { outrigger } from '../../../bench/contenders/outrigger.ts';
import { Fleet } from '../../../bench/fleet.ts';
import { apiWrites } from '../../../bench/meters/api-calls.ts';
import { metered, valueReads } from '../../../bench/meters/meter.ts';
import { total } from '../../../bench/meters/tally.ts';
import { loadedKiB } from '../../../bench/workloads/cold-start.ts';
import { firstSync } from '../../../bench/workloads/first-sync.ts';
import { fanOut } from '../../../bench/workloads/rotation.ts';
import { eventually } from '../../support/eventually.ts';

export default function suite(fleet) {
  fleet.startSuite('counts');

  const objects = 40;
  // A workload that fails may leave it paused.
  afterEach(() => fleet.start('reconcile'));

  // Kubernetes gives each new namespace a ServiceAccount, in its own time.
  const isOurWrite = ([call]) => apiWrites.test(call) && !call.endsWith('serviceaccounts');
  const writesIn = ({ api }) => Object.fromEntries(Object.entries(api).filter(isOurWrite));
  const ofEach = (...calls) => Object.fromEntries(calls.map((call) => [call, objects]));
  const threeWritesEach = ofEach('APPLY secrets', 'APPLY externalsecrets/status', 'POST events');

  test('a first sync makes three writes an object, and a batch shares what it can', async () => {
    const operator = outrigger(fleet.stack);
    const [{ usage }, synced] = await firstSync(fleet.stack, operator, { objects, sources: 4 });
    await synced.remove(operator);

    expect(writesIn(usage)).toEqual(threeWritesEach);
    expect(usage.api['GET externalbackends']).toBeLessThan(objects);
    // Each reconcile on its own would make eight calls, and one read.
    expect(total(usage.aws, /^dynamodb/)).toBeLessThan(4 * objects);
    expect(total(usage.aws, valueReads)).toBeLessThan(objects);
  });

  test('a rotation is read at most 20 times, however many read the key', async () => {
    const [{ usage }] = await fanOut(fleet.stack, outrigger(fleet.stack), {
      readers: objects,
      runs: 1,
    });
    expect(writesIn(usage)).toEqual(threeWritesEach);
    expect(total(usage.aws, valueReads)).toBeGreaterThan(0);
    expect(total(usage.aws, valueReads)).toBeLessThanOrEqual(20);
  });

  test('at rest nothing is written, and the keys cost one listing an interval', async () => {
    const shape = { objects, sources: 10, refreshInterval: '2s' };
    const synced = await Fleet.synced(fleet.stack, outrigger(fleet.stack), shape);
    synced[Symbol.dispose]();
    const listings = () => fleet.stack.front.counts.get('secretsmanager:ListSecrets') ?? 0;
    const began = Date.now();
    const [, usage] = await metered(fleet.stack, () => {
      const before = listings();
      return eventually(() => expect(listings()).toBeGreaterThanOrEqual(before + 3));
    });

    expect(writesIn(usage)).toEqual({});
    expect(total(usage.aws, /DescribeSecret/)).toBe(0);
    expect(total(usage.aws, /ListSecrets/)).toBeLessThanOrEqual((Date.now() - began) / 2000 + 1);
    // Each of four processes may read the two clusters' kubeconfigs.
    expect(total(usage.aws, valueReads)).toBeLessThanOrEqual(8);
  });

  test('a cold start of reconcile loads at most 900 KiB', () => {
    const { reconcile } = fleet.stack.app.build;
    expect(loadedKiB(reconcile)).toBeGreaterThan(Buffer.byteLength(reconcile.code) / 1024);
    expect(loadedKiB(reconcile)).toBeLessThanOrEqual(900);
  });
}
