# The webhook's certificate, from cert-manager. Without cert-manager, make the Secret yourself,
# and put its issuer into clientConfig.caBundle in webhook.yaml.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {namespace: placer, name: placer}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {namespace: placer, name: placer}
spec:
  secretName: placer-certificate
  dnsNames: [placer.placer.svc]
  issuerRef: {name: placer}
