apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnDeploymentConfig
metadata:
  name: a
spec:
  nodePlacement:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
