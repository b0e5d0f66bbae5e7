controller:
  tolerations: [{key: gpu, operator: Exists}]
  nodeSelector: {kubernetes.io/os: linux}
