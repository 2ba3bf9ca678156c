apiVersion: v1
kind: ServiceAccount
{{ include "outrigger.metadata" (list $ (include "outrigger.part" .) .Release.Namespace) }}
automountServiceAccountToken: false
{{- /* Standalone keeps it, with no rights, or the cell's kubeconfig would not work after a move back. */}}
{{- if and .Values.functions.createServiceAccount (ne (include "outrigger.host" .) "worker") }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "outrigger.metadata" (list $ "functions" .Release.Namespace) }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
{{ include "outrigger.metadata" (list $ "functions" .Release.Namespace) }}
  annotations:
    kubernetes.io/service-account.name: {{ include "outrigger.name" . }}-functions
type: kubernetes.io/service-account-token
{{- end }}
