apiVersion: v1
kind: ConfigMap
metadata: {namespace: placer, name: placer}
data:
  # For each Deployment with the label placer.example.com/placed.
  placement: |
    tolerations: dedicated=batch:NoExecute
    nodeSelector: pool=batch
  # The nodes with these labels get these taints, once that harms no pod.
  pool: pool=batch
  taints: dedicated=batch:NoExecute
