apiVersion: ray.io/v1
kind: RayService
metadata:
  name: a
spec:
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers:
          - name: a
            image: a
          tolerations: [{key: here, operator: Exists}]
          nodeSelector: {here: "1"}
          affinity:
            nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    workerGroupSpecs:
    - groupName: a
      minReplicas: 0
      maxReplicas: 1
      template:
        spec:
          containers:
          - name: a
            image: a
          tolerations: [{key: here, operator: Exists}]
          nodeSelector: {here: "1"}
          affinity:
            nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
