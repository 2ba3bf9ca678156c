import { beforeAll, describe, expect, test } from '@jest/globals';
import { AuthConfig, Cluster, RoleTemplate, User, UserAttribute } from 'outrigger/controllers';
import { Census } from '../../fixtures/access-app.ts';
import { Namespace } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';
import escalation from './escalation.ts';
import granting from './granting.ts';
import { CRTB, GRB, hubOf, PRTB, rule } from './hub.ts';
import withdrawing from './withdrawing.ts';

export default function suite(fleet) {
  fleet.startSuite('access', {
    app: 'test/fixtures/access-app.ts',
    settings: { settleSeconds: 2 },
  });

  const hub = hubOf(fleet);

  beforeAll(async () => {
    expect(
      await hub.kubectl('east', ['apply', '-f', 'examples/access/clusters.yaml']),
    ).toMatchObject({ ok: true });
    await hub.put(RoleTemplate, 'pods', { rules: [rule('get', 'pods')] });
    for (const name of ['east', 'west']) await hub.objects.expectReady(Cluster, name);
    await hub.expectApplied(RoleTemplate, 'pods', ['east', 'west']);
  });

  describe('granting:', () => granting(fleet));
  describe('withdrawing:', () => withdrawing(fleet));
  describe('no escalation:', () => escalation(fleet));

  test("a user's handlers run on AuthConfig, Cluster and User, and use the seven kinds' clients and caches", async () => {
    const served = [
      [AuthConfig, 'okta'],
      [Cluster, 'west'],
      [User, 'alice'],
    ];
    const all = [
      ...served,
      [UserAttribute, 'alice'],
      [GRB, 'ops'],
      [CRTB, 'alice-reads'],
      [PRTB, 'shop-deploys'],
    ];
    await hub.put(Census, 'all');
    await hub.objects.expectReady(Census, 'all');
    for (const [kind, name] of all)
      await hub.objects.edit(kind, name, { metadata: { labels: { handled: 'true' } } });

    const cards = new Namespace(fleet.cluster('east'), 'default');
    for (const [kind, name] of served) {
      const { spec, status } = await hub.objects.expectReady(kind, name);
      expect(status.conditions).toContainEqual(
        expect.objectContaining({ type: 'Greeted', message: `Hello, ${name}.` }),
      );
      await eventually(async () =>
        expect(
          JSON.parse((await cards.data('ConfigMap', `${kind.kind.toLowerCase()}-${name}`)).spec),
        ).toEqual(spec),
      );
    }
    await eventually(async () =>
      expect((await hub.objects.get(Census, 'all')).status.counted).toEqual(
        all.map(([{ kind }, name]) => `${kind}/${name}`),
      ),
    );
    for (const [kind, name] of all)
      expect((await hub.objects.get(kind, name)).metadata.annotations.counted).toBe('yes');
  });
}
