apiVersion: apps.openshift.io/v1
kind: DeploymentConfig
metadata:
  name: a
spec:
  selector:
    app: a
  template:
    metadata:
      labels:
        app: a
    spec:
      containers:
      - name: a
        image: a
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
