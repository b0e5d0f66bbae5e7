// Package fleet answers questions about a whole cluster: where each workload may
// run, and what a change to some nodes would do before it is made.
//
// Fill a [Cluster] with [Cluster.Add], as from a lister, or with [Cluster.Read],
// as from "kubectl get -o json". Then ask [Cluster.Explain] or [Cluster.Impact].
// As in package match, the answers cover cordons, taints, node selectors and
// required node affinity, and not resources or pod affinity.
//
// # Pools
//
// A pool stands for nodes that do not exist yet: Karpenter's NodePool, eksctl's
// ClusterConfig, kOps' InstanceGroup, OpenShift's MachineSet, or one from
// [Cluster.Assume]. It counts as one node, under a name that [IsPool] tells from
// a node's. A label that comes from the machine, such as the zone or the
// architecture, may have any value unless the pool says otherwise.
//
// # Admission
//
// A live Pod is taken as it is. A template, or a Pod that is yet to be created,
// gets what the API server would add: the default tolerations, and those and the
// selectors of its Namespace and its RuntimeClass, if the cluster has these.
package fleet
