apiVersion: example.com/v1
kind: Database
metadata: {name: orders, labels: {team: shop}}
spec:
  engine: postgres
  replicas: 2
  maxReplicas: 4
  ratio: 0.5
  storageGb: 20
  memory: 2Gi
  port: 5432
  note: main store
  tags: [eu, paid]
  settings: {mode: safe}
  extra: {anything: [1, {goes: true}]}
  backup: {every: 6h, key: aGk=, target: 192.0.2.7}
  users: [{name: app}, {name: root, admin: true, network: 10.0.0.0/8}]
---
apiVersion: example.com/v1
kind: Database
metadata: {name: cache}
spec: {engine: memory, port: redis, users: [{name: app}]}
status: {phase: Ready}
---
apiVersion: example.com/v1
kind: Bundle
metadata: {name: base}
spec:
  resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, labels: {a: b}}, data: {a: b}}
  source: https://example.com/base.tar
  weights: {blue: 90, green: 10}
