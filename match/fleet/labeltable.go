package fleet

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
)

// labelTable finds nodes by their labels.
type labelTable struct {
	nodes []*corev1.Node
	// keySetOf numbers the nodes by which keys they have, on which hints about typos depend.
	keySetOf []int32
	// keys has each key that any node has, in order.
	keys    []string
	columns map[string]*labelColumn
}

// labelColumn is what all of the nodes have for one key.
type labelColumn struct {
	withValue  map[string][]int32
	withKey    []int32
	withoutKey []int32
	// exceptions are the nodes without the value that most nodes have, if there is such a value.
	exceptions []int32
	// readingOf is the same for two nodes just if a hint about the key is: they have one
	// value for it, or they lack it and have the same other keys.
	readingOf []int32
}

func newLabelTable(nodes []*corev1.Node) *labelTable {
	t := &labelTable{nodes: nodes, columns: map[string]*labelColumn{}}

	keySets := numbering[string]{}
	for _, node := range nodes {
		keys := slices.Sorted(maps.Keys(node.Labels))
		number, isNew := keySets.of(strings.Join(keys, "\x00"))
		t.keySetOf = append(t.keySetOf, number)
		if isNew {
			t.keys = append(t.keys, keys...)
		}
	}

	slices.Sort(t.keys)
	t.keys = slices.Compact(t.keys)

	return t
}

// mostColumns bounds the memory for pods that each ask for a key of their own.
const mostColumns = 256

func (t *labelTable) column(key string) *labelColumn {
	if known := t.columns[key]; known != nil {
		return known
	}
	if len(t.columns) == mostColumns {
		clear(t.columns)
	}

	c := &labelColumn{withValue: map[string][]int32{}, readingOf: make([]int32, len(t.nodes))}
	for i, node := range t.nodes {
		value, has := node.Labels[key]
		if !has {
			c.withoutKey = append(c.withoutKey, int32(i))
			c.readingOf[i] = -1 - t.keySetOf[i]
			continue
		}

		c.withKey = append(c.withKey, int32(i))
		c.withValue[value] = append(c.withValue[value], int32(i))
		c.readingOf[i] = c.withValue[value][0]
	}
	c.findExceptions()
	t.columns[key] = c

	return c
}

func (c *labelColumn) isMost(nodes []int32) bool {
	return len(nodes) > len(c.readingOf)/2
}

func (c *labelColumn) findExceptions() {
	for _, alike := range c.withValue {
		if !c.isMost(alike) {
			continue
		}

		for node, reading := range c.readingOf {
			if reading != alike[0] {
				c.exceptions = append(c.exceptions, int32(node))
			}
		}
	}
}

// oneSideOf returns the nodes that have a value, or those that do not if they are fewer.
func (c *labelColumn) oneSideOf(value string) []int32 {
	if c.isMost(c.withValue[value]) {
		return c.exceptions
	}

	return c.withValue[value]
}

// oneSideOf returns the nodes that meet a requirement, or else those that do not. Either
// splits the nodes alike, so it takes the side that is likely to have fewer.
func (t *labelTable) oneSideOf(r corev1.NodeSelectorRequirement) []int32 {
	column := t.column(r.Key)

	var nodes []int32
	switch r.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(r.Values) == 1 {
			return column.oneSideOf(r.Values[0])
		}
		for _, value := range distinct(r.Values) {
			nodes = append(nodes, column.withValue[value]...)
		}

	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		nodes = column.withKey
		if column.isMost(nodes) {
			nodes = column.withoutKey
		}

	default:
		matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchExpressions: nodeselector.Requirements{r}})
		for _, alike := range column.withValue {
			if matcher.Matches(t.nodes[alike[0]]) {
				nodes = append(nodes, alike...)
			}
		}
	}

	return nodes
}

// label is one key with its value.
type label struct{ key, value string }

// meantBy returns the label that a selector's entry is probably a slip for, if no node has
// the entry itself. Its key may have been renamed or mistyped, or else its value.
func (t *labelTable) meantBy(asked label) (meant label, found bool) {
	column := t.column(asked.key)
	if len(column.withValue[asked.value]) > 0 {
		return label{}, false
	}

	selecting := match.Prepare(&corev1.PodSpec{NodeSelector: map[string]string{asked.key: asked.value}})
	for _, key := range t.keys {
		if key == asked.key {
			continue
		}

		// Package match gives a hint just if it takes one key for a slip for the other.
		probe := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{key: asked.value}}}
		if selecting.Explain(probe).Reasons[0].Hint != "" && len(t.column(key).withValue[asked.value]) > 0 {
			return label{key: key, value: asked.value}, true
		}
	}

	value := spell.Nearest(asked.value, slices.Sorted(maps.Keys(column.withValue)))

	return label{key: asked.key, value: value}, value != ""
}
