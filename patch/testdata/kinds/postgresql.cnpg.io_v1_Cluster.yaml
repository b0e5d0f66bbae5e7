apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: a
spec:
  instances: 1
  affinity:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
