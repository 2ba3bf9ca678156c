// East is served by Lambda and west by a worker. Each is the first wave in turn.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.ts';
import { commandsOf, emptyLedger, mark } from '../operate/commands.ts';

const bakeSeconds = 3;
const wave = (cluster, more) => ({ clusters: [cluster], bakeSeconds: 0, alarms: [], ...more });
const plan = {
  orders: [
    { keys: ['shared/waves/at-once-*'], waves: [] },
    {
      keys: ['shared/waves/west-first-*'],
      waves: [wave('west', { bakeSeconds: 600, alarms: ['errors'] })],
    },
    { keys: ['shared/waves/*'], waves: [wave('east', { bakeSeconds }), wave('west')] },
  ],
  timeoutSeconds: 600,
  autoRollback: false,
};

const podSpec = (secret = 'db') => ({
  containers: [{ name: 'app', image: 'app', envFrom: [{ secretRef: { name: secret } }] }],
});

const deployment = (name, spec = podSpec()) => ({
  metadata: { labels: { 'outrigger.dev/rollout': 'true' } },
  spec: {
    progressDeadlineSeconds: 3,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec },
  },
});

export default function waves(fleet) {
  const { view, operate } = commandsOf(fleet);
  const eventsOf = (key) => fleet.publishedEvents().filter(({ detail }) => detail.source === key);
  const typesOf = (key) => eventsOf(key).map((each) => each['detail-type'].replace('Rollout ', ''));
  const valueIn = async (ns) => (await ns.data('Secret', 'db')).value;

  /** Until its one Pod is of the latest template, and Outrigger has noted what that was started with. */
  const expectRolled = (ns) =>
    eventually(async () => {
      const { metadata, status } = await ns.get('Deployment', 'web');
      expect(
        JSON.parse(metadata.annotations['outrigger.dev/rollout-baseline']).pending,
      ).toBeUndefined();
      expect(status).toMatchObject({
        ...{ observedGeneration: metadata.generation, replicas: 1 },
        ...{ updatedReplicas: 1, availableReplicas: 1 },
      });
    });

  /** A reader in each cluster, with a workload in those that are named. */
  async function readers(name, withWorkload = []) {
    const all = await fleet.tenants();
    const key = `shared/waves/${name}-${all[0].name}`;
    await fleet.put(key, `${mark}-1`);
    const start = async (ns) => {
      await ns.externalSecret('db', key);
      await ns.expectReady('ExternalSecret', 'db');
      if (!withWorkload.includes(ns.cluster.name)) return;
      await ns.apply('Deployment', 'web', deployment('web'));
      await expectRolled(ns);
    };
    await Promise.all(all.map(start));
    return { key, ...Object.fromEntries(all.map((ns) => [ns.cluster.name, ns])) };
  }

  async function setWaves(waves) {
    await fleet.setWaves(waves);
    // A worker reads its settings before it acts on a message.
    await fleet.send(fleet.cluster('west'), { v: 1, type: 'waves' });
    await fleet.stack.idle();
  }

  beforeAll(() => setWaves(plan));
  afterAll(async () => {
    await setWaves(undefined);
    for (const name of ['scheduler-east', 'scheduler-west', 'kubelet-east', 'kubelet-west'])
      await fleet.stack.component(name).stop();
  });

  test('a good version reaches west only after east has baked, and is safe to revoke only once the last old Pod has gone', async () => {
    const { key, east, west } = await readers('good', ['east', 'west']);
    await east.apply(
      'Deployment',
      'sick',
      deployment('sick', { ...podSpec(), nodeSelector: { no: 'node' } }),
    );
    await west.apply('Pod', 'bare', { spec: podSpec() });
    await west.externalSecret('left', key, { target: { creationPolicy: 'Orphan' } });
    await west.expectReady('ExternalSecret', 'left');
    await west.delete('ExternalSecret', 'left');
    await eventually(async () =>
      expect((await west.get('Pod', 'bare')).status.phase).toBe('Running'),
    );

    expect((await operate(`trace ${key} --pods --json`)).holders).toMatchObject([
      { target: 'Secret/left' },
    ]);

    await fleet.put(key, `${mark}-2`);
    const baking = await eventually(async () => {
      const { rollouts } = await view(`trace ${key} --json`);
      expect(rollouts[0].waves[0].clusters[0].until).toBeDefined();
      return rollouts[0].waves[0].clusters[0];
    });
    expect(baking.uncounted).toEqual([`Deployment ${east.name}/sick was not healthy before`]);
    await west.expectData('Secret', 'db', { value: `${mark}-2` });
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(baking.until));
    await eventually(() => expect(typesOf(key)).toEqual(['Started', 'Promoted', 'Completed']));
    expect(eventsOf(key)[1]).toMatchObject({
      source: 'outrigger',
      detail: { wave: 2, clusters: ['west'] },
    });

    await east.delete('Deployment', 'sick');
    const holders = async () => {
      const { status, verdict, holders } = await operate([
        'trace',
        `shared/waves/good-*`,
        '--pods',
        '--json',
      ]);
      return [
        status,
        verdict,
        ...holders.map(({ cluster, pod, target }) => `${cluster} ${pod ?? target}`).sort(),
      ];
    };
    await eventually(async () =>
      expect(await holders()).toEqual([1, 'not safe', 'west Secret/left', 'west bare']),
    );
    await west.delete('Secret', 'left');
    const waiting = operate(`trace ${key} --pods --wait`);
    await west.delete('Pod', 'bare');
    expect(await waiting).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        `^SOURCE +LATEST +ARRIVED\n${key} +\\S+ +\\d+\\w+\n\nLooked for Pods and targets with any earlier version.\nThe old version of ${key} is safe to revoke.\n$`,
      ),
    });
    expect(await west.get('Pod', 'bare')).toBeUndefined();
    for (const cluster of ['east', 'west'])
      await operate(`suspend xs/db -n ${east.name} --cluster ${cluster}`);
    expect(await operate(`trace ${key} --pods --json`)).toMatchObject({
      status: 1,
      verdict: 'unknown',
    });
    for (const cluster of ['east', 'west'])
      await operate(`resume xs/db -n ${east.name} --cluster ${cluster}`);
    const unseen = await operate(`trace ${key} --pods --json`, { KUBECONFIG: '/no/kubeconfig' });
    expect(unseen).toMatchObject({ status: 3, verdict: 'unknown' });
  });

  test("a bad version breaks east's Deployment and never reaches west, and a rollback heals east", async () => {
    const { key, east, west } = await readers('bad', ['east']);
    await fleet.put(key, `${mark}-broken`);
    const cause = `In east, Deployment ${east.name}/web has failed with ProgressDeadlineExceeded.`;
    const traced = await operate(`trace ${key} --wait`);
    expect([traced.status, traced.stdout]).toEqual([1, expect.stringContaining(cause)]);
    const stopped = { reason: 'Stopped', message: expect.stringContaining(cause) };
    for (const ns of [east, west]) await ns.expectReady('ExternalSecret', 'db', stopped);
    expect(await view('status')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(cause),
    });
    await expect(operate(`push ${key}`)).rejects.toThrow('--force');
    await eventually(() => expect(fleet.counted('rollouts_stopped_total')).toBeGreaterThan(0));

    await emptyLedger(fleet);
    await west.externalSecret('late', key);
    await west.expectData('Secret', 'late', { value: `${mark}-1` });
    expect((await operate(`rollback ${key}`)).status).toBe(0);
    expect([await valueIn(east), await valueIn(west)]).toEqual([`${mark}-1`, `${mark}-1`]);
    await expectRolled(east);
    await eventually(async () => expect((await view('status')).stdout).not.toContain(cause));

    await fleet.put(key, `${mark}-3`);
    expect((await operate(`unhold ${key}`)).status).toBe(0);
    await west.expectData('Secret', 'db', { value: `${mark}-3` });
    await eventually(() =>
      expect(typesOf(key)).toEqual(['Started', 'Stopped', 'Started', 'Promoted', 'Completed']),
    );
  });

  test("an alarm stops a version in a worker's wave, which is rolled back if that is set, until a person forces it", async () => {
    await setWaves({ ...plan, autoRollback: true });
    await fleet.setAlarm('errors', 'OK');
    const { key, east, west } = await readers('west-first');
    await fleet.put(key, `${mark}-2`);
    await west.expectData('Secret', 'db', { value: `${mark}-2` });
    await east.expectReady('ExternalSecret', 'db', { reason: 'Delayed' });
    await fleet.setAlarm('errors', 'ALARM');
    await west.expectData('Secret', 'db', { value: `${mark}-1` });
    const message = expect.stringContaining('was rolled back. The alarm errors has fired.');
    await west.expectReady('ExternalSecret', 'db', { reason: 'Stopped', message });
    expect(await valueIn(east)).toBe(`${mark}-1`);

    expect((await operate(`push ${key} --force`)).status).toBe(0);
    for (const ns of [east, west])
      await ns.expectReady('ExternalSecret', 'db', { reason: 'Synced' });
    await eventually(() =>
      expect(typesOf(key)).toEqual(['Started', 'Stopped', 'Rolled Back', 'Completed']),
    );
  });

  test('a key with no waves goes everywhere at once, and so does a waiting one whose waves are taken away', async () => {
    const [free, waiting] = [await readers('at-once'), await readers('west-first')];
    for (const { key } of [free, waiting]) await fleet.put(key, `${mark}-2`);
    await free.east.expectData('Secret', 'db', { value: `${mark}-2` });
    await waiting.east.expectReady('ExternalSecret', 'db', { reason: 'Delayed' });
    expect(eventsOf(free.key)).toEqual([]);
    await setWaves({ ...plan, orders: [] });
    await waiting.east.expectData('Secret', 'db', { value: `${mark}-2` });
  });
}
