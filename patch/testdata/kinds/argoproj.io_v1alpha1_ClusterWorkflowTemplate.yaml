apiVersion: argoproj.io/v1alpha1
kind: ClusterWorkflowTemplate
metadata:
  name: a
spec:
  entrypoint: a
  tolerations: [{key: here, operator: Exists}]
  nodeSelector: {here: "1"}
  affinity:
    nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  templateDefaults:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  templates:
  - name: a
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    dag:
      tasks:
      - name: a
        inline:
          container:
            image: a
          tolerations: [{key: here, operator: Exists}]
          nodeSelector: {here: "1"}
          affinity:
            nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    steps:
    - - name: a
        inline:
          container:
            image: a
          tolerations: [{key: here, operator: Exists}]
          nodeSelector: {here: "1"}
          affinity:
            nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
