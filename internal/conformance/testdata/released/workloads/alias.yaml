kind: Pod
x: &t [{key: gpu, operator: Exists}]
spec:
  tolerations: *t
