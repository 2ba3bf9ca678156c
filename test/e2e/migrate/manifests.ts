import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Parcel } from '../../fixtures/apply-app.ts';
import { jsonLines, readyOf } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { awsStore, EsoSecret, EsoStore, reading } from '../../support/objects/eso.ts';
import { esoTenant, ownersOf } from './site.ts';

const manifest = { apiVersion: Parcel.apiVersion, kind: Parcel.kind };
const at = (target, literal) => ({ templateFrom: [{ target, literal }] });
const door = at('spec.stops[0].door', 'code: {{ .value | quote }}\nfloor: 2');
const stopsWith = (code) => [{ door: { code, floor: 2 }, tries: 3 }];

const expectSpec = (ns, name, spec) =>
  eventually(async () => expect((await ns.get(Parcel, name)).spec).toEqual(spec));

export default function manifests(fleet) {
  async function tenant(value = 'one') {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, value);
    return [ns, key];
  }

  test('a nested field follows its source, is repaired under any refresh policy, and is not written at rest', async () => {
    const [ns, key] = await tenant();
    const once = {
      refreshPolicy: 'CreatedOnce',
      target: { manifest, template: at('spec.notes.a', 'b: {{ .value }}') },
    };
    await ns.externalSecret('db', key, { target: { manifest, template: door } });
    await ns.externalSecret('once', key, once);
    await expectSpec(ns, 'db', { stops: stopsWith('one') });
    await expectSpec(ns, 'once', { notes: { a: { b: 'one' } } });
    await ns.edit(Parcel, 'db', { spec: { stops: [] } });
    await expectSpec(ns, 'db', { stops: stopsWith('one') });
    for (const b of ['edited', null]) {
      await ns.edit(Parcel, 'once', { spec: { notes: { a: { b } } } });
      await expectSpec(ns, 'once', { notes: { a: { b: 'one' } } });
    }
    await fleet.put(key, 'two');
    await expectSpec(ns, 'db', { stops: stopsWith('two') });
    await fleet.expectQuiet(ns, 'ExternalSecret', 'once');

    // Only the server can tell what its defaults make of a list, so it is asked in a dry run.
    const writes = () =>
      fleet.writes(ns.cluster).filter((each) => each.namespace === ns.name && !each.dryRun);
    const before = writes();
    await fleet.resync(ns, 'ExternalSecret', 'db');
    expect(writes()).toEqual(before);
  });

  test('a change of kind or name prunes the last target and keeps generated values, and a failure prunes nothing', async () => {
    const [ns, key] = await tenant();
    const template = { data: { pin: '{{ randAlphaNum 12 }}' } };
    const retarget = (target, from = key) => ns.externalSecret('db', from, { target });
    await retarget({ template });
    await ns.expectReady('ExternalSecret', 'db');
    const { pin } = await ns.data('Secret', 'db');

    await retarget({ template, manifest: { apiVersion: 'v1', kind: 'ConfigMap' } });
    await ns.expectData('ConfigMap', 'db', { pin });
    await ns.expectGone('Secret', 'db');

    await retarget(
      { template, manifest: { apiVersion: 'apps/v1', kind: 'Deployment' } },
      `${key}-unread`,
    );
    await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');
    expect(fleet.backendCalls(`${key}-unread`)).toEqual([]);
    await retarget({ manifest }, `${key}-missing`);
    await ns.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
    expect(await ns.data('ConfigMap', 'db')).toEqual({ pin });

    await retarget({ manifest, name: 'other' });
    await expectSpec(ns, 'other', { data: { value: 'one' } });
    await ns.expectGone('ConfigMap', 'db');
    const { status } = await ns.expectReady('ExternalSecret', 'db');
    expect(status.binding).toEqual({ name: 'other', ...manifest });

    await retarget({ template });
    await ns.expectData('Secret', 'db', { pin });
    await ns.expectGone(Parcel, 'other');
  });

  test("someone else's object is a Conflict, and a merge leaves their fields and their list", async () => {
    const [ns, key] = await tenant();
    const theirs = { data: { own: '0' }, stops: [{ tries: 1 }, { tries: 2 }] };
    await ns.apply(Parcel, 'db', { spec: theirs });
    for (const target of [{ manifest }, { manifest, creationPolicy: 'Merge', template: door }]) {
      await ns.externalSecret('db', key, { target });
      await ns.expectFailure('ExternalSecret', 'db', 'Conflict');
    }
    await ns.externalSecret('db', key, { target: { manifest, creationPolicy: 'Merge' } });
    await expectSpec(ns, 'db', { ...theirs, data: { own: '0', value: 'one' } });
    const target = { manifest, creationPolicy: 'Merge', deletionPolicy: 'Merge' };
    await ns.externalSecret('db', `${key}-missing`, { target });
    await expectSpec(ns, 'db', theirs);
  });

  test('deletionPolicy Delete removes the target until its source comes, and an orphan has no owner', async () => {
    const [ns, key] = await tenant();
    const target = { manifest, template: door, deletionPolicy: 'Delete' };
    await ns.externalSecret('db', key, { target });
    await expectSpec(ns, 'db', { stops: stopsWith('one') });
    await ns.externalSecret('db', `${key}-later`, { target });
    await ns.expectGone(Parcel, 'db');
    await fleet.put(`${key}-later`, 'two');
    await expectSpec(ns, 'db', { stops: stopsWith('two') });

    const orphan = { manifest, template: door, creationPolicy: 'Orphan' };
    await ns.externalSecret('db', `${key}-missing`, { target: orphan });
    await ns.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
    expect(ownersOf(await ns.get(Parcel, 'db'))).toEqual([]);
    await expectSpec(ns, 'db', { stops: stopsWith('two') });
    await ns.externalSecret('db', key, { target: orphan });
    await expectSpec(ns, 'db', { stops: stopsWith('one') });
    await fleet.resync(ns, 'ExternalSecret', 'db');
    await ns.expectReady('ExternalSecret', 'db', { status: 'True', reason: 'Synced' });
    expect(jsonLines(fleet.stack.workspace.logOf('reconcile'))).toContainEqual(
      expect.objectContaining({ action: 'Deleted', target: `Parcel ${ns.name}/db` }),
    );
  });

  test('a refusal by the API server shows the path, and no value', async () => {
    const value = 'hunter2'.repeat(6);
    const [ns, key] = await tenant(value);
    const cases = [
      [door, 'spec.stops[…].door.code'],
      [at('spec.stops[0].door', 'floor: {{ .value }}'), 'door.floor'],
      [at('spec', '{{ .value }}: 1'), 'spec.…'],
    ];
    for (const [template, path] of cases) {
      await ns.externalSecret('db', key, { target: { manifest, template } });
      const object = await ns.expectFailure('ExternalSecret', 'db', 'Rejected');
      expect(readyOf(object).message).toContain(path);
      expect(JSON.stringify([object, await ns.events('db')])).not.toContain(value);
    }
    expect(readFileSync(fleet.stack.workspace.logOf('reconcile'), 'utf8')).not.toContain(value);
  });

  test("ESO's target is planned, adopted, traced and served in place", async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    const spec = reading(key, { target: { manifest } });
    async function madeByEso(name) {
      const { apiVersion, kind, metadata } = await ns.apply(EsoSecret, name, { spec });
      const ownerReferences = [{ apiVersion, kind, name, uid: metadata.uid, controller: true }];
      const parcel = { ...manifest, metadata: { name, ownerReferences }, spec: { data: values } };
      return ns.call('POST', `${ns.path(Parcel)}?fieldManager=external-secrets`, parcel);
    }
    const { metadata } = await madeByEso('db');
    expect(await run(['adopt', 'db'])).toMatchObject({ status: 0 });
    const adopted = await ns.get(Parcel, 'db');
    expect(adopted).toMatchObject({ metadata: { uid: metadata.uid }, spec: { data: values } });
    expect(ownersOf(adopted)).toContainEqual(['outrigger.dev/v1', true]);

    await madeByEso('second');
    await fleet.put(key, JSON.stringify({ password: 'new' }));
    await expectSpec(ns, 'db', { data: { password: 'new' } });
    const planned = await run(['plan', '--from-cluster']);
    const traced = await run(['trace', key]);
    expect(planned.stdout).toContain(
      `Parcel ${ns.name}/second would be changed\n  ~ spec.data.password\n  - spec.data.user\n`,
    );
    expect(traced.stdout + traced.stderr).toContain('Parcel/db');

    await ns.apply(EsoStore, 'aws', { spec: { ...awsStore, controller: 'outrigger' } });
    await expectSpec(ns, 'second', { data: { password: 'new' } });
    await fleet.expectQuiet(ns, EsoSecret, 'second');
  });
}
