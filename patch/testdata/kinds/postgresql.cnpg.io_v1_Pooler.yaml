apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata:
  name: a
spec:
  cluster:
    name: b
  pgbouncer: {}
  template:
    spec:
      containers: []
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
