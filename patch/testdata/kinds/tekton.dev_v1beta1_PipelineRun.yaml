apiVersion: tekton.dev/v1beta1
kind: PipelineRun
metadata:
  name: a
spec:
  pipelineRef:
    name: a
  podTemplate:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  taskRunSpecs:
  - pipelineTaskName: a
    taskPodTemplate:
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
