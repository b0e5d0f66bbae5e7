apiVersion: kafka.strimzi.io/v1
kind: KafkaConnect
metadata:
  name: a
spec:
  replicas: 1
  bootstrapServers: a:9092
  groupId: a
  configStorageTopic: a
  statusStorageTopic: b
  offsetStorageTopic: c
  template:
    pod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    buildPod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
