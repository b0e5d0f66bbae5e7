package fleet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// A verdict on a node has two halves that do not depend on each other: one from its
// taints, and one from its labels. Each half is worked out once for all the nodes that
// the pod cannot tell apart in that half. Nodes that are alike in both form a bunch, and
// only the bunches that are shown are put into words.
//
// A pod singles out some nodes: those with a taint that it tolerates, and those that its
// selector or affinity sets apart from the rest. Only these are looked at one by one. All
// others have one verdict on their labels, and stay in the crowds of the taint table. So a
// pod that names one node costs about the same, however many nodes there are.

// judge sorts the nodes for one pod after another.
type judge struct {
	*state
	names  []string
	labels *labelTable
	taints *taintTable
	meant  map[label]*label // nil where nothing else was meant

	// These are reused from one pod to the next.
	singledOut   room.NodeSet
	labelClassOf []int32 // zero for a node that is not singled out
	bunchOf      []int32 // only for a node that is singled out
	bunches      []bunch
	bunchNumbers numbering[verdictPair]
}

func newJudge(s *state) *judge {
	j := &judge{
		state:        s,
		labels:       newLabelTable(s.nodes),
		taints:       newTaintTable(s.nodes),
		meant:        map[label]*label{},
		singledOut:   room.NewNodeSet(len(s.nodes)),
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
	// verdictOfClass has the number of the verdict for each class of labels that has a node.
	verdictOfClass []int32
	hints          map[int32]map[string]string // by node, and then by field
}

// sortNodes returns the eligible nodes, and the groups of the others, nearest first. It
// makes at most so many groups, with as many names, and says how many groups it has left out.
func (j *judge) sortNodes(pl *placement, mostGroups int) (eligible []int32, groups []rankedGroup, omitted int) {
	h := &hearing{judge: j, placement: pl, hints: map[int32]map[string]string{}}
	h.selecting = match.Prepare(&corev1.PodSpec{NodeSelector: pl.spec.NodeSelector, Affinity: pl.spec.Affinity})
	h.meantLabels = j.meantBy(pl.spec.NodeSelector)

	defer j.forgetPod()

	j.taints.tolerate(pl.spec.Tolerations, j.singledOut)
	h.judgeLabels()

	// One more than is shown, since one of the bunches may be the eligible nodes.
	omitted = h.findBunches(min(mostGroups, len(j.nodes)) + 1)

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

	j.listSingledOut(append(nearest, open))
	for _, number := range nearest {
		groups = append(groups, h.group(&j.bunches[number], mostGroups))
	}
	if open >= 0 {
		eligible = j.firstMembers(&j.bunches[open], len(j.nodes))
	}

	return eligible, groups, omitted - len(groups)
}

// forgetPod undoes what one pod has changed, which costs less than starting afresh.
func (j *judge) forgetPod() {
	for node := range j.singledOut.All() {
		j.labelClassOf[node] = 0
	}
	clear(j.singledOut)
	j.taints.reset()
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
