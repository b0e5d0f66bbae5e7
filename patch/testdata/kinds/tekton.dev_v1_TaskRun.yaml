apiVersion: tekton.dev/v1
kind: TaskRun
metadata:
  name: a
spec:
  taskRef:
    name: a
  podTemplate:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
