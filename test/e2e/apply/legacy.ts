import { expect, test } from '@jest/globals';
import { Shop } from '../../../examples/builders.ts';
import { podSecurityOf } from '../../../src/shared/builders.ts';
import { inServedVersion } from '../../../src/shared/kube/legacy/convert.ts';
import { eventually } from '../../support/eventually.ts';
import { legacyObjects, restrictedPolicy } from '../../support/objects/legacy.ts';

export default function legacy(fleet, shell) {
  test('the API server takes each as `convert` writes it, and adds no default that differs', async () => {
    const [ns] = await fleet.namespaces();
    const { Scale, ...objects } = legacyObjects;
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: Object.values(objects) });
    shell(
      `outrigger convert - examples/legacy.yaml | kubectl create -n ${ns.name} --validate=strict -f -`,
      list,
    );
    expect((await ns.get('Deployment', 'old')).spec).toMatchObject({
      strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } },
      revisionHistoryLimit: 2 ** 31 - 1,
      progressDeadlineSeconds: 2 ** 31 - 1,
    });
    expect((await ns.get('DaemonSet', 'old')).spec.updateStrategy.type).toBe('OnDelete');
    for (const kind of ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']) {
      expect((await ns.get(kind, 'old')).webhooks).toMatchObject([
        { failurePolicy: 'Ignore', matchPolicy: 'Exact', timeoutSeconds: 30 },
      ]);
    }
    const path = `${ns.path('ReplicaSet', 'old/scale')}?fieldValidation=Strict`;
    expect(await ns.call('PUT', path, inServedVersion(Scale))).toMatchObject({
      spec: { replicas: 3 },
    });
  });

  test("a policy's labels have a namespace refuse what the policy did", async () => {
    const [ns] = await fleet.namespaces();
    await ns.edit('Namespace', ns.name, {
      metadata: { labels: podSecurityOf(restrictedPolicy).labels },
    });
    const pod = { metadata: { name: 'p' }, spec: { containers: [{ name: 'c', image: 'i' }] } };
    await eventually(() =>
      expect(ns.call('POST', `${ns.path('Pod')}?dryRun=All`, pod)).rejects.toThrow('runAsNonRoot'),
    );
  });

  test("a handler's builders and legacy objects are applied, and then left alone", async () => {
    const [ns] = await fleet.namespaces();
    await ns.apply(Shop, 's', { spec: { image: 'i', host: 'one.example.com' } });
    await ns.expectReady(Shop, 's');
    const [{ http }] = (await ns.get('Ingress', 's')).spec.rules;
    expect(http.paths).toEqual([
      {
        path: '/',
        pathType: 'ImplementationSpecific',
        backend: { service: { name: 's', port: { number: 80 } } },
      },
    ]);
    expect((await ns.get('Deployment', 's')).spec.template.spec.containers).toMatchObject([
      { image: 'i' },
    ]);

    await ns.edit(Shop, 's', { spec: { host: 'two.example.com' } });
    await ns.expectReady(Shop, 's');
    expect(Object.keys((await ns.get(Shop, 's')).metadata.labels)).toEqual([
      'hosts.example.com/one.example.com',
      'hosts.example.com/two.example.com',
    ]);
    const stored = () => Promise.all(['Ingress', 'Service'].map((kind) => ns.get(kind, 's')));
    const before = await stored();
    await fleet.resync(ns, Shop, 's');
    await fleet.stack.idle();
    expect(await stored()).toEqual(before);
  });
}
