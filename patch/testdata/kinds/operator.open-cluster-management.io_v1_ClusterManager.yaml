apiVersion: operator.open-cluster-management.io/v1
kind: ClusterManager
metadata:
  name: a
spec:
  nodePlacement:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
