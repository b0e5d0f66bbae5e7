apiVersion: pool.kubevirt.io/v1beta1
kind: VirtualMachinePool
metadata:
  name: a
spec:
  selector:
    matchLabels:
      app: a
  virtualMachineTemplate:
    metadata:
      labels:
        app: a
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
