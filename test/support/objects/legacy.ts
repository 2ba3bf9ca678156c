const old = (kind, content, apiVersion = 'extensions/v1beta1') => [
  kind,
  { apiVersion, kind, metadata: { name: 'old', clusterName: 'gone' }, ...content },
];
const template = {
  metadata: { labels: { app: 'old' } },
  spec: { containers: [{ name: 'c', image: 'i' }] },
};
const webhooks = [
  {
    name: 'old.example.com',
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: 'old' } },
  },
];
const admission = 'admissionregistration.k8s.io/v1beta1';
const paths = [
  { backend: { serviceName: 'named', servicePort: 'http' } },
  {
    path: '/a',
    pathType: 'Exact',
    backend: { resource: { apiGroup: 'example.com', kind: 'Bucket', name: 'b' } },
  },
];

/** One of each kind that has a successor, which leans on the old defaults. */
export const legacyObjects = Object.fromEntries([
  old('Deployment', { spec: { template } }),
  old('DaemonSet', { spec: { template, templateGeneration: 4 } }),
  old('ReplicaSet', { spec: { template } }),
  old('NetworkPolicy', { spec: { podSelector: {}, ingress: [{}] } }),
  old('Ingress', {
    spec: { backend: { serviceName: 'numbered', servicePort: 80 }, rules: [{ http: { paths } }] },
  }),
  old('Scale', { spec: { replicas: 3 }, status: { replicas: 1, selector: { b: '2', a: '1' } } }),
  old('MutatingWebhookConfiguration', { webhooks }, admission),
  old('ValidatingWebhookConfiguration', { webhooks }, admission),
]);

export const restrictedPolicy = {
  apiVersion: 'extensions/v1beta1',
  kind: 'PodSecurityPolicy',
  metadata: {
    name: 'strict',
    annotations: { 'seccomp.security.alpha.kubernetes.io/allowedProfileNames': 'runtime/default' },
  },
  spec: {
    allowPrivilegeEscalation: false,
    requiredDropCapabilities: ['ALL'],
    volumes: ['configMap', 'secret'],
    runAsUser: { rule: 'MustRunAsNonRoot' },
    seLinux: { rule: 'MustRunAs' },
  },
};
