apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    path: apps
    kustomize:
      version: v5
      patches:
      - target:
          group: apps
          kind: Deployment
          labelSelector: "tier=web"
        patch: |
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: tolerate-placement
          spec:
            template:
              spec:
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
