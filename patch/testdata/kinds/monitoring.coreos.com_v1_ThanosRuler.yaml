apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata:
  name: a
spec:
  tolerations: [{key: here, operator: Exists}]
  nodeSelector: {here: "1"}
  affinity:
    nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
