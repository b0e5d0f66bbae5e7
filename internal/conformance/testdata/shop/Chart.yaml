apiVersion: v2
name: shop
version: 1.0.0
dependencies:
- {name: store, alias: cache, version: 1.0.0}
