apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: a
spec:
  schedule: 0 0 * * *
  jobTemplate:
    rayClusterSpec:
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
    submitterPodTemplate:
      spec:
        containers:
        - name: a
          image: a
        restartPolicy: Never
        tolerations: [{key: here, operator: Exists}]
        nodeSelector: {here: "1"}
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
