---
apiVersion: v1
kind: Service
metadata: {name: web}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers: [{name: main, image: example.com/report}]
          nodeSelector: {pool: batch}
          affinity:
            podAntiAffinity: {}
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchExpressions: [{key: zone, operator: In, values: [a]}]
                - matchFields: [{key: metadata.name, operator: In, values: [batch-2]}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  template:
    spec:
      hostNetwork: true
      tolerations: []
      containers:
      - name: main
        image: example.com/agent
        args:
        - |
          two
          lines
