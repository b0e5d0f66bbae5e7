apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: a
spec:
  runStrategy: Halted
  template:
    spec:
      domain:
        devices: {}
      tolerations: [{key: here, operator: Exists}]
      nodeSelector: {here: "1"}
      affinity:
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
