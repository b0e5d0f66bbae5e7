package fleet

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// Eviction is a taint that removes a workload's pods from some nodes.
type Eviction struct {
	Nodes        []string     `json:"nodes"`
	Taint        corev1.Taint `json:"taint"`
	AfterSeconds int64        `json:"afterSeconds"`
}

// eligibles are the nodes that a pod may run on. Those of one class have the same taints.
type eligibles struct {
	nodes   []*corev1.Node
	classOf []int32
}

func (e *eligibles) add(node *corev1.Node, class int32) {
	e.nodes = append(e.nodes, node)
	e.classOf = append(e.classOf, class)
}

// perTaints returns an answer for each node, and asks once for each class.
func perTaints[T bool | int](e eligibles, ask func([]corev1.Taint) T) []T {
	answers := make([]T, len(e.nodes))
	known := map[int32]T{}

	for i, class := range e.classOf {
		answer, isKnown := known[class]
		if !isKnown {
			answer = ask(e.nodes[i].Spec.Taints)
			known[class] = answer
		}
		answers[i] = answer
	}

	return answers
}

// evictions returns the taints that remove a pod from the nodes, soonest first.
func (e eligibles) evictions(tolerations toleration.List) []Eviction {
	const stays = -1

	var found []Eviction
	places := map[match.Eviction]int{}

	placeOf := perTaints(e, func(taints []corev1.Taint) int {
		eviction, isEvicted := match.Evicts(tolerations, taints)
		if !isEvicted {
			return stays
		}

		eviction.Taint.TimeAdded = nil
		if _, seen := places[eviction]; !seen {
			places[eviction] = len(found)
			found = append(found, Eviction{Taint: eviction.Taint, AfterSeconds: int64(eviction.After.Seconds())})
		}

		return places[eviction]
	})

	for i, place := range placeOf {
		if place != stays {
			found[place].Nodes = append(found[place].Nodes, e.nodes[i].Name)
		}
	}
	slices.SortStableFunc(found, func(a, b Eviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })

	return found
}
