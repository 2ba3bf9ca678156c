apiVersion: v2
name: outrigger
description: The CRDs, RBAC and Pod that let Outrigger serve this cluster, from AWS Lambda or from inside it
type: application
version: 0.1.0
appVersion: 0.1.0
