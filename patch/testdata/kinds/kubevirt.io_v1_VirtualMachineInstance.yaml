apiVersion: kubevirt.io/v1
kind: VirtualMachineInstance
metadata:
  name: a
spec:
  domain:
    devices: {}
  tolerations: [{key: here, operator: Exists}]
  nodeSelector: {here: "1"}
  affinity:
    nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
