package codec

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// ValidTaints reads taints as tools for nodes take them, and notes what the API
// server would refuse: a list of maps, kOps' list of strings, or eksctl's map.
func (d *Decoder) ValidTaints(n *tree.Node, p *field.Path) []corev1.Taint {
	switch {
	case n.Is(tree.Map):
		var items []*tree.Node
		for key, value := range n.Pairs() {
			text := value.TextAt()
			if !strings.Contains(text, ":") {
				text = ":" + text
			}
			items = append(items, taintOf(key.Name()+"="+text, value))
		}
		n = tree.NewList(items...).Between(n.Start, n.End)
	case n.Is(tree.List):
		items := slices.Clone(n.Kids)
		for i, item := range items {
			if item.Type() == tree.Text && !HasVariable(item) {
				items[i] = taintOf(item.Text, item)
			}
		}
		n = tree.NewList(items...).Between(n.Start, n.End)
	}
	taints := d.Taints(n, p)
	d.Invalid(n, p, toleration.ValidateTaints(taints, p))
	return taints
}

// taintOf returns key=value:Effect as a map, all of which stands where a node does.
func taintOf(text string, at *tree.Node) *tree.Node {
	head, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(head, "=")
	scalar := func(s string) *tree.Node { return tree.String(s).Between(at.Start, at.End) }
	taint := tree.NewMap().Between(at.Start, at.End)
	taint.Kids = []*tree.Node{scalar(entry.Key), scalar(key), scalar(entry.Value), scalar(value), scalar(entry.Effect), scalar(effect)}
	return taint
}
