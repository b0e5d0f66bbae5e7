package fleet

import (
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// NodeChange is what "kubectl taint", "label", "cordon" and "drain" would do to some
// nodes. [toleration.ParseTaintEdits] and [nodeselector.ParseEdits] read their arguments.
type NodeChange struct {
	// Selector picks the nodes that have these labels, and the pools whose nodes all do.
	Selector nodeselector.Labels
	// Nodes picks by name instead. If both are given, a node must meet both.
	Nodes []string

	AddTaints    toleration.Taints // each overwrites one with its key and effect
	RemoveTaints toleration.Taints // by key and effect; an empty effect is any
	SetLabels    nodeselector.Labels
	RemoveLabels []string
	Cordon       bool

	// Drain cordons the nodes, and evicts all their Pods but those of DaemonSets and
	// static pods, whatever they tolerate.
	Drain bool
}

func (ch NodeChange) validate() error {
	if len(ch.Selector)+len(ch.Nodes) == 0 {
		return errors.New("the change picks no node: it needs at least one label or name")
	}

	return validateNode(ch.SetLabels, ch.AddTaints)
}

// picker returns the test for the nodes and pools that are changed.
func (ch NodeChange) picker() func(name string, labels map[string]string) bool {
	named := sets.New(ch.Nodes...)

	return func(name string, labels map[string]string) bool {
		return ch.Selector.Matches(labels) && (len(named) == 0 || named.Has(name))
	}
}

// apply returns a changed copy of a node.
func (ch NodeChange) apply(node *corev1.Node) *corev1.Node {
	next := &corev1.Node{}
	next.Name = node.Name

	next.Labels = map[string]string{}
	maps.Copy(next.Labels, node.Labels)
	for _, key := range ch.RemoveLabels {
		delete(next.Labels, key)
	}
	maps.Copy(next.Labels, ch.SetLabels)

	next.Spec.Taints = toleration.Taints(node.Spec.Taints).Without(ch.RemoveTaints).Merge(ch.AddTaints)
	next.Spec.Unschedulable = node.Spec.Unschedulable || ch.Cordon || ch.Drain

	return next
}

// alters reports whether the change does anything to a node. A drain does so even to one that is cordoned.
func (ch NodeChange) alters(node *corev1.Node) bool {
	next := ch.apply(node)

	return ch.Drain || next.Spec.Unschedulable != node.Spec.Unschedulable || !haveSameLabelsAndTaints(node, next)
}

func haveSameLabelsAndTaints(a, b *corev1.Node) bool {
	return maps.Equal(a.Labels, b.Labels) && toleration.Taints(a.Spec.Taints).Equal(b.Spec.Taints)
}

// standInFor returns a node by which to tell whether the change alters a pool.
func (ch NodeChange) standInFor(p *pool.Pool) *corev1.Node {
	node, _ := nodeOf(p, p.Choices) // so that it has the labels which the pool chooses

	// Setting a label that the pool chooses fixes it, whichever value was chosen here.
	for key := range ch.SetLabels {
		if p.Offer(key) != "" {
			delete(node.Labels, key)
		}
	}

	return node
}

func (ch NodeChange) applyToPool(p *pool.Pool) *pool.Pool {
	node, _ := nodeOf(p, nil)
	node = ch.apply(node)

	next := *p
	next.Labels = node.Labels
	next.Taints = node.Spec.Taints
	next.Cordoned = node.Spec.Unschedulable
	next.Choices = slices.DeleteFunc(slices.Clone(p.Choices), func(choice corev1.NodeSelectorRequirement) bool {
		return slices.Contains(ch.RemoveLabels, choice.Key)
	})

	return &next
}

func (ch NodeChange) changesLabels() bool {
	return len(ch.SetLabels)+len(ch.RemoveLabels) > 0
}

// edit is one part of a change, with the words for it.
type edit struct {
	NodeChange
	text string
}

func (ch NodeChange) edits() []edit {
	var all []edit
	add := func(text string, part NodeChange) {
		all = append(all, edit{NodeChange: part, text: text})
	}

	for _, t := range ch.AddTaints {
		add("the taint "+toleration.FormatTaint(t), NodeChange{AddTaints: toleration.Taints{t}})
	}
	for _, t := range ch.RemoveTaints {
		text := strings.TrimSuffix(toleration.FormatTaint(t), ":")
		add("removing the taint "+text, NodeChange{RemoveTaints: toleration.Taints{t}})
	}
	for _, key := range slices.Sorted(maps.Keys(ch.SetLabels)) {
		label := nodeselector.Labels{key: ch.SetLabels[key]}
		add("the label "+label.String(), NodeChange{SetLabels: label})
	}
	for _, key := range ch.RemoveLabels {
		add("removing the label "+key, NodeChange{RemoveLabels: []string{key}})
	}
	if ch.Cordon {
		add("the cordon", NodeChange{Cordon: true})
	}

	return all
}
