apiVersion: v1
kind: Pod
metadata: {name: typos}
spec:
  toleration: []
  tolerations:
  - {key: a, value: b c, effect: NO_SCHEDULE}
  - {Key: a, operator: Exists}
  nodeSelector: {on: b, beta.kubernetes.io/os: linux}
  containers:
  - {name: main, image: example.com/main, nodeSelector: {a: b}}
