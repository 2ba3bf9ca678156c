import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { start } from '../../support/programs/command.ts';
import { eventually } from '../../support/eventually.ts';
import { commandsOf, mark } from './commands.ts';

export default function answers(fleet) {
  const { view, operate } = commandsOf(fleet);
  const spawned = commandsOf(fleet, { spawned: true });
  let east, west, key;
  beforeAll(async () => {
    [east, west] = await fleet.tenants();
    key = `teams/${east.name}/db`;
    await fleet.put(key, mark);
    for (const ns of [east, west]) await ns.externalSecret('db', key);
    await west.externalSecret('lost', 'shared/no-such-key');
    for (const ns of [east, west]) await ns.expectReady('ExternalSecret', 'db');
    await west.expectFailure('ExternalSecret', 'lost', 'KeyNotFound');
  });

  test('status and get count and list what fails, in aligned columns with no colour, and exit 1 for it', async () => {
    // Heartbeats are seconds apart here, so one can be late on a busy machine.
    const status = await eventually(async () => {
      const run = await view(`status -n ${east.name} --json`);
      expect(run.clusters).toMatchObject(Array(2).fill({ heartbeat: { isLate: false } }));
      return run;
    });
    const well = { deadLetters: 0, backlog: expect.any(Number) };
    expect(status).toMatchObject({
      status: 1,
      missing: [],
      clusters: [
        { cluster: 'east', ...well, objects: { ready: 2, failing: 0 } },
        { cluster: 'west', ...well, objects: { ready: 2, failing: 1 } },
      ],
    });
    const { status: exit, stdout } = await spawned.view(`get --not-ready -n ${east.name}`);
    const [header, row, ...rest] = stdout.split('\n');
    expect([exit, rest]).toEqual([1, ['']]);
    expect(row).toMatch(
      /^west +team-\d+ +ExternalSecret\/lost +False +KeyNotFound +\d+s +spec\.data/,
    );
    expect(header.indexOf('MESSAGE')).toBe(row.indexOf('spec.data'));
  });

  test('reconcile waits for the result, in the current context unless it is aimed', async () => {
    expect(await operate(`reconcile xs/db -n ${east.name} --json`)).toMatchObject({
      status: 0,
      passes: [{ cluster: 'east', name: 'db', isReady: true, reason: 'Synced' }],
    });
    expect(
      await operate(`reconcile externalsecret/lost -n ${east.name} --cluster east,west --json`),
    ).toMatchObject({
      status: 1,
      passes: [{ reason: 'Gone' }, { reason: 'KeyNotFound' }],
    });
    expect((await view(`logs xs/lost -n ${east.name} --cluster west`)).stdout).toMatch(
      /WARN +west \S+\/lost Reconcile failed .*wokenBy=\["request"\].*\n$/,
    );
  });

  test('a suspended object and a suspended cluster take nothing until they are resumed', async () => {
    expect((await operate(`suspend xs/db -n ${east.name} --reason audit`)).status).toBe(0);
    expect((await operate('suspend --cluster west')).stdout).toBe('west is suspended\n');
    await east.expectReady('ExternalSecret', 'db', {
      status: 'Unknown',
      reason: 'Suspended',
      message: expect.stringContaining('(audit)'),
    });
    await fleet.put(key, `${mark}-2`);
    await east.externalSecret('witness', key);
    await east.expectData('Secret', 'witness', { value: `${mark}-2` });
    expect(
      (await operate(`reconcile xs/db -n ${east.name} --cluster east,west --json`)).passes,
    ).toMatchObject(Array(2).fill({ reason: 'Suspended' }));
    for (const ns of [east, west]) expect(await ns.data('Secret', 'db')).toEqual({ value: mark });

    await operate(`resume xs/db -n ${east.name}`);
    await operate('resume --context west');
    for (const ns of [east, west]) await ns.expectData('Secret', 'db', { value: `${mark}-2` });
  });

  test('a misspelt name suspends nothing, and a kind of another project is not listed', async () => {
    await expect(operate('suspend xs/bd')).rejects.toThrow(
      /east has no .*default\/bd\. Nothing was suspended/,
    );
    await expect(view('get secrets')).rejects.toThrow('Use kubectl');
    await expect(view('status --cluster north')).rejects.toThrow(
      'has no cluster north. It has: east, west.',
    );
  });

  test('two orders that are given at once both hold', async () => {
    const both = Promise.withResolvers();
    let writers = 0;
    fleet.stack.front.intercept = async ({ action, request }) => {
      if (action !== 'UpdateItem' || !request.includes('outrigger-registry')) return;
      if (++writers === 2) both.resolve();
      await both.promise;
    };
    const names = ['db', 'lost'].map((name) => `xs/${name} -n ${west.name} --cluster west`);
    await Promise.all(names.map((name) => spawned.operate(`suspend ${name}`)));
    fleet.stack.front.intercept = undefined;
    expect(writers).toBe(3);
    for (const name of names)
      expect((await operate(`resume ${name}`)).stdout).toContain('is resumed');
    await west.expectFailure('ExternalSecret', 'lost', 'KeyNotFound');
  });

  test('an order that cannot be written, or that names nothing, is an error', async () => {
    expect(await spawned.operate(`hold ${key}-typo --backend SecretsManager`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('No object has read'),
    });
    fleet.stack.front.intercept = ({ action, request }) =>
      action === 'UpdateItem' && request.includes('"west"')
        ? { status: 400, json: { __type: 'AccessDeniedException' } }
        : undefined;
    expect(await spawned.operate(`hold ${key}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/It failed for 1 of 2 clusters.* west: .*AccessDenied/),
    });
    expect((await operate(`unhold ${key}`)).stdout).toBe(`${key} is no longer held in east\n`);
  });

  test('push does not take the old version for the latest while no reconcile runs', async () => {
    await fleet.stop('reconcile');
    await expect(operate(`push ${key} --timeout 1s`)).rejects.toThrow(
      'latest version is not known',
    );
  });

  test('logs --follow prints each line once, as it comes', async () => {
    const args = ['src/cli/main.ts', 'logs', 'xs/db', '-n', east.name, '--cluster=east', '-f'];
    const run = start(process.execPath, args, {
      env: { ...fleet.stack.env, AWS_ACCESS_KEY_ID: 'viewer' },
    });
    try {
      await eventually(() => expect(run.output).toContain('Wrote'));
      await east.edit('ExternalSecret', 'db', { spec: { target: { name: 'renamed' } } });
      await eventually(() => expect(run.output).toContain(`Secret ${east.name}/renamed`));
      const lines = run.output.split('\n');
      expect(new Set(lines).size).toBe(lines.length);
    } finally {
      run.child.kill();
      await east.edit('ExternalSecret', 'db', { spec: { target: { name: null } } });
      await east.expectGone('Secret', 'renamed');
    }
  });

  test('resync gives every object of a cluster a reconcile', async () => {
    const passes = () =>
      fleet
        .reconciles(east, 'ExternalSecret', 'db')
        .filter(({ wokenBy }) => wokenBy.includes('resync')).length;
    await fleet.stack.idle();
    const before = passes();
    expect((await operate('resync --cluster east')).stdout).toBe('east is resyncing\n');
    await eventually(() => expect(passes()).toBeGreaterThan(before));
  });

  test('dead letters are listed and explained without their bodies, redriven, and discarded', async () => {
    const { queue } = fleet.cluster('east');
    const object = {
      group: 'outrigger.dev',
      kind: 'ExternalSecret',
      namespace: east.name,
      name: 'late',
    };
    await fleet.send(fleet.cluster('east'), `{"password":"${mark}"`, 'one');
    await fleet.send(fleet.cluster('east'), { v: 1, type: 'wake', object, attempt: 151 }, 'two');
    await fleet.sqs.sendMessage({ QueueUrl: fleet.stack.notifyQueue.url, MessageBody: mark });
    const fanOut = { v: 1, type: 'fan-out', topic: 'source/x' };
    await fleet.sqs.sendMessage({
      QueueUrl: fleet.stack.notifyQueue.deadLetterUrl,
      MessageBody: JSON.stringify(fanOut),
    });
    await fleet.stack.idle();
    const summary = ({ letters }) =>
      letters.map(({ cluster, cause, action }) => `${cluster} ${cause} ${action}`).sort();

    expect((await view('dead-letters explain')).stdout).toMatch(
      /east {2}ExternalSecret.*\/late\n {2}It was postponed 151 times/,
    );
    expect(summary(await operate('dead-letters redrive --json'))).toEqual([
      ...['east PutOff redriven', 'east Unreadable kept'],
      ...['undefined Unfinished redriven', 'undefined Unreadable kept'],
    ]);
    await eventually(() =>
      expect(fleet.reconciles(east, 'ExternalSecret', 'late')).toHaveLength(1),
    );
    expect(await operate('dead-letters discard --json')).toMatchObject({
      status: 0,
      letters: { length: 2 },
    });
    expect(await fleet.deadLetters(queue)).toEqual([]);
  });

  test('with a cluster that never answers, each command serves the rest and names that one', async () => {
    const silent = createServer(() => undefined).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const KUBECONFIG = join(fleet.stack.workspace.state, 'west-is-silent');
    const server = `https://127.0.0.1:${silent.address().port}`;
    const text = readFileSync(fleet.stack.env.KUBECONFIG, 'utf8');
    writeFileSync(KUBECONFIG, text.replace(fleet.cluster('west').logins.admin.server, server));
    const run = (line) => operate(`${line} --request-timeout 2s --json`, { KUBECONFIG });
    const missing = {
      status: 3,
      missing: [{ cluster: 'west', cause: expect.stringContaining('ETIMEDOUT') }],
      stderr: expect.stringContaining('missing: west: '),
    };

    const [status, got, traced] = [
      await run('status'),
      await run('get xs/db'),
      await run(`trace ${key}`),
    ];
    expect(status).toMatchObject({
      ...missing,
      clusters: [{ objects: {} }, { cluster: 'west', deadLetters: 0 }],
    });
    expect(got).toMatchObject({
      ...missing,
      objects: expect.arrayContaining([expect.objectContaining({ cluster: 'east' })]),
    });
    expect(traced).toMatchObject({ ...missing, readers: Array(2).fill({ cluster: 'east' }) });

    // The brake must work there all the same.
    expect(await run(`hold ${key}`)).toMatchObject({ ...missing, holds: { length: 2 } });
    await fleet.put(key, `${mark}-3`);
    await west.expectReady('ExternalSecret', 'db', {
      reason: 'Held',
      message: expect.stringContaining('waits'),
    });
    expect(await run(`push ${key}`)).toMatchObject(missing);
    await west.expectData('Secret', 'db', { value: `${mark}-3` });
    silent.close();
  });
}
