apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata:
  name: a
spec:
  kafka:
    listeners:
    - name: a
      port: 9092
      type: internal
      tls: false
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  entityOperator:
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  cruiseControl:
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  kafkaExporter:
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  zookeeper:
    replicas: 1
    storage:
      type: ephemeral
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  jmxTrans:
    outputDefinitions: []
    kafkaQueries: []
    template:
      pod:
        tolerations: [{key: here, operator: Exists}]
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
