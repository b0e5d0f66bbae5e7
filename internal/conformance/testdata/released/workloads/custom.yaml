apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ray}
spec:
  headGroupSpec:
    template: {spec: {containers: [{name: head, image: example.com/ray}]}}
  workerGroupSpecs:
  - groupName: gpu
    template:
      spec:
        containers: [{name: worker, image: example.com/ray}]
        tolerations: [{key: gpu, operator: Exists}]
