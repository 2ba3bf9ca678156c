import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const statesOf = ({ status }) =>
  Object.fromEntries((status.conditions ?? []).map(({ type, status }) => [type, status]));

const allWell = { Ready: 'True', LeftReady: 'True', Echoed: 'True', RivalReady: 'True' };

export default function sharing(fleet) {
  const expectTrio = (ns, states, fields = {}) =>
    eventually(async () => {
      const trio = await ns.get('Trio', 't');
      expect(statesOf(trio)).toEqual(states);
      expect(trio.status).toMatchObject(fields);
      for (const { observedGeneration } of [trio.status, ...trio.status.conditions]) {
        expect(observedGeneration).toBe(trio.metadata.generation);
      }
      return trio;
    });

  async function trio() {
    const [ns] = await fleet.namespaces();
    await ns.apply('Trio', 't', { spec: { text: 'a' } });
    await fleet.digested(await expectTrio(ns, allWell, { left: 'a', right: 'A' }));
    return ns;
  }

  test("each keep their own fields and condition, are woken by the others' status, and then write nothing", async () => {
    const ns = await trio();
    await ns.edit('Trio', 't', { spec: { text: 'b' } });
    await fleet.digested(await expectTrio(ns, allWell, { left: 'b', right: 'B' }));

    const writes = () => fleet.writes(ns.cluster).filter(({ namespace }) => namespace === ns.name);
    const [before, passes] = [writes(), fleet.reconciles(ns, 'Trio', 't').length];
    await fleet.digested(await ns.edit('Trio', 't', { metadata: { annotations: { poke: '1' } } }));
    expect(fleet.reconciles(ns, 'Trio', 't').length).toBeGreaterThanOrEqual(passes + 3);
    expect(writes()).toEqual(before);
  });

  test('are Ready only while all are, and keep their fields through a failure', async () => {
    const ns = await trio();
    const failed = { ...allWell, Ready: 'False', Echoed: 'False' };
    await ns.edit('Trio', 't', { spec: { right: 'fail', text: 'b' } });
    await expectTrio(ns, { ...failed, Reconciling: 'True' }, { left: 'b', right: 'A' });

    await ns.edit('Trio', 't', { spec: { left: 'stall' } });
    const stalled = await expectTrio(ns, { ...failed, LeftReady: 'False', Stalled: 'True' });
    expect(readyOf(stalled)).toMatchObject({
      reason: 'Unfit',
      message: 'LeftReady: This will never do.',
    });

    await ns.edit('Trio', 't', { spec: { left: 'fine' } });
    await expectTrio(ns, { ...failed, Reconciling: 'True' });
    await ns.edit('Trio', 't', { spec: { right: 'fine' } });
    await expectTrio(ns, allWell, { left: 'b', right: 'B' });
  });

  test("leave a stranger's condition as it is", async () => {
    const ns = await trio();
    const theirs = {
      type: 'Theirs',
      status: 'False',
      reason: 'R',
      message: 'M',
      observedGeneration: 2,
      lastTransitionTime: '2020-01-01T00:00:00Z',
    };
    const { conditions } = (await ns.get('Trio', 't')).status;
    await ns.edit('Trio', 't/status', { status: { conditions: [...conditions, theirs] } });
    await ns.edit('Trio', 't', { spec: { text: 'b' } });
    const { status } = await expectTrio(ns, { ...allWell, Theirs: 'False' }, { right: 'B' });
    expect(status.conditions).toContainEqual(theirs);
  });

  test("do not fight over a child or a field of another's", async () => {
    const ns = await trio();
    await ns.edit('Trio', 't', { spec: { greedy: true } });
    const refused = { Ready: 'False', Echoed: 'False', RivalReady: 'False', Stalled: 'True' };
    const { status } = await expectTrio(ns, { ...allWell, ...refused }, { left: 'a' });
    expect(status.conditions.map(({ message }) => message)).toEqual(
      expect.arrayContaining([
        'The controller left keeps status.left.',
        expect.stringContaining('belongs to the controller left'),
      ]),
    );
    expect(await ns.data('ConfigMap', 'left')).toEqual({ text: 'a' });
  });

  test('do not wake each other for ever with failures whose words vary', async () => {
    const ns = await trio();
    const earlier = fleet.reconciles(ns, 'Trio', 't').length;
    await ns.edit('Trio', 't', { spec: { left: 'fail', right: 'fail' } });
    const passes = () =>
      fleet
        .reconciles(ns, 'Trio', 't')
        .slice(earlier)
        .filter(({ controller }) => controller === 'left');
    await eventually(() => expect(passes().length).toBeGreaterThan(1));
    await fleet.stack.idle();
    expect(passes().length).toBeLessThan(8);
    await ns.delete('Trio', 't');
  });

  test('do not wait for one that hangs', async () => {
    const ns = await trio();
    const hung = () =>
      fleet.reconciles(ns, 'Trio', 't').filter(({ reason }) => reason === 'Timeout');
    // Only the one that hangs is sent this, so it shares no batch with the others.
    await fleet.stopWatcher('east');
    await ns.edit('Trio', 't', { spec: { right: 'hang', text: 'b' } });
    const object = { group: 'outrigger.dev', kind: 'Trio', namespace: ns.name, name: 't' };
    const since = fleet.calls.length;
    await fleet.wake(ns.cluster, { object, controller: 'right' });
    await fleet.sawCall(
      ({ action, request }) =>
        /GetItem$/.test(action) &&
        request.includes('#right#Trio.') &&
        request.includes(`${ns.name}/t`),
      since,
    );
    await fleet.wake(ns.cluster, { object, controller: 'left' });
    await ns.expectData('ConfigMap', 'left', { text: 'b' });
    expect(hung()).toEqual([]);
    await ns.delete('Trio', 't');
  });

  test('as change and remove handlers each run at their time', async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply('Guest', 'g', { spec: {} });
    const { metadata } = await ns.expectReady('Guest', 'g');
    expect(metadata.finalizers).toEqual(['outrigger.dev/departure']);
    expect(await ns.data('ConfigMap', 'g')).toEqual({ text: 'came' });
    await fleet.digested(await ns.get('Guest', 'g'));
    await ns.delete('Guest', 'g');
    await ns.expectGone('Guest', 'g');
    expect(await ns.data('ConfigMap', 'g')).toEqual({ text: 'went' });
  });
}
