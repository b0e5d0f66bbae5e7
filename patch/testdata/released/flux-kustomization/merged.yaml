apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  interval: 1h
  path: ./apps
  patches:
  - target:
      group: apps
      kind: Deployment
      name: "web\\.v1"
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: tolerate-placement
      spec:
        template:
          spec:
            tolerations:
            - key: mine
              operator: Exists
            - key: "gpu"
              operator: Exists
              effect: NoSchedule
            - key: "drain"
              operator: Exists
              effect: NoExecute
              tolerationSeconds: 60
            nodeSelector:
              "pool": "gpu"
            affinity:
              nodeAffinity:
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
                preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 10
                  preference:
                    matchExpressions:
                    - key: "disk"
                      operator: In
                      values:
                      - "ssd"
                      - "nvme"
  - target:
      group: "postgresql\\.cnpg\\.io"
      kind: Cluster
      name: "db"
    patch: |
      apiVersion: postgresql.cnpg.io/v1
      kind: Cluster
      metadata:
        name: tolerate-placement
      spec:
        affinity:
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
          nodeAffinity:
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
            preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              preference:
                matchExpressions:
                - key: "disk"
                  operator: In
                  values:
                  - "ssd"
                  - "nvme"
