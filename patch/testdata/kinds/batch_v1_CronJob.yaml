apiVersion: batch/v1
kind: CronJob
metadata:
  name: a
spec:
  schedule: 0 0 * * *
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
