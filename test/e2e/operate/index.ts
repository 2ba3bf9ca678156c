import { beforeAll, describe, expect, test } from '@jest/globals';
import { callServer } from '../backends/stores.ts';
import { start } from '../../support/programs/command.ts';
import { eventually } from '../../support/eventually.ts';
import { jsonLines } from '../../support/cluster.ts';
import answers from './answers.ts';
import { commandsOf, mark } from './commands.ts';
import deletions from './deletions.ts';
import doctor from './doctor.ts';
import grants from './grants.ts';
import promises from './promises.ts';
import rollback from './rollback.ts';
import staging from './staging.ts';

export default function suite(fleet) {
  fleet.startSuite('operate', { settings: { heartbeatSeconds: 3 } });
  fleet.deleteTenantsAfterEach();

  const { view, operate } = commandsOf(fleet);

  beforeAll(() => callServer(fleet.stack.servers.vault, 'PUT', 'sys/mounts/old', { type: 'kv' }));

  describe('doctor', () => doctor(fleet));
  describe('the commands:', () => answers(fleet));
  describe('grants', () => grants(fleet));
  describe('a rotation', () => staging(fleet));
  describe('a rollback', () => rollback(fleet));
  describe('the promises of a rotation:', () => promises(fleet));
  describe('a mass deletion', () => deletions(fleet));

  test('a cluster moves to a second cell with no Secret rewritten', async () => {
    const [, west] = await fleet.tenants();
    const key = `teams/${west.name}/db`;
    await fleet.put(key, mark);
    await west.apply('Password', 'g');
    await west.externalSecret('db', key, {
      dataFrom: [{ sourceRef: { generatorRef: { kind: 'Password', name: 'g' } } }],
    });
    await west.expectReady('ExternalSecret', 'db');
    await fleet.stack.idle();
    const secrets = async () =>
      (await west.call('GET', '/api/v1/secrets?fieldSelector=type=Opaque')).items;
    const before = await secrets();

    fleet.recorder.isPaused = true;
    const {
      clusters: [{ queue }],
    } = await fleet.stack.addCell('second', [west.cluster]);
    expect((await operate('suspend --cell local --cluster west')).status).toBe(0);
    const chart = [fleet.stack.releases.folder, '--namespace=outrigger-system', '--reuse-values'];
    const env = { ...fleet.stack.env, HOME: fleet.stack.workspace.state };
    const helm = start(
      'helm',
      ['upgrade', 'outrigger', ...chart, '--kube-context=west', `--set=queueUrl=${queue.url}`],
      { env },
    );
    expect([await helm.status, helm.output]).toEqual([0, expect.any(String)]);
    await fleet.stop('watcher-west');
    await fleet.start('watcher-west');

    const isItsReconcile = ({ object, result }) =>
      result && object === `ExternalSecret.outrigger.dev/${west.name}/db`;
    const log = fleet.stack.workspace.logOf('second-reconcile');
    await eventually(() => expect(jsonLines(log).some(isItsReconcile)).toBe(true));
    await eventually(async () =>
      expect((await view('status --cell second --json')).clusters).toMatchObject([{ backlog: 0 }]),
    );
    const { items } = await west.get('Secret');
    expect(items).toEqual(before.filter(({ metadata }) => metadata.namespace === west.name));

    await fleet.put(key, `${mark}-2`);
    await west.expectData('Secret', 'db', {
      value: `${mark}-2`,
      password: atob(items[0].data.password),
    });
  });
}
