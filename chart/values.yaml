# The deployment's output for this cluster sets host, name, namespace, queueUrl, gatewayArn, aws and functions.

# Where the controllers run: lambda (in a cell), worker (here, attached to a cell) or standalone (here, with no cell).
host: lambda

# Names the Lease, the ServiceAccount NAME-watcher, the roles, and the user NAME-functions that the
# functions' roles are bound to. Default: the chart's name, whatever the release is called.
name: ''
# If set, the release must be in this namespace.
namespace: ''
# The cluster's FIFO queue. Required, unless host is standalone.
queueUrl: ''
# For a worker: the alias by which it calls its cell.
gatewayArn: ''
aws:
  # The queue's region. Default: the one in its URL.
  region: ''
  # The Pod's role, for IRSA or any cluster with an IAM OIDC provider. Empty means EKS Pod Identity.
  roleArn: ''
functions:
  # Outside EKS: adds the ServiceAccount NAME-functions, with a token that does not expire.
  createServiceAccount: false

# For the host standalone. The file of `outrigger run --config` has the same fields.
standalone:
  # The cluster's name. Required.
  cluster: ''
  # What each namespace may read, as in a cell. Nothing is granted by default.
  grants: []
  # A role to read AWS through, so that IAM checks the grants again. Default: the Pod's own credentials.
  readerRoleArn: ''
  # An SQS queue of this cluster's own, with the backends' change events. Default: version checks alone.
  eventQueueUrl: ''
  # Such as 30m. Default: what the cluster's last cell had, or none.
  propagationDelay: ''

# Serve only these namespaces, with Roles only. Cluster-scoped kinds are then not served.
namespaces: []
# The ServiceAccounts whose tokens the functions may request: NAMESPACE/NAME, or */NAME.
tokenAccounts: []
# Whether this release installs and upgrades the CRDs. It never deletes one.
installCRDs: true
# Whether the roles view, edit and admin cover the app's kinds. Without effect if namespaces is set.
aggregateRoles: true
# Whether an admission policy keeps Outrigger from writing ServiceAccount token Secrets. It needs Kubernetes 1.30.
tokenSecretPolicy: true

watcher:
  # An image made from Outrigger's Dockerfile. Without one, nodeImage runs the bundle from a ConfigMap.
  image: ''
  nodeImage: node:24-slim
  # The watcher's code, by --set-file. A chart from `outrigger build` has it already.
  bundle: ''
  replicas: 1
  resources:
    requests: { cpu: 10m, memory: 128Mi }
    limits: { memory: 256Mi }
  # These go into the Pod as they are.
  env: []
  imagePullSecrets: []
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ''

# The Pod of a worker or a standalone process. It takes the watcher's nodeImage and placement unless they are set here.
controller:
  # An image with the app's bundle. Without one, nodeImage runs the bundle from a ConfigMap.
  image: ''
  # One leads, and any others wait to take over.
  replicas: 1
  # Default: requests of 50m and 256Mi, and a limit of 512Mi.
  resources: {}
  env: []

networkPolicy:
  enabled: false
  # The peers that may read /metrics. Empty means none.
  metricsFrom:
    - namespaceSelector: {}
  # DNS, and HTTPS for the API server, SQS and STS. The Pod Identity agent is added when it is used.
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: 443, protocol: TCP }, { port: 6443, protocol: TCP }]

prometheus:
  # A PodMonitor and a PrometheusRule, with the labels that your Prometheus selects them by.
  podMonitor: false
  rules: false
  labels: {}
  # The account that kube-state-metrics runs as, as NAMESPACE/NAME. It gets a ConfigMap with the
  # configuration of outrigger_ready, and the right to list the app's kinds.
  kubeStateMetrics: ''
