import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';

export default function refresh(fleet) {
  const force = (ns) =>
    ns.edit('ExternalSecret', 'db', { metadata: { annotations: { 'force-sync': '1' } } });

  /** Syncs `one`, and then rotates the source to `two`. */
  async function outdated(spec) {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await ns.externalSecret('db', key, spec);
    await ns.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
    await fleet.put(key, 'one');
    await ns.expectReady('ExternalSecret', 'db');
    await fleet.stack.idle();
    const passes = fleet.reconciles(ns, 'ExternalSecret', 'db').length;
    await fleet.put(key, 'two');
    await fleet.stack.idle();
    return { ns, key, woken: fleet.reconciles(ns, 'ExternalSecret', 'db').length > passes };
  }

  test.each([{ refreshInterval: '0' }, { refreshPolicy: 'CreatedOnce' }])(
    'with %j, only damage to the target reads the source again',
    async (spec) => {
      const { ns, woken } = await outdated(spec);
      expect(woken).toBe(false);
      await fleet.expectQuiet(ns, 'ExternalSecret', 'db');
      await force(ns);
      await ns.edit('ExternalSecret', 'db', {
        spec: { target: { template: { mergePolicy: 'Merge' } } },
      });
      expect(readyOf(await ns.expectReady('ExternalSecret', 'db')).message).toContain(
        'does not update it',
      );
      expect(await ns.data('Secret', 'db')).toEqual({ value: 'one' });

      await ns.edit('Secret', 'db', { stringData: { value: 'tampered' } });
      await ns.expectData('Secret', 'db', { value: 'two' });
    },
  );

  test('a target that is to be made once is made when its source comes, also under Delete', async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await ns.externalSecret('db', key, {
      refreshPolicy: 'CreatedOnce',
      target: { deletionPolicy: 'Delete' },
    });
    await ns.expectReady('ExternalSecret', 'db', { reason: 'Deleted' });
    await fleet.put(key, 'one');
    await ns.expectData('Secret', 'db', { value: 'one' });
  });

  test('an orphan is repaired an interval after its drift was seen, however old its last change', async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    const backdate = (field) =>
      ns.edit('ExternalSecret', 'db/status', { status: { [field]: '2020-01-01T00:00:00Z' } });
    await fleet.put(key, 'one');
    await ns.externalSecret('db', key, { target: { creationPolicy: 'Orphan' } });
    await fleet.digested(await ns.expectReady('ExternalSecret', 'db'));
    await backdate('refreshTime');
    await ns.edit('Secret', 'db', { stringData: { value: 'edited' } });
    await ns.expectReady('ExternalSecret', 'db', { reason: 'Drifted' });
    await backdate('driftTime');
    await fleet.resync(ns, 'ExternalSecret', 'db');
    await ns.expectData('Secret', 'db', { value: 'one' });
  });

  test('a target that is held still follows its creation policy', async () => {
    const { ns } = await outdated({ refreshPolicy: 'CreatedOnce' });
    await ns.edit('ExternalSecret', 'db', { spec: { target: { creationPolicy: 'Orphan' } } });
    await ns.expectReady('ExternalSecret', 'db');
    const { data, metadata } = await ns.get('Secret', 'db');
    expect([data, metadata.ownerReferences]).toEqual([{ value: btoa('one') }, undefined]);
  });

  test('with OnChange, a change to the object reads the source again, and its own does not', async () => {
    const { ns, woken } = await outdated({ refreshPolicy: 'OnChange' });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');
    expect([woken, await ns.data('Secret', 'db')]).toEqual([false, { value: 'one' }]);
    await force(ns);
    await ns.expectData('Secret', 'db', { value: 'two' });
  });

  test('a rotation waits for a denying window to close, and then arrives unaided', async () => {
    const opened = new Date(Date.now() - 60_000);
    const schedule = `${opened.getUTCMinutes()} ${opened.getUTCHours()} * * *`;
    const closingIn = (seconds) => {
      const duration = `${Math.ceil((Date.now() - opened) / 1000) + opened.getUTCSeconds() + seconds}s`;
      return { syncWindows: { kind: 'deny', windows: [{ schedule, duration }] } };
    };
    const { ns, key } = await outdated(closingIn(3600));
    await fleet.expectQuiet(ns, 'ExternalSecret', 'db');
    expect(await ns.data('Secret', 'db')).toEqual({ value: 'one' });

    await ns.edit('ExternalSecret', 'db', { spec: closingIn(3) });
    await ns.expectData('Secret', 'db', { value: 'two' });
    await fleet.put(key, 'three');
    await ns.expectData('Secret', 'db', { value: 'three' });
  });
}
