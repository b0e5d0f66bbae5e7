apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata:
  name: a
spec:
  triggers:
  - type: a
    metadata: {}
  jobTargetRef:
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
