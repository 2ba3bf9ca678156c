// The apply configurations of client-go 0.22 for extensions/v1beta1 and admissionregistration/v1beta1.
// For each type: where it stands in a kind, and the fields that it has a With… method for.

export const types = {
  AllowedCSIDriver: ['PodSecurityPolicy.spec.allowedCSIDrivers', 'name'],
  AllowedFlexVolume: ['PodSecurityPolicy.spec.allowedFlexVolumes', 'driver'],
  AllowedHostPath: ['PodSecurityPolicy.spec.allowedHostPaths', 'pathPrefix readOnly'],
  DaemonSet: ['DaemonSet', 'spec status'],
  DaemonSetCondition: [
    'DaemonSet.status.conditions',
    'lastTransitionTime message reason status type',
  ],
  DaemonSetSpec: [
    'DaemonSet.spec',
    'minReadySeconds revisionHistoryLimit selector template templateGeneration updateStrategy',
  ],
  DaemonSetStatus: [
    'DaemonSet.status',
    'collisionCount conditions[] currentNumberScheduled desiredNumberScheduled numberAvailable numberMisscheduled numberReady numberUnavailable observedGeneration updatedNumberScheduled',
  ],
  DaemonSetUpdateStrategy: ['DaemonSet.spec.updateStrategy', 'rollingUpdate type'],
  Deployment: ['Deployment', 'spec status'],
  DeploymentCondition: [
    'Deployment.status.conditions',
    'lastTransitionTime lastUpdateTime message reason status type',
  ],
  DeploymentSpec: [
    'Deployment.spec',
    'minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit rollbackTo selector strategy template',
  ],
  DeploymentStatus: [
    'Deployment.status',
    'availableReplicas collisionCount conditions[] observedGeneration readyReplicas replicas unavailableReplicas updatedReplicas',
  ],
  DeploymentStrategy: ['Deployment.spec.strategy', 'rollingUpdate type'],
  FSGroupStrategyOptions: ['PodSecurityPolicy.spec.fsGroup', 'ranges[] rule'],
  HTTPIngressPath: ['Ingress.spec.rules.http.paths', 'backend path pathType'],
  HTTPIngressRuleValue: ['Ingress.spec.rules.http', 'paths[]'],
  HostPortRange: ['PodSecurityPolicy.spec.hostPorts', 'max min'],
  IDRange: ['PodSecurityPolicy.spec.runAsGroup.ranges', 'max min'],
  IPBlock: ['NetworkPolicy.spec.egress.to.ipBlock', 'cidr except[]'],
  Ingress: ['Ingress', 'spec status'],
  IngressBackend: ['Ingress.spec.backend', 'resource serviceName servicePort'],
  IngressRule: ['Ingress.spec.rules', 'http host'],
  IngressRuleValue: ['Ingress.spec.rules', 'http'],
  IngressSpec: ['Ingress.spec', 'backend ingressClassName rules[] tls[]'],
  IngressStatus: ['Ingress.status', 'loadBalancer'],
  IngressTLS: ['Ingress.spec.tls', 'hosts[] secretName'],
  MutatingWebhook: [
    'MutatingWebhookConfiguration.webhooks',
    'admissionReviewVersions[] clientConfig failurePolicy matchPolicy name namespaceSelector objectSelector reinvocationPolicy rules[] sideEffects timeoutSeconds',
  ],
  MutatingWebhookConfiguration: ['MutatingWebhookConfiguration', 'webhooks[]'],
  NetworkPolicy: ['NetworkPolicy', 'spec'],
  NetworkPolicyEgressRule: ['NetworkPolicy.spec.egress', 'ports[] to[]'],
  NetworkPolicyIngressRule: ['NetworkPolicy.spec.ingress', 'from[] ports[]'],
  NetworkPolicyPeer: ['NetworkPolicy.spec.egress.to', 'ipBlock namespaceSelector podSelector'],
  NetworkPolicyPort: ['NetworkPolicy.spec.egress.ports', 'endPort port protocol'],
  NetworkPolicySpec: ['NetworkPolicy.spec', 'egress[] ingress[] podSelector policyTypes[]'],
  PodSecurityPolicy: ['PodSecurityPolicy', 'spec'],
  PodSecurityPolicySpec: [
    'PodSecurityPolicy.spec',
    'allowPrivilegeEscalation allowedCSIDrivers[] allowedCapabilities[] allowedFlexVolumes[] allowedHostPaths[] allowedProcMountTypes[] allowedUnsafeSysctls[] defaultAddCapabilities[] defaultAllowPrivilegeEscalation fsGroup forbiddenSysctls[] hostIPC hostNetwork hostPID hostPorts[] privileged readOnlyRootFilesystem requiredDropCapabilities[] runAsGroup runAsUser runtimeClass seLinux supplementalGroups volumes[]',
  ],
  ReplicaSet: ['ReplicaSet', 'spec status'],
  ReplicaSetCondition: [
    'ReplicaSet.status.conditions',
    'lastTransitionTime message reason status type',
  ],
  ReplicaSetSpec: ['ReplicaSet.spec', 'minReadySeconds replicas selector template'],
  ReplicaSetStatus: [
    'ReplicaSet.status',
    'availableReplicas conditions[] fullyLabeledReplicas observedGeneration readyReplicas replicas',
  ],
  RollbackConfig: ['Deployment.spec.rollbackTo', 'revision'],
  RollingUpdateDaemonSet: [
    'DaemonSet.spec.updateStrategy.rollingUpdate',
    'maxSurge maxUnavailable',
  ],
  RollingUpdateDeployment: ['Deployment.spec.strategy.rollingUpdate', 'maxSurge maxUnavailable'],
  Rule: [
    'MutatingWebhookConfiguration.webhooks.rules',
    'apiGroups[] apiVersions[] resources[] scope',
  ],
  RuleWithOperations: [
    'ValidatingWebhookConfiguration.webhooks.rules',
    'apiGroups[] apiVersions[] operations[] resources[] scope',
  ],
  RunAsGroupStrategyOptions: ['PodSecurityPolicy.spec.runAsGroup', 'ranges[] rule'],
  RunAsUserStrategyOptions: ['PodSecurityPolicy.spec.runAsUser', 'ranges[] rule'],
  RuntimeClassStrategyOptions: [
    'PodSecurityPolicy.spec.runtimeClass',
    'allowedRuntimeClassNames[] defaultRuntimeClassName',
  ],
  SELinuxStrategyOptions: ['PodSecurityPolicy.spec.seLinux', 'rule seLinuxOptions'],
  Scale: ['Scale', 'spec status'],
  ServiceReference: [
    'MutatingWebhookConfiguration.webhooks.clientConfig.service',
    'name namespace path port',
  ],
  SupplementalGroupsStrategyOptions: ['PodSecurityPolicy.spec.supplementalGroups', 'ranges[] rule'],
  ValidatingWebhook: [
    'ValidatingWebhookConfiguration.webhooks',
    'admissionReviewVersions[] clientConfig failurePolicy matchPolicy name namespaceSelector objectSelector rules[] sideEffects timeoutSeconds',
  ],
  ValidatingWebhookConfiguration: ['ValidatingWebhookConfiguration', 'webhooks[]'],
  WebhookClientConfig: [
    'MutatingWebhookConfiguration.webhooks.clientConfig',
    'caBundle service url',
  ],
};

/** Each kind has these too. */
export const ofEveryKind =
  'apiVersion kind name generateName namespace selfLink uid resourceVersion generation clusterName ' +
  'creationTimestamp deletionTimestamp deletionGracePeriodSeconds labels{} annotations{} finalizers[] ownerReferences[]';
