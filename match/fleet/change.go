package fleet

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// NodeChange is what "kubectl taint", "label" and "cordon" would do to some nodes.
// [toleration.ParseTaintEdits] and [nodeselector.ParseEdits] read their arguments.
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
}

func (ch NodeChange) validate() error {
	if len(ch.Selector)+len(ch.Nodes) == 0 {
		return errors.New("the change picks no node: it needs at least one label or name")
	}
	errs := toleration.ValidateTaints(ch.AddTaints, field.NewPath("taints"))
	if errs = append(errs, ch.SetLabels.Validate(field.NewPath("labels"))...); len(errs) > 0 {
		return errs[0]
	}
	return nil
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
	next.Spec.Unschedulable = node.Spec.Unschedulable || ch.Cordon
	return next
}

func (ch NodeChange) alters(node *corev1.Node) bool {
	next := ch.apply(node)
	return next.Spec.Unschedulable != node.Spec.Unschedulable || !maps.Equal(next.Labels, node.Labels) ||
		!toleration.Taints(next.Spec.Taints).Equal(node.Spec.Taints)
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

// edit is one part of a change, as kubectl spells it.
type edit struct {
	NodeChange
	text string
}

func (ch NodeChange) edits() (all []edit) {
	for _, t := range ch.AddTaints {
		all = append(all, edit{NodeChange{AddTaints: toleration.Taints{t}}, "the taint " + toleration.FormatTaint(t)})
	}
	for _, t := range ch.RemoveTaints {
		all = append(all, edit{NodeChange{RemoveTaints: toleration.Taints{t}}, "removing the taint " + strings.TrimSuffix(toleration.FormatTaint(t), ":")})
	}
	for _, key := range slices.Sorted(maps.Keys(ch.SetLabels)) {
		label := nodeselector.Labels{key: ch.SetLabels[key]}
		all = append(all, edit{NodeChange{SetLabels: label}, "the label " + label.String()})
	}
	for _, key := range ch.RemoveLabels {
		all = append(all, edit{NodeChange{RemoveLabels: []string{key}}, "removing the label " + key})
	}
	if ch.Cordon {
		all = append(all, edit{NodeChange{Cordon: true}, "the cordon"})
	}
	return all
}

// state is the nodes and the pools, before or after a change.
type state struct {
	nodes  []*corev1.Node
	pools  []*pool.Pool
	byName map[string]*corev1.Node
	index  *match.Index
}

// changed returns the cluster's state after a change, and the nodes and pools that it picks, as they were.
func (c *Cluster) changed(ch NodeChange) (after state, picked []*corev1.Node) {
	after = state{nodes: slices.Clone(c.held.nodes), pools: slices.Clone(c.held.pools), byName: maps.Clone(c.held.byName)}
	picks := ch.picker()
	for i, node := range c.held.nodes {
		if picks(node.Name, node.Labels) {
			picked = append(picked, node)
			after.nodes[i] = ch.apply(node)
			after.byName[node.Name] = after.nodes[i]
		}
	}
	for i, p := range c.held.pools {
		if picks(poolPrefix+p.Name, p.Labels) {
			node, _ := nodeOf(p, p.Choices) // so that it has the labels which the pool chooses
			// Setting a label that the pool chooses fixes it, whichever value was chosen here.
			maps.DeleteFunc(node.Labels, func(key, _ string) bool { return p.Offer(key) != "" && ch.SetLabels[key] != "" })
			picked = append(picked, node)
			after.pools[i] = ch.applyToPool(p)
		}
	}
	after.index = match.NewIndex(after.nodes)
	return after, picked
}

// count returns how many nodes and pools a pod may be put on, or whether it may run on the one that it names.
func (s state) count(spec *corev1.PodSpec, nodeName string) (nodes, pools int) {
	if nodeName != "" {
		node := s.byName[nodeName]
		return bit(node != nil && len(boundReasons(spec, node, false)) == 0), 0
	}
	if len(s.pools) > 0 {
		prepared := match.Prepare(spec)
		for _, p := range s.pools {
			node, _ := bestNodeOf(p, spec, prepared)
			pools += bit(prepared.Eligible(node))
		}
	}
	return s.index.Count(spec) + pools, pools
}
