apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: placer
  annotations:
    cert-manager.io/inject-ca-from: placer/placer
webhooks:
  - name: deployments.placer.example.com
    admissionReviewVersions: [v1]
    clientConfig:
      service: {namespace: placer, name: placer, path: /place}
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        resources: [deployments]
        operations: [CREATE, UPDATE]
    # A Deployment that has opted out still has to be released, and "rollout undo" can bring its record back.
    # All others never reach the webhook, so the placer cannot block its own Deployment.
    matchConditions:
      - name: opted-in-or-owned
        expression: >-
          has(object.metadata.labels) && 'placer.example.com/placed' in object.metadata.labels ||
          has(object.metadata.annotations) && 'placer.example.com/owned-placement' in object.metadata.annotations
    # With Ignore, an apply while the placer is down would roll the pods without the placement, and then again with it.
    failurePolicy: Fail
    reinvocationPolicy: IfNeeded
    sideEffects: None
