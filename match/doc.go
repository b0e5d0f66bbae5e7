// Package match says whether the scheduler would let a pod onto a node, why not,
// and when a taint would evict the pod. It needs no cluster.
//
//	if r := match.Explain(&pod.Spec, node); !r.Eligible() {
//		fmt.Println(r) // gpu-1: untolerated taint gpu=a100:NoSchedule
//	}
//
// Most programs need only [Eligible] for a cheap yes or no, [Explain] for the
// reasons, and [Evicts] for the time until eviction.
//
// # What is considered
//
// A node is eligible if four things allow it: the node's cordon, the node's taints,
// the pod's nodeSelector and the pod's required node affinity. Resources, ports,
// volumes, pod affinity, topology spread and nodeName are not considered, so an
// eligible node may still be unable to run the pod.
//
// A pod spec is judged exactly as you pass it. A template does not yet have the
// tolerations that Kubernetes adds to its pods. [WithPodDefaults] and
// [WithDaemonSetDefaults] add those.
//
// Tolerations with Gt and Lt are evaluated as if their feature gate were on. For a
// cluster that lacks it, remove them first with [toleration.List.Effective].
//
// # Many nodes or many pods
//
// To test one pod against many nodes, call [Prepare] once. To test many pods against
// the same nodes, build an [Index]. Package fleet answers for a whole cluster.
//
// # Finding the tolerations that a pod needs
//
// [Suggest] returns the narrowest tolerations that get a pod past some taints. [Pin]
// does the same for a pool, which is a set of nodes with the same labels.
//
// # Invalid input
//
// Matching never fails. Invalid input behaves as it does in the scheduler, and a nil
// pod or node counts as an empty one.
package match
