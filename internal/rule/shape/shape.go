// Package shape gives the Kubernetes placement types their form as trees, with
// users' text quoted and fields in the order that people write them.
package shape

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/tree"
)

// The names of the two halves of a node affinity.
const (
	Required  = "requiredDuringSchedulingIgnoredDuringExecution"
	Preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Toleration returns t as a map.
func Toleration(t corev1.Toleration) *tree.Node {
	n := tree.NewMap().
		Add("key", Optional(t.Key, tree.String)).
		Add("operator", Optional(string(t.Operator), tree.Keyword)).
		Add("value", Optional(t.Value, tree.String)).
		Add("effect", Optional(string(t.Effect), tree.Keyword))
	if t.TolerationSeconds != nil {
		n.Add("tolerationSeconds", tree.Int(*t.TolerationSeconds))
	}
	return n
}

// Tolerations returns ts as a list, or nil if there are none.
func Tolerations(ts []corev1.Toleration) *tree.Node { return list(ts, Toleration) }

// Labels returns l as a map in key order, or nil if it is empty.
func Labels(l map[string]string) *tree.Node {
	if len(l) == 0 {
		return nil
	}
	n := tree.NewMap()
	for _, key := range slices.Sorted(maps.Keys(l)) {
		n.Kids = append(n.Kids, tree.String(key), tree.String(l[key]))
	}
	return n
}

// Affinity returns a as a map, or nil if it is nil.
func Affinity(a *corev1.NodeAffinity) *tree.Node {
	if a == nil {
		return nil
	}
	n := tree.NewMap()
	if required := a.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		n.Add(Required, tree.NewMap().Add("nodeSelectorTerms", tree.ListOf(required.NodeSelectorTerms, Term)))
	}
	return n.Add(Preferred, list(a.PreferredDuringSchedulingIgnoredDuringExecution, func(p corev1.PreferredSchedulingTerm) *tree.Node {
		return tree.NewMap().Add("weight", tree.Int(int64(p.Weight))).Add("preference", Term(p.Preference))
	}))
}

// Term returns t as a map.
func Term(t corev1.NodeSelectorTerm) *tree.Node {
	return tree.NewMap().
		Add("matchExpressions", list(t.MatchExpressions, requirement)).
		Add("matchFields", list(t.MatchFields, requirement))
}

func requirement(r corev1.NodeSelectorRequirement) *tree.Node {
	return tree.NewMap().
		Add("key", tree.String(r.Key)).
		Add("operator", tree.Keyword(string(r.Operator))).
		Add("values", list(r.Values, tree.String))
}

func list[T any](items []T, node func(T) *tree.Node) *tree.Node {
	if len(items) == 0 {
		return nil
	}
	return tree.ListOf(items, node)
}

// Optional returns the node for s, or nil if s is empty.
func Optional(s string, node func(string) *tree.Node) *tree.Node {
	if s == "" {
		return nil
	}
	return node(s)
}
