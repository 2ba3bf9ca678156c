apiVersion: v1
kind: Secret
metadata: { name: store-token }
stringData: { token: example }
---
apiVersion: outrigger.dev/v1
kind: ExternalBackend
metadata: { name: store }
spec:
  provider:
    httpStore:
      server: http://127.0.0.1:8321
      tokenSecretRef: { name: store-token, key: token }
---
apiVersion: outrigger.dev/v1
kind: Pin
metadata: { name: pin }
spec: { digits: 8 }
---
apiVersion: outrigger.dev/v1
kind: ExternalSecret
metadata: { name: shop }
spec:
  backendRef: { name: store }
  refreshInterval: 10s
  data:
    - secretKey: password
      remoteRef: { key: shop/db }
---
apiVersion: outrigger.dev/v1
kind: ExternalSecret
metadata: { name: till }
spec:
  dataFrom:
    - sourceRef: { generatorRef: { kind: Pin, name: pin } }
