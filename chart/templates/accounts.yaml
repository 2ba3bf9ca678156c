apiVersion: v1
kind: ServiceAccount
{{ include "outrigger.metadata" (list $ (include "outrigger.part" .) .Release.Namespace) }}
automountServiceAccountToken: false
{{- if and .Values.functions.createServiceAccount (eq (include "outrigger.host" .) "lambda") }}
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
