import { expect, test } from '@jest/globals';
import { defineController } from 'outrigger';
import { podSecurityOf } from 'outrigger/apply';
import * as kinds from 'outrigger/kinds';
import { runController } from 'outrigger/testing';
import { inServedVersion } from '../../../../src/shared/kube/legacy/convert.ts';
import { legacyObjects as old, restrictedPolicy } from '../../../support/objects/legacy.ts';

const { Deployment, DaemonSet, Ingress, MutatingWebhookConfiguration: Hooks, Namespace } = kinds;
const declared = [Deployment, DaemonSet, Ingress, Hooks];
const withSpec = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });
const withHooks = (...changes) => {
  const { webhooks, ...rest } = old.MutatingWebhookConfiguration;
  return { ...rest, webhooks: changes.map((each) => ({ ...webhooks[0], ...each })) };
};

async function applied(object, list = 'children') {
  const placed = { ...object, metadata: { ...object.metadata, namespace: 'n' } };
  const controller = defineController({
    ...{ name: 'c', kind: Namespace, owns: declared, patches: declared },
    reconcile: () => ({ children: [], patches: [], [list]: [placed] }),
  });
  return (await runController(controller, { metadata: { name: 'n' } }))[list][0];
}

export default function legacy() {
  test('Deployment gets its old defaults, and keeps what it says itself', async () => {
    expect(await applied(old.Deployment)).toEqual({
      ...{ apiVersion: 'apps/v1', kind: 'Deployment' },
      metadata: { name: 'old', namespace: 'n', labels: { app: 'old' } },
      spec: {
        ...old.Deployment.spec,
        selector: { matchLabels: { app: 'old' } },
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } },
        ...{ revisionHistoryLimit: 2147483647, progressDeadlineSeconds: 2147483647 },
      },
    });
    const own = {
      selector: { matchExpressions: [] },
      revisionHistoryLimit: 0,
      strategy: { type: 'Recreate' },
    };
    const { spec } = await applied(withSpec(old.Deployment, own));
    expect(spec).toEqual({ ...old.Deployment.spec, ...own, progressDeadlineSeconds: 2147483647 });
    const surge = await applied(
      withSpec(old.Deployment, { strategy: { rollingUpdate: { maxSurge: 0 } } }),
    );
    expect(surge.spec.strategy.rollingUpdate).toEqual({ maxSurge: 0, maxUnavailable: 1 });
  });

  test('Ingress has its backends nested, by number or by name', async () => {
    const { spec } = await applied(old.Ingress);
    const [, byResource] = old.Ingress.spec.rules[0].http.paths;
    const named = {
      pathType: 'ImplementationSpecific',
      backend: { service: { name: 'named', port: { name: 'http' } } },
    };
    expect(spec).toEqual({
      defaultBackend: { service: { name: 'numbered', port: { number: 80 } } },
      rules: [{ http: { paths: [named, byResource] } }],
    });
  });

  test('Scale has its selector as text', () => {
    expect(inServedVersion(old.Scale).status).toEqual({ replicas: 1, selector: 'a=1,b=2' });
    const status = { ...old.Scale.status, targetSelector: 'a in (1)' };
    expect(inServedVersion({ ...old.Scale, status }).status).toEqual({
      replicas: 1,
      selector: 'a in (1)',
    });
  });

  test('patch gets no defaults, which would claim fields', async () => {
    expect((await applied({ ...old.Deployment, spec: { replicas: 2 } }, 'patches')).spec).toEqual({
      replicas: 2,
    });
    const webhooks = [{ name: 'a', clientConfig: { caBundle: 'x' } }];
    expect((await applied({ ...withHooks(), webhooks }, 'patches')).webhooks).toEqual(webhooks);
  });

  test.each([
    ['webhooks[0].sideEffects: v1 needs a promise', withHooks({ sideEffects: undefined })],
    ['Set None if', withHooks({ sideEffects: 'Some' })],
    ['webhooks[1].name: an earlier webhook', withHooks({}, {})],
    ['kubectl rollout undo', withSpec(old.Deployment, { rollbackTo: {} })],
    ['Give them some', withSpec(old.DaemonSet, { template: {} })],
    ['spec.backend: give both', withSpec(old.Ingress, { backend: { serviceName: 's' } })],
    ['spec.rules: Invalid input', withSpec(old.Ingress, { rules: {} })],
    ['Decide which namespaces', restrictedPolicy],
  ])('child with no safe mapping is told: %s', (text, object) =>
    expect(applied(object)).rejects.toMatchObject({
      reason: 'InvalidChild',
      message: expect.stringContaining(text),
    }),
  );

  const seccomp = (names) => ({
    'seccomp.security.alpha.kubernetes.io/allowedProfileNames': names,
  });
  const policyWith = (spec, annotations = restrictedPolicy.metadata.annotations) =>
    podSecurityOf({ ...withSpec(restrictedPolicy, spec), metadata: { annotations } });

  test.each([
    [
      'restricted',
      [],
      { allowedCapabilities: ['NET_BIND_SERVICE'] },
      seccomp('localhost/a, docker/default'),
    ],
    ['restricted', [], { runAsUser: { rule: 'MustRunAs', ranges: [{ min: 1, max: 9 }] } }],
    ['baseline', ['runAsUser'], { runAsUser: { rule: 'MustRunAs', ranges: [{ min: 0, max: 9 }] } }],
    ['baseline', ['allowPrivilegeEscalation'], { allowPrivilegeEscalation: undefined }],
    ['baseline', ['requiredDropCapabilities'], { requiredDropCapabilities: ['NET_RAW'] }],
    ['baseline', ['allowedCapabilities'], { defaultAddCapabilities: ['CHOWN'] }],
    ['baseline', ['volumes'], { volumes: ['nfs'] }],
    ['baseline', ['seccomp'], {}, seccomp('runtime/default,')],
    ['baseline', ['seccomp'], {}, {}],
    ['privileged', ['seccomp'], {}, seccomp('*')],
    [
      'privileged',
      ['AppArmor'],
      {},
      { 'apparmor.security.beta.kubernetes.io/allowedProfileNames': 'unconfined' },
    ],
    ['privileged', ['allowedCapabilities'], { allowedCapabilities: ['NET_ADMIN'] }],
    ['privileged', ['volumes'], { volumes: ['*'] }],
    ['privileged', ['seLinux'], { seLinux: { rule: 'RunAsAny' } }],
    [
      'privileged',
      ['seLinux'],
      { seLinux: { rule: 'MustRunAs', seLinuxOptions: { type: 'spc_t' } } },
    ],
    ['privileged', ['hostPorts'], { hostPorts: [{ min: 1, max: 2 }] }],
    ['privileged', ['allowedUnsafeSysctls'], { allowedUnsafeSysctls: ['kernel.*'] }],
    ['privileged', ['allowedProcMountTypes'], { allowedProcMountTypes: ['Unmasked'] }],
    ...['privileged', 'hostNetwork', 'hostPID', 'hostIPC'].map((field) => [
      'privileged',
      [field],
      { [field]: true },
    ]),
  ])('policy is %s because of %j', (level, because, ...changes) => {
    expect(policyWith(...changes)).toMatchObject({ level, because });
  });

  test("policy's report has the limits that its level lacks, and the defaults that it set", () => {
    const strict = policyWith({ readOnlyRootFilesystem: true }).lost;
    expect(strict.filter((each) => each.startsWith('the limit'))).toEqual([
      'the limit on readOnlyRootFilesystem',
    ]);
    expect(strict).toContain('the default from requiredDropCapabilities');
    const { lost } = policyWith({ hostNetwork: true });
    expect(lost).toEqual(
      expect.arrayContaining(['the limit on privileged', 'the limit on runAsUser']),
    );
    expect(lost).not.toContain('the limit on hostNetwork');
  });
}
