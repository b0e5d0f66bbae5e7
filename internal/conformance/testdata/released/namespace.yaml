apiVersion: v1
kind: Namespace
metadata:
  name: shop
  annotations:
    scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"old","operator":"Exists"}]'
    scheduler.alpha.kubernetes.io/node-selector: zone=a
