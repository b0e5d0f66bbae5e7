tolerations: [{key: pool, value: batch, effect: NoSchedule}]
nodeSelector: {y: 1.10}
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
    - {weight: 5, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}
