// Package fleet answers questions about a whole cluster: where each workload may run,
// and what a change to some nodes would do before it is made.
//
// Fill a [Cluster] with [Cluster.Add], as from a lister, or with [Cluster.Read], as from
// "kubectl get -o json". Then ask [Cluster.Explain] or [Cluster.Impact].
//
// # Following informers
//
// A controller keeps one Cluster, and passes it every event: [Cluster.Set] for an addition
// or an update, and [Cluster.Delete] for a deletion. It may ask from other goroutines
// meanwhile. Each answer is the one that a new Cluster with the same objects would give.
//
// # Eligible nodes, and room
//
// A node is eligible if its cordon, its taints and its labels allow the pod, as in package
// match. It may still have no room: too few resources, a host port that is taken, a volume
// that it cannot reach, or neighbours that the pod's affinity, anti-affinity or topology
// spread rule out. Give the cluster all of its Pods, PersistentVolumes and claims for that.
//
// Only a lack of room is ever certain, since other pods may take what is free. So the
// answers say how many pods at least stay pending, and never that a pod fits. Whatever
// they leave out of a workload, such as its device claims, is named in its NotConsidered.
//
// # Pools
//
// A pool stands for nodes that do not exist yet: Karpenter's NodePool, eksctl's
// ClusterConfig, kOps' InstanceGroup, OpenShift's MachineSet, or one from
// [Cluster.Assume]. It counts as one node, under a name such as "pool/gpu"; see [IsPool].
// A label that comes from the machine, such as the zone or the architecture, may have any
// value unless the pool says otherwise. A pool that can grow has room for any pod.
//
// # Admission
//
// A live Pod is taken as it is. A template, or a Pod that is yet to be created, gets what
// the API server would add: the default tolerations, and the tolerations and selectors of
// its Namespace and its RuntimeClass, if the cluster has these.
package fleet
