apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata: {name: web-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: web-1, pool: web, zone: a}}
- apiVersion: v1
  kind: Node
  metadata: {name: web-2, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: web-2, pool: web, zone: b}}
  spec: {unschedulable: true}
- apiVersion: v1
  kind: Node
  metadata: {name: batch-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: batch-1, pool: batch, zone: a}}
  spec: {taints: [{key: pool, value: batch, effect: NoSchedule}, {key: drain, effect: NoExecute}]}
- apiVersion: v1
  kind: Node
  metadata: {name: batch-2, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: batch-2, pool: batch, zone: b}}
  spec: {taints: [{key: drain, effect: NoExecute}, {key: pool, value: batch, effect: NoSchedule}]}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: gpu-1, Pool: gpu}}
  spec: {taints: [{key: gpu, value: a100, effect: NoSchedule}, {key: spot, effect: PreferNoSchedule}]}
- apiVersion: v1
  kind: Node
  metadata: {name: dead-1, labels: {kubernetes.io/os: windows, kubernetes.io/hostname: dead-1, pool: web}}
  spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}]}
kind: List
