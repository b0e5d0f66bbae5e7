apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: a
spec:
  type: Python
  sparkVersion: 4.0.0
  mainApplicationFile: a.py
  driver:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    template:
      spec:
        containers:
        - name: spark-kubernetes-driver
        tolerations: [{key: here, operator: Exists}]
        nodeSelector: {here: "1"}
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  executor:
    tolerations: [{key: here, operator: Exists}]
    nodeSelector: {here: "1"}
    affinity:
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    template:
      spec:
        containers:
        - name: spark-kubernetes-executor
        tolerations: [{key: here, operator: Exists}]
        nodeSelector: {here: "1"}
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
