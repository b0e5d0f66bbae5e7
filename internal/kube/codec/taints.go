package codec

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Taints reads a list of taints, as a Node has them.
func (d *Decoder) Taints(n *tree.Node, path *field.Path) []corev1.Taint {
	return decode.Each(d.Items(n, path), path, d.taint)
}

func (d *Decoder) taint(n *tree.Node, path *field.Path) corev1.Taint {
	var taint corev1.Taint
	d.Fields(n, path, entry.Taint.Fields(), func(name string, value *tree.Node, path *field.Path) {
		switch name {
		case entry.Key:
			taint.Key = d.Text(value, path)
		case entry.Value:
			taint.Value = d.Text(value, path)
		case entry.Effect:
			taint.Effect = toleration.Effect(d.Text(value, path))
		case entry.TimeAdded:
			taint.TimeAdded = d.time(value, path)
		}
	})
	return taint
}

func (d *Decoder) time(n *tree.Node, path *field.Path) *metav1.Time {
	text := d.Text(n, path)
	if n.Type() != tree.Text || HasVariable(n) {
		return nil // Text has said what there is to say
	}

	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		d.Note(n, path, finding.WrongType, "must be a time such as 2006-01-02T15:04:05Z").Cause = err
		return nil
	}
	return &metav1.Time{Time: parsed}
}

// ValidTaints reads taints in any of the forms that tools for node pools take, and notes what the API server would
// refuse of them. The forms are a Node's list of maps, kOps' list of strings, and eksctl's map:
//
//	[{key: gpu, value: a100, effect: NoSchedule}]
//	[gpu=a100:NoSchedule]
//	{gpu: a100:NoSchedule}
func (d *Decoder) ValidTaints(n *tree.Node, path *field.Path) []corev1.Taint {
	switch {
	case n.Is(tree.Map):
		n = taintsOfMap(n)
	case n.Is(tree.List):
		n = taintsOfList(n)
	}

	taints := d.Taints(n, path)
	d.Invalid(n, path, toleration.ValidateTaints(taints, path))
	return taints
}

// taintsOfMap turns eksctl's map into a list of maps. Each value is "value:Effect", or the effect alone.
func taintsOfMap(n *tree.Node) *tree.Node {
	var items []*tree.Node
	for key, value := range n.Pairs() {
		text := value.TextAt()
		if !strings.Contains(text, ":") {
			text = ":" + text
		}
		items = append(items, taintNode(key.Name()+"="+text, value))
	}
	return tree.NewList(items...).Between(n.Start, n.End)
}

// taintsOfList turns the strings of a list into maps. One with a variable stays, since its parts are not known yet.
func taintsOfList(n *tree.Node) *tree.Node {
	items := slices.Clone(n.Items())
	for i, item := range items {
		if item.Type() == tree.Text && !HasVariable(item) {
			items[i] = taintNode(item.Text, item)
		}
	}
	return tree.NewList(items...).Between(n.Start, n.End)
}

// taintNode returns "key=value:Effect" as a map. All its nodes have the position of at, so that faults point there.
func taintNode(text string, at *tree.Node) *tree.Node {
	label, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(label, "=")

	taint := tree.NewMap().Between(at.Start, at.End)
	for _, scalar := range []string{entry.Key, key, entry.Value, value, entry.Effect, effect} {
		taint.Kids = append(taint.Kids, tree.String(scalar).Between(at.Start, at.End))
	}
	return taint
}
