# The shop's front end.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {tier: web}
  resourceVersion: "7"
spec:
  template:
    spec:
      containers:
        - name: main
          image: example.com/web # pinned by the release job
      tolerations:
        - key: gpu
          operator: Exists
        - {key: drain, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
      nodeSelector:
        zone: a
