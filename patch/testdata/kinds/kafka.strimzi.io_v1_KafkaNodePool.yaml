apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: a
spec:
  replicas: 1
  storage:
    type: ephemeral
  roles:
  - broker
  template:
    pod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
