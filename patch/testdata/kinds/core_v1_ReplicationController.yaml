apiVersion: v1
kind: ReplicationController
metadata:
  name: a
spec:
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
