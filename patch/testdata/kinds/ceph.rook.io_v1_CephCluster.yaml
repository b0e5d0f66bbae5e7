apiVersion: ceph.rook.io/v1
kind: CephCluster
metadata:
  name: a
spec:
  placement:
    all:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    mon:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    arbiter:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    mgr:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    osd:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    prepareosd:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    cleanup:
      tolerations: [{key: here, operator: Exists}]
      nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
  storage:
    storageClassDeviceSets:
    - name: a
      count: 1
      volumeClaimTemplates: []
      placement:
        tolerations: [{key: here, operator: Exists}]
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
      preparePlacement:
        tolerations: [{key: here, operator: Exists}]
        nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
