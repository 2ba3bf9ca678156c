{{- /* The mistakes that the schema cannot see, or cannot name the fix of. */}}
{{- $values := .Values }}
{{- $host := include "outrigger.host" . }}

{{- if eq $host "standalone" }}
{{- $standalone := default dict $values.standalone }}
{{- if not $standalone.cluster }}
{{- fail "standalone.cluster is not set. Give the cluster a name: commands show it, and ${cluster} stands for it in a grant." }}
{{- else if and $standalone.readerRoleArn (not $values.aws.region) }}
{{- fail "standalone.readerRoleArn needs aws.region, the region whose STS is to be asked for it." }}
{{- end }}
{{- else if and (eq $host "worker") (not $values.gatewayArn) }}
{{- fail "gatewayArn is not set. Give the cluster `worker: true` in its cell, deploy, and pass the values that this outputs." }}
{{- else if not $values.queueUrl }}
{{- fail "queueUrl is not set. Pass the values that the deployment outputs for this cluster: --values values.json. To run with no cell, set host=standalone." }}
{{- else if not (regexMatch `^https?://\S+/[0-9]{12}/[\w-]+\.fifo$` $values.queueUrl) }}
{{- fail (printf "queueUrl must be the URL of this cluster's FIFO queue, as in https://sqs.REGION.amazonaws.com/ACCOUNT/NAME.fifo, and %q is not." $values.queueUrl) }}
{{- else }}
{{- $region := include "outrigger.regionOfQueue" . }}
{{- if not (or $region $values.aws.region) }}
{{- fail "queueUrl names no region. Set aws.region to the queue's." }}
{{- else if and $region $values.aws.region (ne $region $values.aws.region) }}
{{- fail (printf "aws.region is %s, but the queue is in %s. Set it to the queue's region, not the cluster's." $values.aws.region $region) }}
{{- end }}
{{- end }}

{{- if and $values.namespace (ne $values.namespace .Release.Namespace) }}
{{- fail (printf "These values are for the namespace %[1]s, which the watcher's IAM role and the Lease depend on, but the release is in %[2]s. Install with --namespace %[1]s." $values.namespace .Release.Namespace) }}
{{- end }}

{{- if ne $host "lambda" }}
{{- if not (or (default dict $values.controller).image (include "outrigger.controllerCode" .)) }}
{{- fail "This chart does not hold the app's code. Install the chart that `outrigger build` writes. If that said that the code is too large, set controller.image." }}
{{- end }}
{{- else if and $values.watcher.image $values.watcher.bundle }}
{{- fail "watcher.image and watcher.bundle are both set. Keep the one that is to run." }}
{{- else if not (or $values.watcher.image $values.watcher.bundle (include "outrigger.watcherCode" .)) }}
{{- fail "This chart does not hold the watcher's code. Run `outrigger build`, and install the chart that it writes or add --set-file watcher.bundle=.outrigger/build/bundles/watcher/index.mjs. Or set watcher.image to an image of your own." }}
{{- else if and $values.watcher.bundle (not (contains "OUTRIGGER_QUEUE_URL" $values.watcher.bundle)) }}
{{- fail "watcher.bundle is not the watcher's code. Pass it with --set-file watcher.bundle=.outrigger/build/bundles/watcher/index.mjs, not with --set." }}
{{- end }}

{{- if and $values.namespaces (not (include "outrigger.reach" . | fromJson).kinds) }}
{{- fail "Every controller of this app is for a cluster-scoped kind, so none would run. Leave namespaces empty." }}
{{- end }}

{{- $account := `/[a-z0-9]([a-z0-9.-]*[a-z0-9])?$` }}
{{- range $values.tokenAccounts }}
{{- $namespace := splitList "/" . | first }}
{{- if not (regexMatch (print `^(\*|[a-z0-9-]+)` $account) .) }}
{{- fail (printf "Each of tokenAccounts must name one ServiceAccount, as NAMESPACE/NAME or */NAME, and %q does not." .) }}
{{- else if and $values.namespaces (ne $namespace "*") (not (has $namespace $values.namespaces)) }}
{{- fail (printf "tokenAccounts has %s, but %s is not among the namespaces. Add it there, or remove the account." . $namespace) }}
{{- end }}
{{- end }}

{{- with $values.prometheus.kubeStateMetrics }}
{{- if not (regexMatch (print `^[a-z0-9-]+` $account) .) }}
{{- fail (printf "prometheus.kubeStateMetrics must name the ServiceAccount of kube-state-metrics, as NAMESPACE/NAME, and %q does not." .) }}
{{- end }}
{{- end }}
