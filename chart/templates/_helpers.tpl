{{- define "outrigger.name" -}}
{{ .Values.name | default .Chart.Name }}
{{- end }}

{{/* What the app watches and needs, cluster-wide or confined, as JSON. */}}
{{- define "outrigger.reach" -}}
{{- $app := .Files.Get "generated/app.yaml" | fromYaml -}}
{{ ternary $app.clusterWide $app.confined (empty .Values.namespaces) | toJson }}
{{- end }}

{{/* The code of the watcher, and that of the app in base64, if the chart has them. */}}
{{- define "outrigger.watcherCode" -}}
{{ with .Subcharts.code }}{{ .Files.Get "watcher.mjs" }}{{ end }}
{{- end }}
{{- define "outrigger.controllerCode" -}}
{{ with .Subcharts.code }}{{ .Files.Get "controller.mjs.br.base64" }}{{ end }}
{{- end }}

{{- define "outrigger.regionOfQueue" -}}
{{ regexFind `^https://sqs\.[a-z0-9-]+\.amazonaws\.` .Values.queueUrl | trimPrefix "https://sqs." | trimSuffix ".amazonaws." }}
{{- end }}

{{/* An upgrade that reuses an older release's values has no host. */}}
{{- define "outrigger.host" -}}
{{ .Values.host | default "lambda" }}
{{- end }}

{{/* What the Pod is: the watcher alone, or the controller, which has the watcher in it. */}}
{{- define "outrigger.part" -}}
{{ ternary "watcher" "controller" (eq (include "outrigger.host" .) "lambda") }}
{{- end }}

{{- define "outrigger.podSelector" -}}
app.kubernetes.io/name: outrigger
app.kubernetes.io/instance: {{ include "outrigger.name" . | quote }}
app.kubernetes.io/component: {{ include "outrigger.part" . }}
{{- end }}

{{- define "outrigger.labels" -}}
app.kubernetes.io/name: outrigger
app.kubernetes.io/instance: {{ include "outrigger.name" . | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of NAME-SUFFIX. Takes (list $ SUFFIX NAMESPACE), with "" for no namespace. */}}
{{- define "outrigger.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ include "outrigger.name" $root }}-{{ index . 1 }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "outrigger.labels" $root | nindent 4 }}
{{- end }}

{{/* A role and its binding. Takes (list $ SUFFIX NAMESPACE RULES SUBJECTS), with "" for a ClusterRole. */}}
{{- define "outrigger.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty (index . 2)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "outrigger.metadata" . }}
rules:
  {{- toYaml (index . 3) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "outrigger.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "outrigger.name" (first .) }}-{{ index . 1 }}
subjects:
  {{- toYaml (index . 4) | nindent 2 }}
{{- end }}
