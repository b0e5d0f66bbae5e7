apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  template:
    spec:
      sources:
      - path: apps
        kustomize:
          version: v5
