apiVersion: apps.kruise.io/v1beta1
kind: BroadcastJob
metadata:
  name: a
spec:
  template:
    spec:
      containers:
      - name: a
        image: a
      restartPolicy: Never
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
