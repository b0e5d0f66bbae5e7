package fleet

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// eligibles are the nodes that a pod may run on. Those of one class have the same taints.
type eligibles struct {
	nodes   []*corev1.Node
	class   []int
	classes int
}

func (e *eligibles) add(node *corev1.Node, class int) {
	e.nodes = append(e.nodes, node)
	e.class = append(e.class, class)
	e.classes = max(e.classes, class+1)
}

// perTaints returns an answer for each node, and asks once for each class.
func perTaints[T bool | int](e eligibles, ask func([]corev1.Taint) T) []T {
	answers := make([]T, len(e.nodes))
	first := make([]*T, e.classes)
	for i, class := range e.class {
		if first[class] == nil {
			answers[i] = ask(e.nodes[i].Spec.Taints)
			first[class] = &answers[i]
		}
		answers[i] = *first[class]
	}
	return answers
}

func (e eligibles) evictions(l toleration.List) (found []Eviction) {
	const stays = -1
	index := map[match.Eviction]int{}
	places := perTaints(e, func(taints []corev1.Taint) int {
		eviction, evicted := match.Evicts(l, taints)
		if !evicted {
			return stays
		}
		eviction.Taint.TimeAdded = nil
		if _, seen := index[eviction]; !seen {
			index[eviction] = len(found)
			found = append(found, Eviction{Taint: eviction.Taint, AfterSeconds: int64(eviction.After.Seconds())})
		}
		return index[eviction]
	})
	for i, place := range places {
		if place != stays {
			found[place].Nodes = append(found[place].Nodes, e.nodes[i].Name)
		}
	}
	slices.SortStableFunc(found, func(a, b Eviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return found
}
