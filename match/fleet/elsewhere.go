package fleet

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Elsewhere is the eligible nodes that a workload's tolerations were not written
// for. A toleration only lets a pod into a pool, and does not keep it there.
type Elsewhere struct {
	Nodes []string `json:"nodes"`
	// NodeSelector would keep the pods off them. It is nil if no label does.
	NodeSelector nodeselector.Labels `json:"nodeSelector,omitempty"`
}

// elsewhere finds the eligible nodes that lack the taints which the pod names. It
// returns nil unless there are nodes both with and without them.
func (e eligibles) elsewhere(own toleration.List) *Elsewhere {
	named := slices.DeleteFunc(slices.Clone(own), func(t corev1.Toleration) bool { return t.Key == "" })
	isNamed := func(t corev1.Taint) bool { return named.Tolerates(t) && !match.Transient(t) }

	inPool := perTaints(e, func(taints []corev1.Taint) bool { return slices.ContainsFunc(taints, isNamed) })
	if !slices.Contains(inPool, true) || !slices.Contains(inPool, false) {
		return nil
	}

	var pool, others []*corev1.Node
	var found Elsewhere
	for i, node := range e.nodes {
		if inPool[i] {
			pool = append(pool, node)
		} else {
			others = append(others, node)
			found.Nodes = append(found.Nodes, node.Name)
		}
	}

	taints := pool[0].Spec.Taints
	found.NodeSelector = poolLabel(pool, others, taints[slices.IndexFunc(taints, isNamed)])

	return &found
}

// poolLabel returns a label that all of the pool has and the others lack, or nil. One
// that echoes the taint is the pool's name, whereas any other may be chance.
func poolLabel(pool, others []*corev1.Node, taint corev1.Taint) nodeselector.Labels {
	var best nodeselector.Labels
	bestScore := -1

	for _, key := range slices.Sorted(maps.Keys(pool[0].Labels)) {
		value := pool[0].Labels[key]
		score := 2*oneIf(key == taint.Key) + oneIf(value == taint.Value)
		if score <= bestScore || key == corev1.LabelHostname {
			continue
		}

		has := func(node *corev1.Node) bool {
			theirs, isSet := node.Labels[key]

			return isSet && theirs == value
		}
		lacks := func(node *corev1.Node) bool { return !has(node) }

		if !slices.ContainsFunc(others, has) && !slices.ContainsFunc(pool, lacks) {
			best = nodeselector.Labels{key: value}
			bestScore = score
		}
	}

	return best
}
