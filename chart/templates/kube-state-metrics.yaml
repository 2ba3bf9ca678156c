{{- with .Values.prometheus.kubeStateMetrics }}
{{- $account := splitList "/" . }}
{{- $kinds := (include "outrigger.reach" $ | fromJson).readyKinds }}
{{- if $kinds }}
apiVersion: v1
kind: ConfigMap
{{ include "outrigger.metadata" (list $ "kube-state-metrics" (first $account)) }}
data:
  config.yaml: |
    kind: CustomResourceStateMetrics
    spec:
      resources:
        {{- range $kinds }}
        - groupVersionKind: {{ pick . "group" "version" "kind" | toJson }}
          resourcePlural: {{ quote .plural }}
          metricNamePrefix: outrigger
          labelsFromPath:
            exported_namespace: [metadata, namespace]
            name: [metadata, name]
            reason: [status, conditions, "[type=Ready]", reason]
          metrics:
            - name: ready
              help: Whether the object is Ready. 0 also if it has had no reconcile.
              each:
                type: Gauge
                gauge:
                  path: [status, conditions, "[type=Ready]", status]
                  nilIsZero: true
        {{- end }}

{{- $verbs := list "list" "watch" }}
{{- $rules := list (dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") "verbs" $verbs) }}
{{- range $kinds }}
{{- $rules = append $rules (dict "apiGroups" (list .group) "resources" (list .plural) "verbs" $verbs) }}
{{- end }}
{{- $subject := dict "kind" "ServiceAccount" "namespace" (first $account) "name" (last $account) }}
{{- include "outrigger.grant" (list $ "kube-state-metrics" "" $rules (list $subject)) }}
{{- end }}
{{- end }}
