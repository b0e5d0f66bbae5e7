package pool

import (
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Pool is what an object says of the nodes that it makes.
type Pool struct {
	Name   string
	Labels nodeselector.Labels
	Taints toleration.Taints
	// Cordoned is for a change that is being tried out. No object says so.
	Cordoned bool

	// Choices say what else the labels of a new node may be.
	Choices nodeselector.Requirements
	// Chooses is set if the pool picks a node to suit each pod, within its choices.
	Chooses bool
	// Likely are labels that such a pool's nodes get as a rule, though its object does not show it.
	Likely nodeselector.Labels
	// ProviderPrefixes start the labels that its cloud provider takes from the machine.
	ProviderPrefixes []string

	// NameLabel is the label whose value, on each of its nodes, is Name. It may be empty.
	NameLabel string
	// MostNodes is the limit on its size, if HasLimit is set.
	MostNodes int64
	HasLimit  bool
	// IsExhausted is set if it has used up some other limit, and so adds no node.
	IsExhausted bool
	// MakesNoNode says why it has no node and will get none, if that is so.
	MakesNoNode string

	// Drifts is set if any change to its labels or taints has its nodes drained and replaced.
	Drifts bool
	// IgnoresHostnames is set if it makes no node for a pod whose node affinity names a hostname.
	IgnoresHostnames bool
}

// CanGrow reports whether a pool that has this many nodes may make another.
func (p *Pool) CanGrow(nodes int) bool {
	if p.IsExhausted {
		return false
	}

	return !p.HasLimit || int64(nodes) < p.MostNodes
}
