apiVersion: outrigger.dev/v1
kind: ExternalBackend
metadata:
  name: aws
spec:
  provider:
    aws:
      service: SecretsManager
      region: us-east-1
---
apiVersion: outrigger.dev/v1
kind: ExternalSecret
metadata:
  name: db
spec:
  backendRef:
    name: aws
  data:
    - secretKey: password
      remoteRef:
        key: shared/db
        property: password
