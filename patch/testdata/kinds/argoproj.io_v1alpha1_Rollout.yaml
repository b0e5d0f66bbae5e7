apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: a
spec:
  selector:
    matchLabels:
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
  strategy:
    canary: {}
