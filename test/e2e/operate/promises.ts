// Holds and delays at their edges: a lost ledger, a first reader, a new cluster, a reconcile under way.
import { afterEach, expect, test } from '@jest/globals';
import { localCell, registerCluster } from '../../../src/local/aws/resources.ts';
import { commandsOf, configure, emptyLedger, mark } from './commands.ts';

const [good, bad, fixed] = ['good', 'bad', 'fixed'].map((name) => `${mark}-${name}`);

export default function promises(fleet) {
  const { operate } = commandsOf(fleet);
  let undo;
  afterEach(() => undo?.());
  const delayWest = async (propagationDelay) =>
    (undo = await configure(fleet, 'west', { propagationDelay }));

  async function tenants() {
    const [east, west] = await fleet.tenants();
    const key = `teams/${east.name}/db`;
    const { VersionId: first } = await fleet.put(key, good);
    const read = async (ns, name, spec, ref = key) => {
      await ns.externalSecret(name, ref, spec);
      return ns.expectReady('ExternalSecret', name);
    };
    return { east, west, key, first, read };
  }

  test('a lost ledger restarts no delay, and lets no new object ahead of it', async () => {
    await delayWest(1800);
    const { west, key, read } = await tenants();
    await read(west, 'db');
    await fleet.put(key, bad);
    const until = async () =>
      (await west.expectReady('ExternalSecret', 'db', { reason: 'Delayed' })).status.sources[0]
        .withheld.until;
    const before = await until();
    await emptyLedger(fleet);
    await read(west, 'new');
    await fleet.resync(west, 'ExternalSecret', 'db');
    expect([await until(), await west.data('Secret', 'new')]).toEqual([before, { value: good }]);
  });

  test("a cluster's first reader of a delayed source gets what was current one delay ago", async () => {
    const { west, key, read } = await tenants();
    await delayWest(1800);
    await fleet.put(key, bad);
    const previous = await fleet.secrets.getSecretValue({
      SecretId: key,
      VersionStage: 'AWSPREVIOUS',
    });
    const json = { ...previous, CreatedDate: Date.now() / 1000 - 3600 };
    fleet.stack.front.intercept = ({ request }) =>
      request.includes(key) && request.includes('AWSPREVIOUS') ? { status: 200, json } : undefined;
    await read(west, 'db');
    expect(await west.data('Secret', 'db')).toEqual({ value: good });
    await west.expectReady('ExternalSecret', 'db', { reason: 'Delayed' });
    await fleet.undoFaults();

    await fleet.put(`${key}-young`, bad);
    await read(west, 'young', {}, `${key}-young`);
    expect(await west.data('Secret', 'young')).toEqual({ value: bad });
  });

  test('a hold gives a first reader, and a cluster that joins later, the oldest version in use', async () => {
    const { east, west, key, first, read } = await tenants();
    const syncWindows = { kind: 'allow', windows: [{ schedule: '0 0 31 2 *', duration: '1h' }] };
    await read(east, 'behind', { syncWindows });
    await Promise.all(['a', 'b'].map((name) => read(east, name)));
    await read(east, 'edited', { refreshPolicy: 'OnChange' });
    await fleet.put(key, bad);
    for (const name of ['a', 'b']) await east.expectData('Secret', name, { value: bad });
    await operate(`hold ${key}`);
    await read(west, 'db');
    await read(east, 'edited', { refreshPolicy: 'OnChange', refreshInterval: '2h' });
    expect(await west.data('Secret', 'db')).toEqual({ value: good });
    expect(await east.data('Secret', 'edited')).toEqual({ value: good });

    await fleet.put(`${key}-local`, good);
    await read(east, 'local', {}, `${key}-local`);
    await operate(`hold ${key}-local --cluster east,west`);
    await registerCluster(
      fleet.stack.aws,
      localCell,
      { ...west.cluster, name: 'late' },
      { servers: [] },
    );
    const row = { TableName: 'outrigger-registry', Key: { pk: 'cluster', sk: 'late' } };
    const { Attributes: entry } = await fleet.dynamo.delete({ ...row, ReturnValues: 'ALL_OLD' });
    expect(entry.orders.holds.filter(({ source }) => source.startsWith(key))).toMatchObject([
      { source: key, kept: [{ version: first }] },
    ]);
    for (const each of [key, `${key}-local`]) await operate(`unhold ${each}`);
  });

  test('hold returns only once a reconcile that began before it has ended', async () => {
    const { east, key, read } = await tenants();
    await read(east, 'db');
    const [reading, placed] = [Promise.withResolvers(), Promise.withResolvers()];
    fleet.stack.front.intercept = async ({ action, request, caller }) => {
      // The command has done all else once it asks for a reconcile.
      if (caller === 'operator' && request.includes('wake')) placed.resolve();
      if (action !== 'GetSecretValue' || !request.includes(key)) return undefined;
      reading.resolve();
      await placed.promise;
    };
    await fleet.put(key, bad);
    await reading.promise;
    await operate(`hold ${key}`);
    const atReturn = await east.data('Secret', 'db');
    placed.resolve();
    await fleet.stack.idle();
    expect(await east.data('Secret', 'db')).toEqual(atReturn);
    await operate(`unhold ${key}`);
  });

  test('a suspended object does not claim to have observed an edit', async () => {
    const { east, read } = await tenants();
    await read(east, 'db');
    const aim = `xs/db -n ${east.name} --cluster east`;
    await operate(`suspend ${aim}`);
    await fleet.digested(
      await east.edit('ExternalSecret', 'db', { spec: { target: { creationPolicy: 'Orphan' } } }),
    );
    expect((await east.get('ExternalSecret', 'db')).status.observedGeneration).toBe(1);
    await operate(`resume ${aim}`);
    await east.expectReady('ExternalSecret', 'db');
  });

  test('push passes closed windows, for that source alone', async () => {
    const { east, key, read } = await tenants();
    const other = `${key}-other`;
    await fleet.put(other, good);
    const data = Object.entries({ key, other }).map(([secretKey, key]) => ({
      secretKey,
      remoteRef: { key },
    }));
    const syncWindows = { kind: 'allow', windows: [{ schedule: '0 0 31 2 *', duration: '1h' }] };
    await read(east, 'db', { data, syncWindows });
    for (const each of [key, other]) await fleet.put(each, fixed);
    await east.expectReady('ExternalSecret', 'db', {
      reason: 'Delayed',
      message: expect.stringContaining('waits for a sync window'),
    });
    expect(await east.data('Secret', 'db')).toEqual({ key: good, other: good });

    const idle = 'had the latest version already';
    expect(await operate(`push ${key}`)).toEqual({
      status: 0,
      stdout: expect.any(String),
      stderr: expect.not.stringContaining(idle),
    });
    expect(await east.data('Secret', 'db')).toEqual({ key: fixed, other: good });
    expect(await operate(`push ${key}`)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(idle),
    });
    await fleet.put(key, bad);
    await fleet.expectQuiet(east, 'ExternalSecret', 'db');
    expect((await east.data('Secret', 'db')).key).toBe(fixed);
  });

  test('trace --wait and push name the Secrets that keep an old value, and fail', async () => {
    const { east, key, first, read } = await tenants();
    await read(east, 'once', { refreshPolicy: 'CreatedOnce' });
    await read(east, 'pinned', {}, { key, version: `uuid/${first}` });
    const expectBoth = ({ status, stderr }) =>
      expect([status, stderr]).toEqual([
        1,
        expect.stringMatching(/\/once may still hold.*\n.*\/pinned may still hold/),
      ]);
    expectBoth(await operate(`trace ${key} --wait`));

    await read(east, 'db');
    expect((await operate(`trace ${key} --wait`)).status).toBe(0);
    await fleet.put(key, fixed);
    const traced = await operate(`trace ${key} --wait --json`);
    expect(traced.readers.map(({ state }) => state)).toEqual(['Current', 'Fixed', 'Fixed']);
    expectBoth(traced);
    expectBoth(await operate(`push ${key}`));
    expect((await operate(`trace secret/pinned -n ${east.name} --wait`)).status).toBe(1);
  });
}
