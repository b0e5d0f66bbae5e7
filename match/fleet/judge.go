package fleet

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/nodeselector"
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

// labelVerdict is what the labels of some nodes mean for a pod.
type labelVerdict struct {
	reasons []match.Reason
	// instead has the labels of these nodes that the pod's selector probably means.
	instead nodeselector.Labels
}

// bunch is the nodes that have the same two verdicts.
type bunch struct {
	rank
	first        int32
	labelVerdict int32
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

func (j *judge) compareBunches(a, b int32) int {
	return cmp.Or(j.bunches[a].compare(&j.bunches[b].rank), cmp.Compare(a, b))
}

// keepNearest adds a bunch to some others. Once there are too many, it keeps them in
// order, so that one comparison turns most bunches away.
func (j *judge) keepNearest(nearest []int32, number int32, most int) []int32 {
	if len(nearest) < most {
		nearest = append(nearest, number)
		if len(nearest) == most {
			slices.SortFunc(nearest, j.compareBunches)
		}

		return nearest
	}

	if j.bunches[number].compare(&j.bunches[nearest[most-1]].rank) >= 0 {
		return nearest
	}
	place, _ := slices.BinarySearchFunc(nearest, number, j.compareBunches)

	return slices.Insert(nearest[:most-1], place, number)
}

// membersOf returns the nodes of each of some bunches. The bunch -1 has none.
func (j *judge) membersOf(numbers []int32) [][]int32 {
	members := make([][]int32, len(numbers))

	placeOf := j.clearedTable(len(j.bunches))
	for place, number := range numbers {
		if number >= 0 {
			placeOf[number] = int32(place) + 1
			members[place] = make([]int32, 0, j.bunches[number].nodes)
		}
	}

	for node, number := range j.bunchOf {
		if place := placeOf[number] - 1; place >= 0 {
			members[place] = append(members[place], int32(node))
		}
	}

	return members
}

func (j *judge) clearedTable(size int) []int32 {
	j.bunchTable = slices.Grow(j.bunchTable[:0], size)[:size]
	clear(j.bunchTable)

	return j.bunchTable
}

// meantBy returns the labels that some entries of a selector are probably slips for.
func (j *judge) meantBy(selector map[string]string) []label {
	var all []label
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		asked := label{key: key, value: selector[key]}
		if _, isKnown := j.meant[asked]; !isKnown {
			j.meant[asked] = nil
			if meant, found := j.labels.meantBy(asked); found && !j.isOnAPool(asked) {
				j.meant[asked] = &meant
			}
		}

		if meant := j.meant[asked]; meant != nil {
			all = append(all, *meant)
		}
	}

	return all
}

func (j *judge) isOnAPool(l label) bool {
	asked := nodeselector.Labels{l.key: l.value}

	return slices.ContainsFunc(j.pools, func(p *pool.Pool) bool {
		labels, _ := p.LabelsFor(asked.Requirements())

		return asked.Matches(labels)
	})
}

// splitByLabels sorts the nodes by which of the pod's requirements they meet.
func (h *hearing) splitByLabels() partition {
	clear(h.labelClassOf)
	p := partition{classOf: h.labelClassOf, classes: 1}

	for key, value := range h.placement.spec.NodeSelector {
		p.splitOff(h.labels.column(key).withValue[value])
	}
	for _, meant := range h.meantLabels {
		p.splitOff(h.labels.column(meant.key).withValue[meant.value])
	}

	for _, t := range h.placement.terms() {
		for _, requirement := range t.MatchExpressions {
			p.splitOff(h.labels.oneSideOf(requirement))
		}
		for _, requirement := range t.MatchFields {
			h.splitByName(&p, requirement.Values)
		}
	}

	return p
}

func (h *hearing) splitByName(p *partition, names []string) {
	for _, name := range names {
		if node, isGiven := h.nodeIndex[name]; isGiven {
			p.splitOff([]int32{int32(node)})
		}
	}

	// A node without a name has no field to fail on.
	if _, anyUnnamed := h.nodeIndex[""]; anyUnnamed {
		var unnamed []int32
		for node, name := range h.names {
			if name == "" {
				unnamed = append(unnamed, int32(node))
			}
		}
		p.splitOff(unnamed)
	}
}

// judgeLabels returns the number of the verdict for each class of labels.
func (h *hearing) judgeLabels() []int32 {
	p := h.splitByLabels()

	// Explaining a node takes a pass over all of the terms. With many of them, first ask
	// the index, which finds the nodes that need no explaining at less cost.
	const fewClasses = 16
	var selected room.NodeSet
	if p.classes > fewClasses {
		selected = h.allowed(h.placement)(true, false)
	}

	const unjudged = -1
	verdictOf := slices.Repeat([]int32{unjudged}, p.classes)
	numbers := numbering[string]{}

	for node, class := range p.classOf {
		if verdictOf[class] != unjudged {
			continue
		}

		var verdict labelVerdict
		if selected == nil || !selected.Has(node) {
			verdict = labelVerdict{
				reasons: h.explainLabels(int32(node)),
				instead: meantOn(h.nodes[node], h.meantLabels),
			}
		}

		number, isNew := numbers.of(signature(verdict.reasons) + verdict.instead.String())
		if isNew {
			h.labelVerdicts = append(h.labelVerdicts, verdict)
		}
		verdictOf[class] = number
	}

	return verdictOf
}

func (h *hearing) explainLabels(node int32) []match.Reason {
	labelled := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.names[node], Labels: h.nodes[node].Labels}}

	return h.selecting.Explain(labelled).Reasons
}

// findBunches fills in the bunches, in the order of their first nodes, and each node's bunch.
func (h *hearing) findBunches(labelVerdictOf []int32) {
	// A table is several times as fast as a map, and small unless both halves have many verdicts.
	width := len(h.labelVerdicts)
	var table []int32
	sparse := map[int]*int32{}
	if size := width * len(h.taints.verdictSizes); size <= 16*len(h.nodes) {
		table = h.clearedTable(size)
	}

	bunches := h.bunches[:0]
	for node, labelClass := range h.labelClassOf {
		byLabels := labelVerdictOf[labelClass]
		byTaints := h.taintVerdicts[h.taints.classOf[node]]

		// A slot has the bunch's number plus one, and so zero for none.
		var slot *int32
		if pair := int(byTaints)*width + int(byLabels); table != nil {
			slot = &table[pair]
		} else {
			slot = slotIn(sparse, pair)
		}

		if *slot == 0 {
			verdict := &h.labelVerdicts[byLabels]
			bunches = append(bunches, bunch{
				rank:         rankOf(len(verdict.reasons), len(verdict.instead), h.taints.verdictSizes[byTaints]),
				first:        int32(node),
				labelVerdict: byLabels,
			})
			*slot = int32(len(bunches))
		}

		h.bunchOf[node] = *slot - 1
		bunches[*slot-1].nodes++
	}
	h.bunches = bunches
}

func slotIn(slots map[int]*int32, pair int) *int32 {
	if slots[pair] == nil {
		slots[pair] = new(int32)
	}

	return slots[pair]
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
