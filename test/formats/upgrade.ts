// v1/running.json is all that commit 265c79d had stored for one cluster, in the middle of its work.
import { expect, test } from '@jest/globals';
import { emptyLedger } from '../e2e/operate/commands.ts';
import { Namespace } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { fixture, putBack } from './fixtures.ts';

/** Moves every time in it up to now, and gives its secrets the ARNs that they have here. */
function asOfNow(stored, arns) {
  const shift = Math.floor((Date.now() - stored.time) / 1000) * 1000;
  const text = JSON.stringify(stored)
    .replace(/(?<=:)\d{13}\b/g, (ms) => Number(ms) + shift)
    .replace(/(?<="expires":)\d+/g, (seconds) => Number(seconds) + shift / 1000)
    .replace(/\d{4}-\d\d-\d\dT[\d:]{8}/g, (time) =>
      new Date(Date.parse(`${time}Z`) + shift).toISOString().slice(0, 19),
    );
  return JSON.parse([...arns].reduce((all, [old, arn]) => all.replaceAll(old, arn), text));
}

export default function upgrade(fleet) {
  async function putSecrets({ secrets }) {
    const arns = new Map();
    for (const { name, arn, versions } of secrets) {
      const [first, ...later] = versions.map(({ id, value }) => ({
        ClientRequestToken: id,
        SecretString: value,
      }));
      arns.set(arn, (await fleet.secrets.createSecret({ Name: name, ...first })).ARN);
      for (const version of later)
        await fleet.secrets.putSecretValue({ SecretId: name, ...version });
    }
    return arns;
  }

  test('an upgrade in the middle of a hold and a delay changes no target, and then keeps its promises', async () => {
    const ns = new Namespace(fleet.cluster('east'), 'upgrade');
    await ns.apply('Namespace', ns.name);
    const stored = fixture('running');
    const { entry, objects, ...rest } = asOfNow(stored, await putSecrets(stored));
    await fleet.stopWatcher('east');
    await emptyLedger(fleet);
    const { rows, messages } = (await putBack(ns, objects))(rest);
    for (const Item of rows) await fleet.dynamo.put({ TableName: 'outrigger-ledger', Item });
    await fleet.editRegistry('east', () => ({ ...entry, revision: 'upgraded' }));

    const names = objects
      .filter(({ kind }) => kind === 'ExternalSecret')
      .map(({ metadata }) => metadata.name);
    const targets = () => Promise.all(names.map((name) => ns.get('Secret', name)));
    const statusOf = async (name) => (await ns.get('ExternalSecret', name)).status;
    const [before, { sources: delayed }] = [await targets(), await statusOf('delayed')];
    for (const { group, body } of messages) await fleet.send(ns.cluster, body, group);
    await fleet.start('watcher-east');
    const state = { TableName: 'outrigger-state', Key: { pk: 'cluster#east', sk: 'deletions' } };
    await eventually(async () =>
      expect((await fleet.dynamo.get(state)).Item?.admitted).toHaveLength(1),
    );
    for (const name of names) await fleet.resync(ns, 'ExternalSecret', name);
    await fleet.stack.idle();

    expect(await targets()).toEqual(before);
    for (const name of names) await ns.expectReady('ExternalSecret', name);
    await ns.expectReady('ExternalSecret', 'held', { reason: 'Held' });
    expect(await fleet.checks()).not.toEqual([]);
    await emptyLedger(fleet);
    await fleet.resync(ns, 'ExternalSecret', 'delayed');
    expect((await statusOf('delayed')).sources).toEqual(delayed);

    await ns.delete('Secret', 'password');
    for (const name of names)
      await ns.edit('ExternalSecret', name, { metadata: { labels: { chart: 'v3' } } });
    await eventually(async () => {
      const essence = (secret) => [
        secret?.metadata.labels,
        secret?.metadata.annotations?.id,
        secret?.data,
      ];
      expect((await targets()).map(essence)).toEqual(
        before.map((each) => [{ chart: 'v3' }, ...essence(each).slice(1)]),
      );
    });
  });
}
