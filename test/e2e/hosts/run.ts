import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.ts';
import { finished, start } from '../../support/programs/command.ts';

export default function run(fleet) {
  const started = [];
  afterEach(async () => {
    for (const { child } of started) child.kill('SIGTERM');
    await Promise.all(started.splice(0).map(({ status }) => status));
  });

  function outrigger(files, ...args) {
    const cwd = mkdtempSync(join(process.env.OUTRIGGER_TEST_SCRATCH, 'run-'));
    mkdirSync(join(cwd, 'src'));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const env = { ...fleet.stack.env, OUTRIGGER_ELECTION_SETTINGS: '{"handoverSeconds":6}' };
    const run = start(resolve('bin/outrigger'), ['run', '--context=west', ...args], { cwd, env });
    started.push(run);
    return Object.assign(run, { cwd });
  }

  test('refuses a cluster that a cell serves, and names a mistake in its file', async () => {
    const refused = await finished(outrigger({}));
    expect([refused.status, refused.output]).toEqual([
      1,
      expect.stringContaining('give --take-over'),
    ]);
    const files = { 'c.yaml': 'grants:\n  - { namespaces: [a], secretManager: [b] }\n' };
    const mistaken = await finished(outrigger(files, '--take-over', '--config=c.yaml'));
    expect(mistaken.output).toMatch(/c.yaml is not as expected:\n.*"secretManager"\n.*grants\[0\]/);
  });

  test('takes over from the functions, which then write nothing, though their events still come', async () => {
    const ns = await fleet.tenant();
    await fleet.put('west/fenced', 'one');
    await ns.externalSecret('db', 'west/fenced');
    await ns.expectData('Secret', 'db', { value: 'one' });

    const files = {
      'c.yaml': '\ufeff- namespaces: ["*"]\r\n  secretsManager: ["${cluster}/*"]\r\n',
    };
    const run = outrigger(files, '--take-over', '--config=c.yaml', '--no-install-crds');
    await eventually(() => expect(run.output).toContain('Serving'), 60_000);
    await ns.delete('Secret', 'db');
    await ns.expectData('Secret', 'db', { value: 'one' });
    await eventually(() => expect(run.output).toMatch(/Wrote action="Created"/));

    // Only the cell hears of this.
    const [writes, calls] = [fleet.writes(ns.cluster).length, fleet.calls.length];
    await fleet.put('west/fenced', 'two');
    await fleet.sawCall(
      ({ caller, request }) => caller === 'notify' && request.includes(`${ns.name}`),
      calls,
    );
    await fleet.stack.idle();
    expect(fleet.writes(ns.cluster).slice(writes)).toEqual([]);
    expect(await ns.data('Secret', 'db')).toEqual({ value: 'one' });

    run.child.kill('SIGINT');
    expect(await run.status).toBe(0);
  });

  test("installs a user's CRD, serves it, and reloads on save", async () => {
    const source = readFileSync('examples/minimal.ts', 'utf8');
    const run = outrigger({ 'package.json': '{"name":"hello"}', 'src/app.ts': source }, '--watch');
    await eventually(() => expect(run.output).toContain('Serving'), 60_000);
    const [ns] = await fleet.namespaces(1);
    const { Greeting } = await import('../../../examples/minimal.ts');
    await ns.apply(Greeting, 'g', { spec: { name: 'you' } });
    const text = async () => Object.values((await ns.data('ConfigMap', 'g')) ?? {}).join();
    await eventually(async () => expect(await text()).toContain('Hello'));

    writeFileSync(join(run.cwd, 'src/app.ts'), `${source} }`);
    await eventually(() => expect(run.output).toContain('The last good build is still running'));
    writeFileSync(join(run.cwd, 'src/app.ts'), source.replace('Hello', 'Howdy'));
    await eventually(async () => expect(await text()).toContain('Howdy'));
  });
}
