# A deployment outputs these values for each cluster: host, name, namespace, queueUrl, gatewayArn, aws and functions.

# Where the controllers run: `lambda` (in a cell), `worker` (in this cluster, attached to a cell) or
# `standalone` (in this cluster, with no cell).
host: lambda

# Names the Lease, the roles, the ServiceAccount `NAME-watcher`, and the user `NAME-functions` that the
# functions log in as. If empty, the chart's name is used, whatever the release is called.
name: ''
# If set, the chart refuses to be installed in any other namespace.
namespace: ''
# The URL of the cluster's FIFO queue. Required, unless `host` is `standalone`.
queueUrl: ''
# For a worker: the ARN of the Lambda alias by which the worker calls its cell.
gatewayArn: ''
# How the Pod logs in to AWS.
aws:
  # The AWS region. If empty, the region in `queueUrl` is used.
  region: ''
  # The Pod's IAM role, for IRSA or any cluster with an IAM OIDC provider. If empty, EKS Pod Identity is used.
  roleArn: ''
# How the Lambda functions log in to this cluster.
functions:
  # For a cluster outside EKS: makes the ServiceAccount `NAME-functions`, with a token that does not expire.
  createServiceAccount: false

# The settings for `host: standalone`. The file of `outrigger run --config` has the same fields.
standalone:
  # The cluster's name. The chart requires it. It cannot change later, because objects record it.
  cluster: ''
  # What each namespace may read and write, as in a cell. Nothing is granted by default. In a grant,
  # `regions` defaults to all regions, and `accounts` to the account that the process reads as.
  grants: []
  # A role to read AWS through, with the same session tags as in a cell, so that IAM checks the grants
  # again. If empty, the process uses its own credentials.
  readerRoleArn: ''
  # An SQS queue that receives AWS's change events. Each cluster needs its own queue. If empty, changes
  # are found by polling, once in each `refreshInterval`.
  eventQueueUrl: ''
  # How long the cluster waits before it takes a source's new version, such as `30m`. If empty, the
  # cluster keeps the delay that its last cell gave it, if any.
  propagationDelay: ''

# Serve only these namespaces, up to 100, with Roles in place of ClusterRoles. Cluster-scoped kinds are
# then not served. If empty, all namespaces are served.
namespaces: []
# The ServiceAccounts whose tokens Outrigger may request, as `NAMESPACE/NAME` or `*/NAME`. List each
# ServiceAccount that a backend logs in as.
tokenAccounts: []
# Whether this release installs and upgrades the app's CRDs and admission policies. It never deletes them.
# Turn it off for a second release of one app.
installCRDs: true
# Whether the built-in roles cover the app's kinds. `view` may then read them. `edit` and `admin` may write
# the namespaced kinds whose controllers stay in their namespace. It has no effect if `namespaces` is set.
aggregateRoles: true
# Whether an admission policy keeps Outrigger from writing ServiceAccount token Secrets. The policy needs
# Kubernetes 1.30. A release that sets `namespaces` and installs no CRDs leaves the policy out.
tokenSecretPolicy: true

# The watcher's Pod, for `host: lambda`.
watcher:
  # An image built from Outrigger's Dockerfile. If empty, `nodeImage` runs the code from a ConfigMap.
  image: ''
  # The Node image that runs the code from a ConfigMap. Set it to use a mirror, or to pin a digest.
  nodeImage: node:24-slim
  # The watcher's code, given with `--set-file`. A chart from a synth or from `outrigger build` has it already.
  bundle: ''
  # The number of watchers. A second watcher sends each message again, which causes no extra write.
  replicas: 1
  # The container's requests and limits.
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    limits: { memory: 256Mi }
  # More environment variables for the container.
  env: []
  # The Pod's `imagePullSecrets`.
  imagePullSecrets: []
  # More labels for the Pod.
  podLabels: {}
  # More annotations for the Pod.
  podAnnotations: {}
  # The Pod's `nodeSelector`.
  nodeSelector: {}
  # The Pod's `tolerations`.
  tolerations: []
  # The Pod's `affinity`.
  affinity: {}
  # The Pod's `priorityClassName`.
  priorityClassName: ''

# The Pod of a worker or a standalone process. It also takes each field of `watcher` that is not listed
# here, except `bundle`. If you leave such a field out, the Pod gets the watcher's value.
controller:
  # An image that holds the app's bundle. If empty, `nodeImage` runs the bundle from a ConfigMap.
  image: ''
  # The number of replicas. One is the leader, and the others wait to take over.
  replicas: 1
  # The container's requests and limits. If empty, it requests 50m and 256Mi, with a limit of 512Mi.
  resources: {}
  # More environment variables for the container.
  env: []

# A NetworkPolicy for the Pod.
networkPolicy:
  # Whether to make the NetworkPolicy.
  enabled: false
  # The peers that may read `/metrics`. If empty, nobody may.
  metricsFrom:
    - namespaceSelector: {}
  # The egress rules. The default allows DNS, and HTTPS for the API server, SQS and STS. The chart adds a
  # rule for the Pod Identity agent if the Pod uses it.
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: 443, protocol: TCP }, { port: 6443, protocol: TCP }]

# Objects for the Prometheus Operator and kube-state-metrics.
prometheus:
  # Whether to make a PodMonitor.
  podMonitor: false
  # Whether to make a PrometheusRule with Outrigger's alerts.
  rules: false
  # The labels by which your Prometheus selects the PodMonitor and the PrometheusRule.
  labels: {}
  # The ServiceAccount of kube-state-metrics, as `NAMESPACE/NAME`. The chart lets it list the app's kinds,
  # and gives it a ConfigMap that defines the metric `outrigger_ready`.
  kubeStateMetrics: ''
