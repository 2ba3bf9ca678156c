// Kinds as clusters served them before 1.22. Under `owns` or `patches`, each stands for its successor.
import type * as z from 'zod';
import type { Kind } from '../../kube/kind.ts';
import * as admission from '../../kube/kinds/k8s.io/admissionregistration.ts';
import * as apps from '../../kube/kinds/apps.ts';
import * as networking from '../../kube/kinds/k8s.io/networking.ts';
import { PodSecurityPolicySpec } from '../../kube/legacy/pod-security-policy.ts';
import type { KubeObject, ObjectMeta } from '../../kube/objects.ts';
import { metadataShape, type Shape } from '../../kube/shape.ts';
import { withForm, type Buildable } from './forms.ts';
import { shapeOfZod } from './zod-shape.ts';

const extensions = 'extensions/v1beta1';
const admissionBeta = 'admissionregistration.k8s.io/v1beta1';

interface Old<Version extends string, Name extends string> {
  apiVersion: Version;
  kind: Name;
  metadata: ObjectMeta & {
    generateName?: string;
    deletionGracePeriodSeconds?: number;
    selfLink?: string;
    clusterName?: string;
  };
}

type Extension<Name extends string, Spec, Status = undefined> = Old<typeof extensions, Name> & {
  spec?: Spec;
  status?: Status;
};

type WithOptional<T, Field extends keyof T> = Omit<T, Field> & Partial<Pick<T, Field>>;

function succeededBy<T extends KubeObject, Manifest extends KubeObject>(
  successor: Kind<T, T>,
  apiVersion: Manifest['apiVersion'],
  fields?: Record<string, Shape>,
): Kind<T, Manifest> {
  const shape = { is: `${successor.apiVersion} ${successor.kind}`, fields };
  const kind = { ...successor, '~types': undefined };
  return withForm(kind, { apiVersion, kind: kind.kind, shape });
}

function withNoSuccessor<Manifest extends KubeObject>(
  kind: Manifest['kind'],
  fields: Record<string, Shape>,
): Buildable<Manifest> {
  const identity = { apiVersion: extensions, kind };
  return withForm(identity, {
    ...identity,
    shape: { fields: { metadata: metadataShape, ...fields } },
  });
}

export type Deployment = Extension<
  'Deployment',
  WithOptional<apps.DeploymentSpec, 'selector'> & { rollbackTo?: { revision?: number } },
  apps.DeploymentStatus
>;
export const Deployment = /* @__PURE__ */ succeededBy<apps.Deployment, Deployment>(
  apps.Deployment,
  extensions,
);

export type DaemonSet = Extension<
  'DaemonSet',
  WithOptional<apps.DaemonSetSpec, 'selector'> & { templateGeneration?: number },
  apps.DaemonSetStatus
>;
export const DaemonSet = /* @__PURE__ */ succeededBy<apps.DaemonSet, DaemonSet>(
  apps.DaemonSet,
  extensions,
);

export type ReplicaSet = Extension<
  'ReplicaSet',
  WithOptional<apps.ReplicaSetSpec, 'selector'>,
  apps.ReplicaSetStatus
>;
export const ReplicaSet = /* @__PURE__ */ succeededBy<apps.ReplicaSet, ReplicaSet>(
  apps.ReplicaSet,
  extensions,
);

export type NetworkPolicy = Extension<'NetworkPolicy', networking.NetworkPolicySpec>;
export const NetworkPolicy = /* @__PURE__ */ succeededBy<networking.NetworkPolicy, NetworkPolicy>(
  networking.NetworkPolicy,
  extensions,
);

type Backend = Omit<networking.IngressBackend, 'service'> & {
  serviceName?: string;
  servicePort?: number | string;
};
type Path = WithOptional<Omit<networking.HTTPIngressPath, 'backend'>, 'pathType'> & {
  backend: Backend;
};

export type Ingress = Extension<
  'Ingress',
  Omit<networking.IngressSpec, 'defaultBackend' | 'rules'> & {
    backend?: Backend;
    rules?: { host?: string; http?: { paths: Path[] } }[];
  },
  networking.IngressStatus
>;
export const Ingress = /* @__PURE__ */ succeededBy<networking.Ingress, Ingress>(
  networking.Ingress,
  extensions,
  {
    spec: {
      is: 'networking.IngressSpec',
      fields: { backend: { is: 'networking.IngressBackend' } },
    },
  },
);

type Webhooks<Name extends string, Webhook extends admission.ValidatingWebhook> = Old<
  typeof admissionBeta,
  Name
> & {
  webhooks?: WithOptional<Webhook, 'admissionReviewVersions' | 'sideEffects'>[];
};

export type MutatingWebhookConfiguration = Webhooks<
  'MutatingWebhookConfiguration',
  admission.MutatingWebhook
>;
export const MutatingWebhookConfiguration = /* @__PURE__ */ succeededBy<
  admission.MutatingWebhookConfiguration,
  MutatingWebhookConfiguration
>(admission.MutatingWebhookConfiguration, admissionBeta);

export type ValidatingWebhookConfiguration = Webhooks<
  'ValidatingWebhookConfiguration',
  admission.ValidatingWebhook
>;
export const ValidatingWebhookConfiguration = /* @__PURE__ */ succeededBy<
  admission.ValidatingWebhookConfiguration,
  ValidatingWebhookConfiguration
>(admission.ValidatingWebhookConfiguration, admissionBeta);

/** It cannot be a child: give it to `podSecurityOf`. */
export type PodSecurityPolicy = Extension<
  'PodSecurityPolicy',
  z.infer<typeof PodSecurityPolicySpec>
>;
export const PodSecurityPolicy = /* @__PURE__ */ withNoSuccessor<PodSecurityPolicy>(
  'PodSecurityPolicy',
  {
    spec: /* @__PURE__ */ shapeOfZod(PodSecurityPolicySpec),
  },
);

/** It cannot be a child, as it is only a view of a workload. */
export type Scale = Extension<
  'Scale',
  { replicas?: number },
  { replicas: number; selector?: Record<string, string>; targetSelector?: string }
>;
export const Scale = /* @__PURE__ */ withNoSuccessor<Scale>('Scale', {
  status: { fields: { selector: { values: {}, atomic: true } } },
});
