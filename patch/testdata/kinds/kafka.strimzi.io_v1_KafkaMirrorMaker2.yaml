apiVersion: kafka.strimzi.io/v1
kind: KafkaMirrorMaker2
metadata:
  name: a
spec:
  replicas: 1
  target:
    alias: a
    bootstrapServers: a:9092
    groupId: a
    configStorageTopic: a
    statusStorageTopic: b
    offsetStorageTopic: c
  mirrors: []
  template:
    pod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    buildPod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
