// Package shape turns the Kubernetes placement types into trees, from which every
// output is printed. Fields come in the order in which people write them, and
// empty ones are left out.
//
// Users' text is always quoted, since YAML would read a value such as yes or 010
// as a boolean or a number. Operators and effects are not:
//
//	key: "spot"
//	operator: Equal
//	value: "yes"
package shape

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/tree"
)

// The names of the two fields of a node affinity.
const (
	Required  = "requiredDuringSchedulingIgnoredDuringExecution"
	Preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Toleration returns t as a map.
func Toleration(t corev1.Toleration) *tree.Node {
	fields := tree.NewMap().
		Add("key", Optional(t.Key, tree.String)).
		Add("operator", Optional(string(t.Operator), tree.Keyword)).
		Add("value", Optional(t.Value, tree.String)).
		Add("effect", Optional(string(t.Effect), tree.Keyword))

	// Zero seconds means "evict at once", so it is written too.
	if t.TolerationSeconds != nil {
		fields.Add("tolerationSeconds", tree.Int(*t.TolerationSeconds))
	}
	return fields
}

// Tolerations returns the tolerations as a list, or nil if there are none.
func Tolerations(tolerations []corev1.Toleration) *tree.Node {
	return optionalList(tolerations, Toleration)
}

// Labels returns the labels as a map in key order, or nil if there are none.
func Labels(labels map[string]string) *tree.Node {
	if len(labels) == 0 {
		return nil
	}

	// The keys are users' text too, so they are not added as the names of fields are.
	pairs := tree.NewMap()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs.Kids = append(pairs.Kids, tree.String(key), tree.String(labels[key]))
	}
	return pairs
}

// Affinity returns a node affinity as a map, or nil if it is nil.
func Affinity(affinity *corev1.NodeAffinity) *tree.Node {
	if affinity == nil {
		return nil
	}

	return tree.NewMap().
		Add(Required, selector(affinity.RequiredDuringSchedulingIgnoredDuringExecution)).
		Add(Preferred, optionalList(affinity.PreferredDuringSchedulingIgnoredDuringExecution, preference))
}

// selector writes the list of terms even if it is empty. Such a selector selects
// no node, whereas a missing one selects them all.
func selector(required *corev1.NodeSelector) *tree.Node {
	if required == nil {
		return nil
	}
	return tree.NewMap().Add("nodeSelectorTerms", tree.ListOf(required.NodeSelectorTerms, Term))
}

func preference(preferred corev1.PreferredSchedulingTerm) *tree.Node {
	return tree.NewMap().
		Add("weight", tree.Int(int64(preferred.Weight))).
		Add("preference", Term(preferred.Preference))
}

// Term returns t as a map.
func Term(t corev1.NodeSelectorTerm) *tree.Node {
	return tree.NewMap().
		Add("matchExpressions", optionalList(t.MatchExpressions, requirement)).
		Add("matchFields", optionalList(t.MatchFields, requirement))
}

func requirement(req corev1.NodeSelectorRequirement) *tree.Node {
	return tree.NewMap().
		Add("key", tree.String(req.Key)).
		Add("operator", tree.Keyword(string(req.Operator))).
		Add("values", optionalList(req.Values, tree.String))
}

// optionalList returns a list with a node for each item, or nil if there are none.
func optionalList[T any](items []T, toNode func(T) *tree.Node) *tree.Node {
	if len(items) == 0 {
		return nil
	}
	return tree.ListOf(items, toNode)
}

// Optional returns the node for s, or nil if s is empty. A map leaves out a field
// whose node is nil.
func Optional(s string, toNode func(string) *tree.Node) *tree.Node {
	if s == "" {
		return nil
	}
	return toNode(s)
}
