// `outrigger/kinds`: the stable kinds of Kubernetes 1.34 that can be listed and watched.
export { ConfigMap, Secret } from './kube/built-in.ts';
export {
  MutatingWebhookConfiguration,
  ValidatingAdmissionPolicy,
  ValidatingAdmissionPolicyBinding,
  ValidatingWebhookConfiguration,
} from './kube/kinds/k8s.io/admissionregistration.ts';
export { CustomResourceDefinition } from './kube/kinds/k8s.io/apiextensions.ts';
export { APIService } from './kube/kinds/k8s.io/apiregistration.ts';
export {
  ControllerRevision,
  DaemonSet,
  Deployment,
  ReplicaSet,
  StatefulSet,
} from './kube/kinds/apps.ts';
export { HorizontalPodAutoscaler } from './kube/kinds/autoscaling.ts';
export { CronJob, Job } from './kube/kinds/batch.ts';
export { CertificateSigningRequest } from './kube/kinds/k8s.io/certificates.ts';
export { Lease } from './kube/kinds/k8s.io/coordination.ts';
export {
  Endpoints,
  Event,
  LimitRange,
  Namespace,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  PodTemplate,
  ReplicationController,
  ResourceQuota,
  Service,
  ServiceAccount,
} from './kube/kinds/core.ts';
export { EndpointSlice } from './kube/kinds/k8s.io/discovery.ts';
export { EventsEvent } from './kube/kinds/k8s.io/events.ts';
export { FlowSchema, PriorityLevelConfiguration } from './kube/kinds/k8s.io/flowcontrol.ts';
export {
  IPAddress,
  Ingress,
  IngressClass,
  NetworkPolicy,
  ServiceCIDR,
} from './kube/kinds/k8s.io/networking.ts';
export { RuntimeClass } from './kube/kinds/k8s.io/node.ts';
export { PodDisruptionBudget } from './kube/kinds/policy.ts';
export { ClusterRole, ClusterRoleBinding, Role, RoleBinding } from './kube/kinds/k8s.io/rbac.ts';
export {
  DeviceClass,
  ResourceClaim,
  ResourceClaimTemplate,
  ResourceSlice,
} from './kube/kinds/k8s.io/resource.ts';
export { PriorityClass } from './kube/kinds/k8s.io/scheduling.ts';
export {
  CSIDriver,
  CSINode,
  CSIStorageCapacity,
  StorageClass,
  VolumeAttachment,
  VolumeAttributesClass,
} from './kube/kinds/k8s.io/storage.ts';

// The parts that authors pass around. Any other is reached by index, as in `PodSpec['affinity']`.
export type {
  Container,
  EnvVar,
  PodSpec,
  PodTemplateSpec,
  ResourceRequirements,
  Volume,
} from './kube/kinds/core.ts';
export type { LabelSelector } from './kube/kinds/meta.ts';
export type { PolicyRule, Subject } from './kube/kinds/k8s.io/rbac.ts';
