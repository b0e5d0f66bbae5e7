apiVersion: serving.knative.dev/v1
kind: Configuration
metadata:
  name: a
spec:
  template:
    spec:
      containers:
      - name: a
        image: a
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
