package match

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Eligible reports whether the scheduler's placement rules let the pod onto the
// node: the cordon, taints, the nodeSelector and required node affinity. Without
// node affinity it does not allocate; for many nodes, [Prepare] the pod or
// build an [Index].
func Eligible(pod *corev1.PodSpec, node *corev1.Node) bool {
	pod = orEmpty(pod)
	node = orEmpty(node)
	l := toleration.List(pod.Tolerations)
	if node.Spec.Unschedulable && !l.Tolerates(cordon()) || !admits(taintmatch.NewFinder(l, len(node.Spec.Taints)), node.Spec.Taints) {
		return false
	}
	if !nodeselector.Labels(pod.NodeSelector).Matches(node.Labels) {
		return false
	}
	required := requiredAffinity(pod)
	return required == nil || slices.ContainsFunc(required.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool {
		m := term.NewMatcher(t)
		return m.Matches(node)
	})
}

// admits reports whether all of the taints that block are tolerated.
func admits(finder taintmatch.Finder, taints []corev1.Taint) bool {
	for i := range taints {
		if blocks(taints[i].Effect) && finder.Find(&taints[i]) == taintmatch.NoMatch {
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

func orEmpty[T corev1.PodSpec | corev1.Node | Index | Pod](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}
