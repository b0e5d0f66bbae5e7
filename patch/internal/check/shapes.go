package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// looksLike reports whether a loose value is meant to be the field f. Charts also give such names
// to switches, to presets, and to selectors of other types.
func looksLike(f site.Field, n *tree.Node) bool {
	switch f {
	case site.NodeAffinity:
		return hasKeyLike(n, shape.Required, shape.Preferred)
	case site.NodeSelector:
		return isFlatMap(n) || isListOfLabels(n)
	case site.Tolerations:
		return looksLikeEntries(n)
	case site.Taints:
		return looksLikeEntries(n) || isMapOfTaints(n)
	default:
		return false
	}
}

// looksLikeEntries reports whether n is a list, a string, or one entry that has lost its dash.
func looksLikeEntries(n *tree.Node) bool {
	return n.Is(tree.List) || n.Type() == tree.Text || hasKeyLike(n, entry.Key, entry.Operator, entry.Effect)
}

// isMapOfTaints reports whether n has taints as eksctl writes them, as in {gpu: "true:NoSchedule"}.
func isMapOfTaints(n *tree.Node) bool {
	return strings.Contains(n.JSON(), ":No")
}

// hasKeyLike reports whether a map has one of these names as a key, even if it is misspelt.
func hasKeyLike(n *tree.Node, names ...string) bool {
	for key := range n.Pairs() {
		if spell.Nearest(key.Text, names) != "" {
			return true
		}
	}

	return false
}

// isFlatMap reports whether n is a map with no collection in it.
func isFlatMap(n *tree.Node) bool {
	isCollection := func(kid *tree.Node) bool { return kid.Kind != tree.Scalar }

	return n.Is(tree.Map) && !slices.ContainsFunc(n.Kids, isCollection)
}

// isListOfLabels reports whether n is a selector that has a dash too many before each label.
func isListOfLabels(n *tree.Node) bool {
	for _, item := range n.Items() {
		isOneLabel := len(item.Kids) == 2 && item.Kids[1].Kind == tree.Scalar
		if !isOneLabel {
			return false
		}
	}

	return n.Is(tree.List)
}
