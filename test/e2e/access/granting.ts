import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import {
  Cluster,
  GlobalRole,
  Project,
  RoleTemplate,
  User,
  UserAttribute,
} from 'outrigger/controllers';
import { eventually } from '../../support/eventually.ts';
import { commandsOf } from '../operate/commands.ts';
import { CRTB, GRB, hubOf, PRTB, projectLabel, rule } from './hub.ts';

export default function granting(fleet) {
  const hub = hubOf(fleet);
  const alice = 'okta:alice@example.com';

  test('a Cluster tells how it is, and has a namespace and a default Project', async () => {
    const { status } = await hub.objects.get(Cluster, 'west');
    expect(status).toMatchObject({
      reachable: true,
      heartbeatCurrent: true,
      version: expect.stringMatching(/^v1\.34/),
    });
    expect((await hub.objects.expectReady(Project, 'default')).spec).toMatchObject({
      clusterName: 'west',
    });
  });

  test('a Cluster keeps its namespace in order, but does not take it along when it goes', async () => {
    const metadata = async () => (await hub.objects.get('Namespace', 'west')).metadata;
    expect((await metadata()).ownerReferences).toBeUndefined();
    await hub.objects.edit('Namespace', 'west', {
      metadata: { labels: { 'access.outrigger.dev/cluster': null } },
    });
    await eventually(async () =>
      expect((await metadata()).labels).toMatchObject({ 'access.outrigger.dev/cluster': 'west' }),
    );
  });

  test("the example's binding, made in east, grants exactly its rules in west", async () => {
    expect(await hub.kubectl('east', ['apply', '-f', 'examples/access/team.yaml'])).toMatchObject({
      ok: true,
    });
    await Promise.all([
      hub.until(CRTB, 'alice-reads', 'Bound'),
      hub.until(RoleTemplate, 'pod-reader', 'Provisioned'),
    ]);
    const rights = async (cluster, who) =>
      (
        await hub.kubectl(cluster, ['auth', 'can-i', '--list', '--no-headers', `--as=${who}`])
      ).output
        .split('\n')
        .map((line) => line.replace(/ +/g, ' '));
    const [nobody, inWest, inEast] = await Promise.all([
      rights('west', 'alice'),
      rights('west', alice),
      rights('east', alice),
    ]);
    expect(inWest.filter((line) => !nobody.includes(line))).toEqual(['pods [] [] [get list]']);
    expect(inEast.toSorted()).toEqual(nobody.toSorted());
  });

  test('a namespace gains the rules as it joins a project, and loses them as it leaves', async () => {
    await Promise.all([
      hub.until(PRTB, 'shop-deploys', 'Bound'),
      hub.until(RoleTemplate, 'deployer', 'Provisioned'),
    ]);
    const label = (name, project) =>
      hub.west.apply('Namespace', name, {
        metadata: { labels: project && { [projectLabel]: project } },
      });
    await Promise.all([
      label('shop', 'default'),
      label('till', 'default'),
      label('other', 'another'),
    ]);
    await hub.expectCan('west', 'group okta:shop', 'delete deployments -n shop', true);
    await hub.expectCan('west', 'group okta:shop', 'list pods -n till', true);
    const elsewhere = ['list pods -n other', 'list pods -A'].map((each) =>
      hub.can('west', 'group okta:shop', each),
    );
    expect(await Promise.all(elsewhere)).toEqual([false, false]);

    await label('shop', undefined);
    await hub.expectCan('west', 'group okta:shop', 'delete deployments -n shop', false);
    expect(await hub.rbacOf('shop-deploys', 'RoleBinding')).toMatchObject([
      { metadata: { namespace: 'till' } },
    ]);
  });

  test('a global role has its rules in the hub, and its templates in every other cluster', async () => {
    await hub.put(RoleTemplate, 'cluster-admin', { external: true });
    await hub.put(GlobalRole, 'fleet', {
      rules: [rule('list', 'nodes')],
      inheritedClusterRoles: ['cluster-admin'],
    });
    await hub.put(GRB, 'ops', { globalRoleName: 'fleet', groupPrincipalName: 'okta_group://ops' });
    await Promise.all([
      hub.until(GRB, 'ops', 'Bound'),
      hub.until(GlobalRole, 'fleet', 'Provisioned'),
    ]);
    const asked = [
      ['east', 'list nodes'],
      ['east', 'get secrets'],
      ['west', 'get secrets'],
    ];
    expect(
      await Promise.all(asked.map(([cluster, what]) => hub.can(cluster, 'group okta:ops', what))),
    ).toEqual([true, false, true]);
  });

  test("a User's status and access list tell who has what, where, and through which binding", async () => {
    const items = [{ metadata: { name: 'okta_group://ops' } }];
    await hub.put(UserAttribute, 'alice', {
      groupPrincipals: { okta: { items } },
      lastLogin: '2026-01-01T00:00:00Z',
    });
    await eventually(async () =>
      expect((await hub.objects.get(User, 'alice')).status.holds).toEqual([
        {
          kind: GRB.kind,
          name: 'ops',
          role: 'fleet',
          group: 'okta_group://ops',
          clusters: ['east', 'west'],
        },
        {
          kind: CRTB.kind,
          namespace: 'west',
          name: 'alice-reads',
          role: 'pod-reader',
          clusters: ['west'],
        },
      ]),
    );
    const { view } = commandsOf(fleet);
    const common = {
      user: 'alice',
      cluster: 'west',
      state: 'Active',
      lastLogin: '2026-01-01T00:00:00Z',
    };
    expect(await view('access list --user alice --cluster west --json')).toMatchObject({
      status: 0,
      access: [
        {
          ...common,
          group: 'okta_group://ops',
          roles: ['RoleTemplate/cluster-admin'],
          binding: { name: 'ops' },
        },
        { ...common, roles: ['RoleTemplate/pod-reader'], binding: { name: 'alice-reads' } },
      ],
    });
    expect((await view('access list')).stdout).toMatch(
      /okta_group:\/\/shop +west +default +RoleTemplate\/deployer +prtb\/west\/shop-deploys +- +Active/,
    );
    await expect(view('access list --user alcie')).rejects.toThrow('There is no User alcie');
    await expect(view('access list --cluster wset')).rejects.toThrow('has no cluster wset');
  });

  test.each([
    ['share-wake', 'west'],
    ['share-list', 'east'],
  ])("replaying the sample %s in %s gives west's share a reconcile", async (sample, cluster) => {
    await fleet.stack.idle();
    const passes = () =>
      fleet.reconciles({ cluster: hub.west.cluster, name: 'west' }, CRTB, 'alice-reads');
    const before = passes().length;
    await fleet.send(
      fleet.cluster(cluster),
      readFileSync(`events/reconcile/${sample}.json`, 'utf8'),
    );
    await eventually(() =>
      expect(passes().slice(before)).toMatchObject([{ hub: 'east', result: 'success' }]),
    );
  });

  test('what has converged costs no write in a resync', async () => {
    await fleet.stack.idle();
    const writes = () =>
      fleet.stack.clusters.flatMap((each) =>
        fleet.writes(each).filter(({ resource }) => resource !== 'leases'),
      );
    const shares = () =>
      fleet.reconciles({ cluster: hub.west.cluster, name: 'west' }, PRTB, 'shop-deploys').length;
    const before = [writes().length, shares()];
    for (const each of fleet.stack.clusters) await fleet.send(each, { v: 1, type: 'resync' });
    await eventually(() => expect(shares()).toBeGreaterThan(before[1]));
    await fleet.stack.idle();
    expect(writes()).toHaveLength(before[0]);
  });
}
