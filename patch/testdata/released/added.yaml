apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 50
            preference: {matchExpressions: [{key: disk, operator: In, values: [nvme, ssd]}]}
          - weight: 10
            preference:
              matchExpressions:
              - key: "disk"
                operator: In
                values:
                - "ssd"
                - "nvme"
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: "zone"
                operator: In
                values:
                - "b"
                - "a"
            - matchFields:
              - key: "metadata.name"
                operator: In
                values:
                - "n1"
      tolerations:
      - key: "gpu"
        operator: Exists
        effect: NoSchedule
      - key: "drain"
        operator: Exists
        effect: NoExecute
        tolerationSeconds: 60
      nodeSelector:
        "pool": "gpu"
