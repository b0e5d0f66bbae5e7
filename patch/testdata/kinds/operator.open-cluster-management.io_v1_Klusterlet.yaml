apiVersion: operator.open-cluster-management.io/v1
kind: Klusterlet
metadata:
  name: a
spec:
  nodePlacement:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
