apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: a
spec:
  replicatedJobs:
  - name: a
    template:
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
