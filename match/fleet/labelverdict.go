package fleet

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/nodeselector"
)

// labelVerdict is what the labels of some nodes mean for a pod.
type labelVerdict struct {
	reasons []match.Reason
	// instead has the labels of these nodes that the pod's selector probably means.
	instead nodeselector.Labels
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
	p := partition{classOf: h.labelClassOf, classes: 1, moved: h.singledOut}

	for key, value := range h.placement.spec.NodeSelector {
		p.splitOff(h.labels.column(key).oneSideOf(value))
	}
	for _, meant := range h.meantLabels {
		p.splitOff(h.labels.column(meant.key).oneSideOf(meant.value))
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

// judgeLabels fills in the verdict for each class of labels.
func (h *hearing) judgeLabels() {
	p := h.splitByLabels()

	// Explaining a node takes a pass over all of the terms. With many of them, first ask
	// the index, which finds the nodes that need no explaining at less cost.
	const fewClasses = 16
	var selected room.NodeSet
	if p.classes > fewClasses {
		selected = h.allowed(h.placement)(true, false)
	}

	const unjudged = -1
	h.verdictOfClass = slices.Repeat([]int32{unjudged}, p.classes)
	numbers := numbering[string]{}

	judgeClassOf := func(node int) {
		class := p.classOf[node]
		if h.verdictOfClass[class] != unjudged {
			return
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
		h.verdictOfClass[class] = number
	}

	for node := range h.singledOut.All() {
		judgeClassOf(node)
	}

	// Any one of the other nodes stands for them all.
	for node := range h.nodes {
		if !h.singledOut.Has(node) {
			judgeClassOf(node)
			break
		}
	}
}

func (h *hearing) explainLabels(node int32) []match.Reason {
	labelled := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.names[node], Labels: h.nodes[node].Labels}}

	return h.selecting.Explain(labelled).Reasons
}
