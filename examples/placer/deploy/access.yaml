apiVersion: v1
kind: Namespace
metadata: {name: placer}
---
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: placer, name: placer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: placer}
rules:
  - apiGroups: [""]
    resources: [nodes, pods, namespaces, persistentvolumes, persistentvolumeclaims]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets]
    verbs: [list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: placer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: placer}
subjects: [{kind: ServiceAccount, namespace: placer, name: placer}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: placer, name: placer}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: placer, name: placer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: placer}
subjects: [{kind: ServiceAccount, namespace: placer, name: placer}]
