apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Fleet, plural: fleets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              web:
                type: object
                properties:
                  podTemplate:
                    type: object
                    properties: &pod
                      tolerations: &list
                        type: array
                        items:
                          type: object
                          properties: {key: {type: string}, operator: {type: string}, value: {type: string}, effect: {type: string}}
                      nodeSelector: &labels {type: object, additionalProperties: {type: string}}
                      affinity: &untyped {type: object, x-kubernetes-preserve-unknown-fields: true}
              shards:
                type: array
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, podTolerations: *list, podNodeSelector: *labels, nodeAffinity: *untyped}
              placement:
                type: object
                additionalProperties:
                  type: object
                  properties: {tolerations: *list, nodeAffinity: *untyped}
              job:
                type: object
                properties:
                  template:
                    type: object
                    required: [containers]
                    properties:
                      containers: {type: array, items: *untyped}
                      tolerations: *list
                      affinity: *untyped
              device:
                type: object
                properties: {deviceClassName: {type: string}, tolerations: *list}
          status:
            type: object
            properties: *pod
