apiVersion: kafka.strimzi.io/v1
kind: KafkaBridge
metadata:
  name: a
spec:
  replicas: 1
  bootstrapServers: a:9092
  template:
    pod:
      tolerations: [{key: here, operator: Exists}]
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
