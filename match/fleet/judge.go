package fleet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
)

// A verdict on a node has two halves that do not depend on each other: one from its
// taints, and one from its labels. Each half is worked out once for all the nodes that
// the pod cannot tell apart in that half. Nodes that are alike in both form a bunch, and
// only the bunches that are shown are put into words.

// judge sorts the nodes for one pod after another.
type judge struct {
	*state
	names  []string
	labels *labelTable
	taints *taintTable
	meant  map[label]*label // nil where nothing else was meant

	// These are reused from one pod to the next.
	taintVerdicts []int32
	labelClassOf  []int32
	bunchOf       []int32
	bunchTable    []int32
	bunches       []bunch
}

func newJudge(s *state) *judge {
	j := &judge{
		state:        s,
		labels:       newLabelTable(s.nodes),
		taints:       newTaintTable(s.nodes),
		meant:        map[label]*label{},
		labelClassOf: make([]int32, len(s.nodes)),
		bunchOf:      make([]int32, len(s.nodes)),
	}
	for _, node := range s.nodes {
		j.names = append(j.names, node.Name)
	}

	return j
}

// hearing is one pod against all of the nodes.
type hearing struct {
	*judge
	placement *placement
	// selecting is the pod without its tolerations, for nodes without their taints.
	selecting     *match.Pod
	meantLabels   []label
	labelVerdicts []labelVerdict
	hints         map[int32]map[string]string // by node, and then by field
}

// sortNodes returns the eligible nodes, and the groups of the others, nearest first. It
// makes at most so many groups, with as many names, and says how many groups it has left out.
func (j *judge) sortNodes(pl *placement, mostGroups int) (eligible []int32, groups []rankedGroup, omitted int) {
	h := &hearing{judge: j, placement: pl, hints: map[int32]map[string]string{}}
	h.selecting = match.Prepare(&corev1.PodSpec{NodeSelector: pl.spec.NodeSelector, Affinity: pl.spec.Affinity})
	h.meantLabels = j.meantBy(pl.spec.NodeSelector)

	j.taintVerdicts = j.taints.verdictsFor(pl.spec.Tolerations, j.taintVerdicts)
	h.findBunches(h.judgeLabels())

	nearest := make([]int32, 0, min(mostGroups, len(j.bunches)))
	open := int32(-1)
	for i := range j.bunches {
		if j.bunches[i].reasons == 0 {
			open = int32(i)
		} else {
			nearest = j.keepNearest(nearest, int32(i), mostGroups)
			omitted++
		}
	}
	slices.SortFunc(nearest, j.compareBunches)

	members := j.membersOf(append(nearest, open))
	for i, number := range nearest {
		groups = append(groups, h.group(j.bunches[number], members[i], mostGroups))
	}

	return members[len(nearest)], groups, omitted - len(groups)
}

func (j *judge) namesOf(nodes []int32) []string {
	if len(nodes) == 0 {
		return nil
	}

	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = j.names[node]
	}

	return names
}
