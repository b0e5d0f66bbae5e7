apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata:
  name: a
spec:
  version: 9.0.0
  nodeSets:
  - name: a
    count: 1
    podTemplate:
      spec:
        tolerations: [{key: here, operator: Exists}]
        nodeSelector: {here: "1"}
        affinity:
          nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
