package fleet

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// A verdict has two halves that do not depend on each other: one from a node's
// taints, and one from its labels. Each half is worked out once for all of the
// nodes that the pod cannot tell apart in that half.

// partition sorts nodes into classes.
type partition struct {
	class []int // of each node
	first []int // the first node of each class
}

func partitionBy[K comparable](nodes int, key func(node int) K) partition {
	p := partition{class: make([]int, nodes)}
	classes := map[K]int{}
	for node := range nodes {
		k := key(node)
		class, seen := classes[k]
		if !seen {
			class = len(p.first)
			classes[k] = class
			p.first = append(p.first, node)
		}
		p.class[node] = class
	}
	return p
}

// split divides each class by a number below kinds, in place.
func (p *partition) split(kinds int, kindOf func(node int) int) {
	size := len(p.first) * kinds
	if size > 16*len(p.class) {
		old := p.class
		*p = partitionBy(len(old), func(node int) int { return old[node]*kinds + kindOf(node) })
		return
	}
	// A table is several times as fast as a map, and most often small.
	classes := make([]int, size)
	p.first = p.first[:0]
	for node, old := range p.class {
		class := &classes[old*kinds+kindOf(node)]
		if *class == 0 {
			p.first = append(p.first, node)
			*class = len(p.first)
		}
		p.class[node] = *class - 1
	}
}

// nodeSet is nodes, with the partitions of them that serve every pod.
type nodeSet struct {
	nodes    []*corev1.Node
	byTaints partition
	byKeys   partition            // by which labels they have, on which hints about typos depend
	byLabel  map[string]partition // by their value for a label; made when it is first asked for
}

func newNodeSet(nodes []*corev1.Node) *nodeSet {
	s := &nodeSet{nodes: nodes, byLabel: map[string]partition{}}
	s.byTaints = partitionBy(len(nodes), func(i int) string {
		return fmt.Sprint(nodes[i].Spec.Unschedulable, toleration.Taints(nodes[i].Spec.Taints))
	})
	s.byKeys = partitionBy(len(nodes), func(i int) string { return fmt.Sprintf("%q", slices.Sorted(maps.Keys(nodes[i].Labels))) })
	return s
}

// mostLabelsKept bounds the memory for pods that each ask for a label of their own.
const mostLabelsKept = 256

// label returns the nodes by what a hint about a label would say of them.
func (s *nodeSet) label(key string) partition {
	if p, ok := s.byLabel[key]; ok {
		return p
	}
	type reading struct {
		value string
		keys  int // from 1, for a node that lacks the label
	}
	if len(s.byLabel) == mostLabelsKept {
		clear(s.byLabel)
	}
	s.byLabel[key] = partitionBy(len(s.nodes), func(i int) reading {
		if value, ok := s.nodes[i].Labels[key]; ok {
			return reading{value: value}
		}
		return reading{keys: s.byKeys.class[i] + 1}
	})
	return s.byLabel[key]
}

// byRequirements returns the nodes by which of a pod's requirements they meet.
func (s *nodeSet) byRequirements(spec *corev1.PodSpec) partition {
	p := partition{class: make([]int, len(s.nodes)), first: make([]int, min(len(s.nodes), 1))}
	expressions := nodeselector.Labels(spec.NodeSelector).Requirements()
	for _, t := range termsOf(spec) {
		expressions = append(expressions, t.MatchExpressions...)
		for i := range t.MatchFields {
			matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchFields: t.MatchFields[i : i+1]})
			p.split(2, func(node int) int { return bit(matcher.Matches(s.nodes[node])) })
		}
	}
	for i, req := range expressions {
		matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchExpressions: expressions[i : i+1]})
		values := s.label(req.Key)
		meets := make([]int, len(values.first))
		for class, node := range values.first {
			value, has := s.nodes[node].Labels[req.Key]
			// A nodeSelector is compared as it is, valid or not.
			meets[class] = bit(matcher.Matches(s.nodes[node]) || i < len(spec.NodeSelector) && has && value == req.Values[0])
		}
		p.split(2, func(node int) int { return meets[values.class[node]] })
	}
	return p
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
