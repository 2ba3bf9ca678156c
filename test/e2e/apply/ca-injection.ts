import { expect, test } from '@jest/globals';
import { certificate } from '../../support/certificates.ts';
import { Namespace } from '../../support/cluster.ts';
import { eventually } from '../../support/eventually.ts';

const kind = 'MutatingWebhookConfiguration';
const consent = { 'outrigger.dev/allow-ca-injection': 'true' };
const webhook = (name) => ({
  name: `${name}.example.com`,
  ...{ admissionReviewVersions: ['v1'], sideEffects: 'None' },
  clientConfig: { service: { namespace: 'default', name } },
});

export default function caInjection(fleet) {
  test("follows a Secret that allows it, keeps its bundle through any fault, and stays its author's", async () => {
    const [ns] = await fleet.namespaces();
    const { cert, key } = await certificate();
    const configure = (names, labels = { 'outrigger.dev/inject-ca': 'true' }) =>
      ns.apply(kind, 'hooks', {
        metadata: { labels, annotations: { 'outrigger.dev/ca-from': `${ns.name}/ca` } },
        webhooks: names.map(webhook),
      });
    const store = (text, annotations = consent) =>
      ns.apply('Secret', 'ca', { metadata: { annotations }, data: { 'ca.crt': btoa(text) } });
    const bundles = async () =>
      (await ns.get(kind, 'hooks')).webhooks.map(({ clientConfig }) => clientConfig.caBundle);
    const expectBundles = (expected) =>
      eventually(async () => expect(await bundles()).toEqual(expected));
    const expectWarning = (reason) =>
      eventually(async () => {
        const events = await new Namespace(ns.cluster, 'default').events('hooks');
        expect(events.map((each) => each.reason)).toContain(reason);
      });

    await configure(['a', 'b']);
    await expectWarning('ReferenceNotFound');
    await store(cert, {});
    await expectWarning('Forbidden');
    expect(await bundles()).toEqual([undefined, undefined]);
    await store(cert);
    await expectBundles([btoa(cert), btoa(cert)]);

    await configure(['b', 'c']);
    await expectBundles([btoa(cert), btoa(cert)]);
    await store(cert + key);
    await expectWarning('InvalidCertificate');
    await configure(['b', 'c'], {});
    await eventually(() =>
      expect(fleet.reconciles({ cluster: ns.cluster }, kind, 'hooks').at(-1).result).toBe(
        'success',
      ),
    );
    await fleet.digested(await store((await certificate()).cert));
    expect(await bundles()).toEqual([btoa(cert), btoa(cert)]);
  });
}
