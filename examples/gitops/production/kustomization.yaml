namespace: shop
resources:
  - ../base
patches:
  - target: { kind: ExternalSecret, name: db }
    patch: |-
      - { op: replace, path: /spec/dataFrom/0/extract/key, value: shared/db }
