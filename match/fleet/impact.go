package fleet

import (
	"errors"
	"fmt"
	"slices"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The errors for a question that has no answer, so that a slip does not read as "no impact".
var (
	ErrNoChange    = errors.New("this changes nothing")
	ErrNoWorkloads = errors.New("there is no Pod or workload to be affected")
)

// Impact is what a [NodeChange] would do.
type Impact struct {
	// Nodes names the nodes and the pools that it alters.
	Nodes []string
	// Workloads are those that it affects, worst first.
	Workloads []Affected
	// Warnings say what the answer could not take into account. Their wording may change.
	Warnings []string
}

// Affected is a workload that loses pods, or whose eligible nodes become more or fewer.
type Affected struct {
	// Workload is a template, the controller of some Pods, or a Pod that has none.
	// A Deployment is listed apart from the ReplicaSet that controls its Pods.
	Workload patch.Target `json:"workload"`
	// Before and After count the eligible nodes and pools: those of the template if
	// the cluster has it, and otherwise those of the Pod that fares worst.
	Before int `json:"before"`
	After  int `json:"after"`
	// Evictions are the Pods that are deleted, or sooner than they would have been. The soonest comes first.
	Evictions []PodEviction `json:"evictions"`
	// PoolsBefore and PoolsAfter say how many of Before and After are pools.
	PoolsBefore int `json:"poolsBefore,omitempty"`
	PoolsAfter  int `json:"poolsAfter,omitempty"`
	// NoController is set for a Pod that nothing would make again.
	NoController bool `json:"noController,omitempty"`
	// SparedBy is the tolerations to add, so that the new taints do not affect the workload.
	SparedBy toleration.List `json:"sparedBy,omitempty"`
}

// Stranded reports whether the workload loses its last node. Pods that stay keep
// running, but could never be scheduled again.
func (a Affected) Stranded() bool { return a.Before > 0 && a.After == 0 }

// PodEviction is one Pod that a change deletes.
type PodEviction struct {
	Pod          string `json:"pod"`
	Node         string `json:"node"`
	AfterSeconds int64  `json:"afterSeconds"`
}

// Harms reports whether a pod is evicted, or a workload loses its last node.
// Only Pods are evicted, so a cluster that has templates alone shows no eviction.
func (i Impact) Harms() bool {
	return slices.ContainsFunc(i.Workloads, func(a Affected) bool { return a.Stranded() || len(a.Evictions) > 0 })
}

// Impact works out what a change would do, and leaves the cluster as it is. A
// Pod is evicted by a NoExecute taint, or by its DaemonSet once that no longer
// selects the node.
//
// A change that picks no node, or names one that is not there, is an error. So is
// one that alters none ([ErrNoChange]), and a cluster without workloads
// ([ErrNoWorkloads]). An invalid taint or label is a [*field.Error].
func (c *Cluster) Impact(ch NodeChange) (Impact, error) {
	if err := ch.validate(); err != nil {
		return Impact{}, err
	}
	for _, name := range ch.Nodes {
		if !c.held.has(name) {
			return Impact{}, fmt.Errorf("there is no node named %q", name)
		}
	}
	after, picked := c.changed(ch)
	var impact Impact
	for _, node := range picked {
		if ch.alters(node) {
			impact.Nodes = append(impact.Nodes, node.Name)
		}
	}
	switch nodes, workloads := c.Size(); {
	case len(picked) == 0:
		return Impact{}, fmt.Errorf("the pool is empty: none of the %d nodes has the labels %s", nodes, ch.Selector)
	case len(impact.Nodes) == 0:
		return Impact{}, fmt.Errorf("%w: the nodes that it picks are like that already", ErrNoChange)
	case workloads == 0:
		return Impact{}, ErrNoWorkloads
	}
	for _, e := range ch.edits() {
		if !slices.ContainsFunc(picked, e.alters) {
			impact.Warnings = append(impact.Warnings, e.text+" changes no node")
		}
	}
	f := forecast{
		Cluster: c, change: ch, after: after, admissions: map[*template]admitted{},
		before: state{c.held.nodes, c.held.pools, c.held.byName, match.NewIndex(c.held.nodes)},
	}
	families := c.families()
	for _, family := range families {
		if a := f.affected(family); a.Before != a.After || len(a.Evictions) > 0 {
			impact.Workloads = append(impact.Workloads, a)
		}
	}
	slices.SortStableFunc(impact.Workloads, compareHarm)
	impact.Warnings = append(impact.Warnings, f.blindSpots(families)...)
	return impact, nil
}

// compareHarm puts first what is gone for good, then what is down, and then what is hurt most.
func compareHarm(a, b Affected) int {
	rank := func(a Affected) []int {
		evicted := len(a.Evictions) > 0
		return []int{bit(evicted && a.NoController), bit(evicted && a.Stranded()), bit(evicted), bit(a.Stranded()), len(a.Evictions), a.Before - a.After}
	}
	return slices.Compare(rank(b), rank(a))
}
