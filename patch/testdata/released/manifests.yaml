apiVersion: apps/v1
kind: Deployment
metadata: {name: web.v1, namespace: shop}
spec:
  template:
    spec:
      containers: [{name: c, image: i}]
      tolerations: [{key: mine, operator: Exists}]
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db, namespace: shop}
spec: {instances: 1}
