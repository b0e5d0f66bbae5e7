package match

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Tally is a reason, and the number of nodes to which it applies.
type Tally struct {
	Reason Reason `json:"reason"`
	Nodes  int    `json:"nodes"`
}

// Tally returns the reasons that [Explain] gives for all the nodes, with the commonest
// first. A node with several reasons is counted under each of them. A reason keeps its
// hint only if the hint is true of every node that is counted.
func (x *Index) Tally(pod *corev1.PodSpec) []Tally {
	x = orEmpty(x)
	prepared := Prepare(pod)

	counter := obstacleCounter{seen: map[obstacle]sighting{}}
	for i := range x.nodes {
		for _, reason := range prepared.Explain(x.nodes[i].asNode()).Reasons {
			counter.add(reason, i)
		}
	}

	slices.SortStableFunc(counter.tallies, func(a, b Tally) int { return cmp.Compare(b.Nodes, a.Nodes) })
	return counter.tallies
}

// obstacle is what makes two reasons of one pod the same. The field implies the
// requirement, and a snapshot's taints have no TimeAdded, so they compare by value.
type obstacle struct {
	cause Cause
	field string
	taint corev1.Taint
}

// sighting says where an obstacle is counted, and which node last had it.
type sighting struct {
	tally    int // an index into the tallies
	lastNode int
}

// obstacleCounter counts reasons, which must be added node by node.
type obstacleCounter struct {
	tallies []Tally // in the order in which they were first seen
	seen    map[obstacle]sighting
}

func (c *obstacleCounter) add(reason Reason, node int) {
	key := obstacle{cause: reason.Cause, field: reason.Field}
	if reason.Taint != nil {
		key.taint = *reason.Taint
	}

	last, seen := c.seen[key]
	if !seen {
		c.seen[key] = sighting{tally: len(c.tallies), lastNode: node}
		c.tallies = append(c.tallies, Tally{Reason: reason, Nodes: 1})
		return
	}

	tally := &c.tallies[last.tally]
	if tally.Reason.Hint != reason.Hint {
		tally.Reason.Hint = ""
	}

	// A node that repeats a taint is still one node.
	if last.lastNode != node {
		tally.Nodes++
		c.seen[key] = sighting{tally: last.tally, lastNode: node}
	}
}
