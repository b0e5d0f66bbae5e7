package match

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"tolerate.example/tolerate/internal/term"
	"tolerate.example/tolerate/internal/tolerance"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Eligible reports whether the scheduler's placement rules let the pod onto the
// node: the cordon, taints, the nodeSelector and required node affinity. Without
// node affinity it does not allocate; with it, an [Index] is much faster for
// many nodes.
func Eligible(pod *corev1.PodSpec, node *corev1.Node) bool {
	pod = orEmpty(pod)
	node = orEmpty(node)
	l := toleration.List(pod.Tolerations)
	if node.Spec.Unschedulable && !l.Tolerates(cordon()) || !admits(l, node.Spec.Taints) {
		return false
	}
	if !nodeselector.Labels(pod.NodeSelector).Matches(node.Labels) {
		return false
	}
	if required := requiredAffinity(pod); required != nil {
		// An invalid term selects nothing, and the others still count.
		ok, _ := nodeaffinity.NewLazyErrorNodeSelector(required).Match(node)
		return ok
	}
	return true
}

// admits reports whether l tolerates all of the taints that block.
func admits(l toleration.List, taints []corev1.Taint) bool {
	finder := tolerance.NewFinder(l, len(taints))
	for i := range taints {
		if blocks(taints[i].Effect) && finder.Find(&taints[i]) == tolerance.NoMatch {
			return false
		}
	}
	return true
}

func blocks(e toleration.Effect) bool { return e == toleration.NoSchedule || e == toleration.NoExecute }

// cordon is the taint that a pod must tolerate to enter a cordoned node, whether
// or not the node carries it.
func cordon() corev1.Taint {
	return corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: toleration.NoSchedule}
}

func requiredAffinity(pod *corev1.PodSpec) *corev1.NodeSelector {
	if pod.Affinity == nil {
		return nil
	}
	return term.Required(pod.Affinity.NodeAffinity)
}

func orEmpty[T corev1.PodSpec | corev1.Node | Index](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
