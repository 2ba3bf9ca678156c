apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: {{ .Release.Name }}-db
spec:
  secretStoreRef:
    name: aws
  dataFrom:
    - extract:
        key: {{ .Values.key }}
