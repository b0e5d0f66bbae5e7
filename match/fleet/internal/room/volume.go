package room

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/nodeselector"
)

// Volume is a PersistentVolume that only some nodes can reach.
type Volume struct {
	// Key is the same for two volumes that the same nodes can reach.
	Key string

	terms    []corev1.NodeSelectorTerm
	matchers []term.Matcher
	// zones are from the labels with which volumes said where they are, before they had a node affinity.
	zones nodeselector.Requirements
}

// NewVolume takes a PersistentVolume's labels, and its required node affinity, which
// may be nil. It returns nil for a volume that every node can reach.
func NewVolume(own labels.Set, required *corev1.NodeSelector) *Volume {
	v := &Volume{}
	if required != nil {
		v.terms = required.DeepCopy().NodeSelectorTerms
	}
	for _, t := range v.terms {
		v.matchers = append(v.matchers, term.NewMatcher(t))
		v.Key += term.Key(t) + "\n\n"
	}

	for _, key := range zoneLabels() {
		// A regional disk lists its zones in one value. The scheduler ignores a list with a gap.
		if zones := strings.Split(own[key], "__"); !slices.Contains(zones, "") {
			v.zones = append(
				v.zones,
				corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: zones},
			)
		}
	}
	v.Key += v.zones.String()

	if v.Key == "" {
		return nil
	}

	return v
}

func zoneLabels() []string {
	return []string{
		corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
		corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
	}
}

// Terms returns the volume's node affinity, for reading only. It is empty if there is none.
func (v *Volume) Terms() []corev1.NodeSelectorTerm {
	return v.terms
}

func (s *Snapshot) nodesThatReach(v *Volume) NodeSet {
	if known := s.volumes[v.Key]; known != nil {
		return known
	}

	nodes := NewNodeSet(len(s.nodes))
	var labelled corev1.Node
	for i, node := range s.nodes {
		labelled.Labels = node.Labels
		if v.isReachedFrom(&labelled) {
			nodes.Add(i)
		}
	}
	s.volumes[v.Key] = nodes

	return nodes
}

// isReachedFrom goes by the labels alone, as the scheduler does for a volume.
func (v *Volume) isReachedFrom(node *corev1.Node) bool {
	if !v.isInZoneOf(node.Labels) {
		return false
	}

	for i := range v.matchers {
		if v.matchers[i].Matches(node) {
			return true
		}
	}

	return len(v.matchers) == 0
}

// isInZoneOf goes by the volume's labels. A node that has none of their kind is taken
// for one of a cluster without zones, but one that has any must have all of the volume's.
func (v *Volume) isInZoneOf(node labels.Set) bool {
	for _, zone := range v.zones {
		key := zone.Key
		if newer, wasRenamed := wellknown.Renamed(key); wasRenamed && !node.Has(key) {
			key = newer
		}

		if !slices.Contains(zone.Values, node[key]) {
			return !slices.ContainsFunc(zoneLabels(), node.Has)
		}
	}

	return true
}

// reason says where the volume is, such as "its volume is in zone a".
func (v *Volume) reason() string {
	requirements := v.zones
	if len(v.terms) > 0 {
		requirements = v.terms[0].MatchExpressions
	}
	if len(requirements) != 1 || len(v.terms) > 1 || requirements[0].Operator != corev1.NodeSelectorOpIn {
		return "its volume's node affinity rules the node out"
	}

	only := requirements[0]
	switch {
	case strings.HasSuffix(only.Key, "/zone"):
		return "its volume is in zone " + spell.Or(only.Values)
	case only.Key == corev1.LabelHostname:
		return "its volume is on the node " + spell.Or(only.Values)
	}

	return "its volume needs a node with " + requirements.String()
}
