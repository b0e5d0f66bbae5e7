// Package match gives the scheduler's verdict on a pod and a node, with every
// reason, and says when a pod is evicted.
//
//	if r := match.Explain(&pod.Spec, node); !r.Eligible() {
//		fmt.Println(r) // gpu-1: untolerated taint gpu=a100:NoSchedule
//	}
//
// [Eligible] is the cheap yes or no, and [Explain] gives the reasons, with hints
// for near misses. For one pod against many nodes, [Prepare] it. For many pods
// against one set of nodes, build an [Index].
//
// [Suggest] and [Pin] give the narrowest tolerations that would help, and
// [Evicts] the time until a NoExecute taint removes a pod.
//
// Four things are considered: the cordon, taints, the nodeSelector and required
// node affinity. Resources, ports, volumes, pod affinity, topology spread and
// nodeName are not, so an eligible node may still be a bad fit.
//
// A pod is judged as it is given. A template has not yet got the tolerations
// that Kubernetes adds; see [WithPodDefaults] and [WithDaemonSetDefaults]. Gt
// and Lt tolerations match, unless [toleration.List.Effective] has dropped them.
//
// Matching never fails: invalid input behaves as it does in the scheduler, and a
// nil pod or node counts as an empty one.
package match
