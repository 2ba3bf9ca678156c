{{- $name := include "outrigger.name" . }}
{{- $watcher := .Values.watcher }}
{{- $bundle := $watcher.bundle | default (.Files.Get "generated/watcher.mjs") }}
{{- $checksum := sha256sum $bundle }}
{{- /* A new name for new code, so that a Pod keeps its own for as long as it runs. */}}
{{- $code := print "watcher-" (trunc 10 $checksum) }}
{{- if not $watcher.image }}
apiVersion: v1
kind: ConfigMap
{{ include "outrigger.metadata" (list $ $code .Release.Namespace) }}
  annotations:
    argocd.argoproj.io/sync-options: ServerSideApply=true
immutable: true
data:
  index.mjs: {{ quote $bundle }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "outrigger.metadata" (list $ "watcher" .Release.Namespace) }}
spec:
  replicas: {{ $watcher.replicas }}
  # The new Pod is watching, and has reached the queue, before the old one is told to stop.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "outrigger.watcherSelector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "outrigger.watcherSelector" . | fromYaml) (default dict $watcher.podLabels) | toYaml | nindent 8 }}
      annotations:
        {{- /* A new Pod asks for an audit, so an object that waits for a token gets it at once. */}}
        {{- $rights := dict "outrigger.dev/token-accounts" (toJson .Values.tokenAccounts | sha256sum | trunc 10) }}
        {{- merge $rights (default dict $watcher.podAnnotations) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}-watcher
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $watcher $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      containers:
        - name: watcher
          image: {{ $watcher.image | default $watcher.nodeImage | quote }}
          {{- if not $watcher.image }}
          # Without the check, whoever can replace a ConfigMap here could run code as the watcher.
          command:
            - node
            - --optimize-for-size
            - --eval
            - |
              const [, file, checksum] = process.argv;
              if (require('node:crypto').hash('sha256', require('node:fs').readFileSync(file)) !== checksum) {
                throw new Error(file + ' is not the code that the chart installed.');
              }
              import(require('node:url').pathToFileURL(file));
            - /app/index.mjs
            - {{ quote $checksum }}
          {{- end }}
          env:
            - { name: OUTRIGGER_QUEUE_URL, value: {{ quote .Values.queueUrl }} }
            - { name: OUTRIGGER_KINDS, value: {{ (include "outrigger.reach" . | fromJson).kinds | toJson | quote }} }
            {{- with .Values.namespaces }}
            - { name: OUTRIGGER_NAMESPACES, value: {{ toJson . | quote }} }
            {{- end }}
            - { name: OUTRIGGER_LEASE_NAMESPACE, value: {{ quote .Release.Namespace }} }
            - { name: OUTRIGGER_LEASE_NAME, value: {{ quote $name }} }
            - { name: OUTRIGGER_ACCOUNT_FOLDER, value: /var/run/secrets/kubernetes.io/serviceaccount }
            - { name: OUTRIGGER_HOST, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            - { name: OUTRIGGER_PORT, value: "8080" }
            - { name: AWS_REGION, value: {{ .Values.aws.region | default (include "outrigger.regionOfQueue" .) | quote }} }
            # With no identity of its own, the watcher must fail, and not borrow the node's.
            - { name: AWS_EC2_METADATA_DISABLED, value: "true" }
            {{- with .Values.aws.roleArn }}
            - { name: AWS_ROLE_ARN, value: {{ quote . }} }
            - { name: AWS_WEB_IDENTITY_TOKEN_FILE, value: /var/run/secrets/outrigger.dev/aws/token }
            {{- end }}
            {{- range $watcher.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson $watcher.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
            {{- if .Values.aws.roleArn }}
            - { name: aws, mountPath: /var/run/secrets/outrigger.dev/aws, readOnly: true }
            {{- end }}
            {{- if not $watcher.image }}
            - { name: code, mountPath: /app, readOnly: true }
            {{- end }}
      volumes:
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 3600 }
              - configMap: { name: kube-root-ca.crt }
        {{- if .Values.aws.roleArn }}
        - name: aws
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 3600, audience: sts.amazonaws.com }
        {{- end }}
        {{- if not $watcher.image }}
        - name: code
          configMap: { name: {{ $name }}-{{ $code }} }
        {{- end }}
