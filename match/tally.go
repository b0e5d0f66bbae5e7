package match

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Tally is an obstacle, and the number of nodes that have it.
type Tally struct {
	Reason Reason `json:"reason"`
	Nodes  int    `json:"nodes"`
}

// Tally returns the obstacles that [Explain] finds on all the nodes, commonest
// first. A node counts under each of its obstacles. A hint is kept only if it
// holds for all the nodes that are counted.
func (x *Index) Tally(pod *corev1.PodSpec) []Tally {
	type obstacle struct {
		cause Cause
		field string
		taint corev1.Taint
	}
	type place struct{ index, lastNode int }
	x = orEmpty(x)
	var tallies []Tally
	places := map[obstacle]place{}
	prepared := Prepare(pod)
	for n := range x.nodes {
		for _, reason := range prepared.Explain(x.nodes[n].node()).Reasons {
			o := obstacle{cause: reason.Cause, field: reason.Field}
			if reason.Taint != nil {
				o.taint = *reason.Taint
			}
			p, seen := places[o]
			if !seen {
				p = place{len(tallies), -1}
				tallies = append(tallies, Tally{Reason: reason})
			}
			t := &tallies[p.index]
			if p.lastNode != n {
				t.Nodes++
			}
			if t.Reason.Hint != reason.Hint {
				t.Reason.Hint = ""
			}
			places[o] = place{p.index, n}
		}
	}
	slices.SortStableFunc(tallies, func(a, b Tally) int { return cmp.Compare(b.Nodes, a.Nodes) })
	return tallies
}
