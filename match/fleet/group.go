package fleet

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Group is the nodes that fail a workload alike, or one pool.
type Group struct {
	Nodes []string
	// OmittedNodes is how many more nodes it has than [Cluster.ExplainNearest] was asked for.
	OmittedNodes int
	// Reasons keep only the hints that hold for all of the nodes.
	Reasons []match.Reason
	// Fix is what to add so that the pods may run on all of them. It is nil if
	// adding is not enough, or would mean tolerating a transient taint.
	Fix *patch.Placement
	// Meant has the labels of these nodes that the node selector probably means, where
	// it asks for a label that no node has: a mistyped one, or one that was renamed.
	Meant nodeselector.Labels
}

// rank is how near a group is to taking the pod.
type rank struct {
	// mismatches counts the reasons about labels, less those that are only slips.
	mismatches int32
	reasons    int32
	nodes      int32
}

func rankOf(labelReasons, slips, taintReasons int) rank {
	return rank{mismatches: int32(labelReasons - slips), reasons: int32(labelReasons + taintReasons)}
}

// compare puts the nodes that the pod asks for before those that it does not, however
// many taints they have: the selector says where the pod is meant to run.
func (r *rank) compare(other *rank) int {
	switch {
	case r.mismatches != other.mismatches:
		return int(r.mismatches - other.mismatches)
	case r.reasons != other.reasons:
		return int(r.reasons - other.reasons)
	}

	return int(other.nodes - r.nodes)
}

type rankedGroup struct {
	Group
	rank
}

// group puts a bunch into words, and names at most so many of its nodes.
func (h *hearing) group(b *bunch, mostNames int) rankedGroup {
	verdict := h.labelVerdicts[b.labelVerdict]

	reasons := slices.DeleteFunc(h.placement.prepared().Explain(h.nodes[b.first]).Reasons, func(r match.Reason) bool {
		return r.Taint == nil
	})
	sortTaints(reasons)

	readings := map[string][]int32{}
	distinctReadings := func(key string) []int32 {
		if readings[key] == nil {
			readings[key] = h.firstOfEachReading(key, b)
		}

		return readings[key]
	}

	for _, r := range verdict.reasons {
		if r.Requirement != nil && r.Cause != match.InvalidAffinity {
			r.Hint = h.commonHint(r.Field, distinctReadings(r.Requirement.Key))
		}
		reasons = append(reasons, r)
	}

	sharedValue := func(key string) (string, bool) {
		value, has := h.nodes[b.first].Labels[key]

		return value, has && len(distinctReadings(key)) == 1
	}
	g := Group{Reasons: reasons, Fix: fixFor(reasons, sharedValue), Meant: verdict.instead}
	g.Nodes = h.namesOf(h.firstMembers(b, mostNames))
	g.OmittedNodes = int(b.nodes) - len(g.Nodes)

	return rankedGroup{Group: g, rank: b.rank}
}

// firstOfEachReading returns enough of a bunch's nodes to tell whether a hint about a key holds for all.
func (h *hearing) firstOfEachReading(key string, b *bunch) []int32 {
	readingOf := h.labels.column(key).readingOf

	first := []int32{b.first}
	seen := map[int32]bool{readingOf[b.first]: true}
	for node := range h.members(b) {
		reading := readingOf[node]
		if reading == readingOf[b.first] || seen[reading] {
			continue
		}

		seen[reading] = true
		first = append(first, node)

		// A hint about a node that has the key names its value, so no other reading shares it.
		if reading >= 0 || readingOf[b.first] >= 0 {
			break
		}
	}

	return first
}

// commonHint returns the hint for the reason at a field, if all of some nodes have the same.
func (h *hearing) commonHint(field string, nodes []int32) string {
	hint := h.hintOn(nodes[0], field)
	for _, node := range nodes[1:] {
		if hint == "" || h.hintOn(node, field) != hint {
			return ""
		}
	}

	return hint
}

func (h *hearing) hintOn(node int32, field string) string {
	if h.hints[node] == nil {
		h.hints[node] = map[string]string{}
		for _, r := range h.explainLabels(node) {
			h.hints[node][r.Field] = r.Hint
		}
	}

	return h.hints[node][field]
}

// groupOf returns the group of one node, or of the node that stands for a pool.
func groupOf(node *corev1.Node, reasons []match.Reason, meant []label) rankedGroup {
	sortTaints(reasons)

	value := func(key string) (string, bool) {
		value, has := node.Labels[key]

		return value, has
	}
	g := Group{Nodes: []string{node.Name}, Reasons: reasons, Fix: fixFor(reasons, value), Meant: meantOn(node, meant)}

	aboutTaints := 0
	for _, r := range reasons {
		aboutTaints += oneIf(r.Taint != nil)
	}
	ranked := rankedGroup{Group: g, rank: rankOf(len(reasons)-aboutTaints, len(g.Meant), aboutTaints)}
	ranked.nodes = 1

	return ranked
}

// meantOn returns those of some labels that a node has, or nil.
func meantOn(node *corev1.Node, meant []label) nodeselector.Labels {
	var has nodeselector.Labels
	for _, l := range meant {
		if value, isSet := node.Labels[l.key]; !isSet || value != l.value {
			continue
		}

		if has == nil {
			has = nodeselector.Labels{}
		}
		has[l.key] = l.value
	}

	return has
}

// sortTaints makes a node's reasons independent of the order of its taints.
func sortTaints(reasons []match.Reason) {
	slices.SortStableFunc(reasons, func(a, b match.Reason) int {
		if a.Cause != match.UntoleratedTaint || b.Cause != match.UntoleratedTaint {
			return 0
		}

		return strings.Compare(toleration.FormatTaint(*a.Taint), toleration.FormatTaint(*b.Taint))
	})
}

// signature is the same for two nodes that fail the same requirements of one pod.
func signature(reasons []match.Reason) string {
	var b strings.Builder
	for _, r := range reasons {
		b.WriteString(r.Field)
		b.WriteByte('\n')
	}

	return b.String()
}

// fixFor takes a function that gives the value which all of the nodes have for a label.
func fixFor(reasons []match.Reason, sharedValue func(key string) (string, bool)) *patch.Placement {
	var fix patch.Placement
	for _, r := range reasons {
		if r.Taint != nil && !match.Transient(*r.Taint) {
			fix.Tolerations = append(fix.Tolerations, toleration.ForTaint(*r.Taint).Core())
			continue
		}
		if r.Cause != match.SelectorMismatch {
			return nil
		}

		value, isShared := sharedValue(r.Requirement.Key)
		if !isShared {
			return nil
		}

		if fix.NodeSelector == nil {
			fix.NodeSelector = nodeselector.Labels{}
		}
		fix.NodeSelector[r.Requirement.Key] = value
	}

	return &fix
}
