package match

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Eligible reports whether the scheduler would let the pod onto the node, going by the
// cordon, the taints, the nodeSelector and the required node affinity.
//
// It does not allocate for a pod without node affinity. For many nodes, use [Prepare] or
// build an [Index].
func Eligible(pod *corev1.PodSpec, node *corev1.Node) bool {
	pod = orEmpty(pod)
	node = orEmpty(node)

	tolerations := toleration.List(pod.Tolerations)
	if node.Spec.Unschedulable && !tolerations.Tolerates(cordonTaint()) {
		return false
	}
	if !toleratesBlocking(taintmatch.NewFinder(tolerations, len(node.Spec.Taints)), node.Spec.Taints) {
		return false
	}
	if !nodeselector.Labels(pod.NodeSelector).Matches(node.Labels) {
		return false
	}

	required := term.Required(nodeAffinity(pod))
	if required == nil {
		return true
	}
	for _, t := range required.NodeSelectorTerms {
		matcher := term.NewMatcher(t)
		if matcher.Matches(node) {
			return true
		}
	}
	return false
}

// toleratesBlocking reports whether the finder has a toleration for each taint that blocks.
func toleratesBlocking(finder taintmatch.Finder, taints []corev1.Taint) bool {
	for i := range taints {
		if blocks(taints[i].Effect) && finder.Find(&taints[i]) == taintmatch.NoMatch {
			return false
		}
	}
	return true
}

// blocks reports whether an untolerated taint with this effect keeps a pod off a
// node. The scheduler ignores an effect that it does not know.
func blocks(effect toleration.Effect) bool {
	return effect == toleration.NoSchedule || effect == toleration.NoExecute
}

// cordonTaint returns the taint that a pod must tolerate to enter a cordoned node,
// whether or not the node carries it.
func cordonTaint() corev1.Taint {
	return corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: toleration.NoSchedule}
}

// nodeAffinity returns the pod's node affinity, or nil if it has none.
func nodeAffinity(pod *corev1.PodSpec) *corev1.NodeAffinity {
	if pod.Affinity == nil {
		return nil
	}
	return pod.Affinity.NodeAffinity
}

// orEmpty lets a nil argument or receiver count as an empty one.
func orEmpty[T corev1.PodSpec | corev1.Node | Index | Pod](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
