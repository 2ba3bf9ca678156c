resources:
  - secrets.yaml
