apiVersion: apps.kruise.io/v1beta1
kind: AdvancedCronJob
metadata:
  name: a
spec:
  schedule: 0 0 * * *
  template:
    jobTemplate:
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
    broadcastJobTemplate:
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
