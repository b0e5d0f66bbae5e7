package fleet

import (
	"errors"
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The errors for a question that has no answer, so that a mistake does not read as "no impact".
var (
	// ErrNoChange means that there is nothing to do: the nodes are like that already.
	ErrNoChange = errors.New("this changes nothing")
	// ErrNoSuchNode means that a node which the change names is not there, or that its selector picks none.
	ErrNoSuchNode = errors.New("there is no such node")
	// ErrNoWorkloads means that the cluster has nothing to report on.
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
	// PartOf is the Deployment or the CronJob above the workload, if the cluster has it.
	PartOf *patch.Target `json:"partOf,omitempty"`

	// Before and After count the eligible nodes and pools of its next pod. A Pod that
	// was made from the template stands in for it, since it shows what admission adds.
	// If the Pods differ, these are the counts of the one that fares worst.
	Before int `json:"before"`
	After  int `json:"after"`
	// Evictions are the Pods that are deleted, or sooner than they would have been. The soonest comes first.
	Evictions []PodEviction `json:"evictions"`

	// Drained is set if the evictions are all the work of [NodeChange.Drain], and none is a taint's.
	Drained bool `json:"drained,omitempty"`

	// PoolsBefore and PoolsAfter say how many of Before and After are pools.
	PoolsBefore int `json:"poolsBefore,omitempty"`
	PoolsAfter  int `json:"poolsAfter,omitempty"`
	// NoController is set for a Pod that nothing would make again.
	NoController bool `json:"noController,omitempty"`
	// SparedBy is the tolerations to add, so that the new taints do not affect the workload.
	SparedBy toleration.List `json:"sparedBy,omitempty"`

	// Pending is how many, at least, of the workload's Pods on the changed nodes would
	// find no node once they are made again: now if they are evicted, and otherwise at
	// their next restart. Zero is no promise that they all find one.
	Pending int `json:"pending,omitempty"`
	// PendingCauses are some of placement, volumes, affinity, anti-affinity, spread,
	// ports and resources, in that order.
	PendingCauses []string `json:"pendingCauses,omitempty"`
	// PendingReason puts the causes into words, such as "its volume is in zone a".
	PendingReason string `json:"pendingReason,omitempty"`
	// NotConsidered names what else may keep its new pods from a node, such as "device claims".
	NotConsidered []string `json:"notConsidered,omitempty"`

	// Notes say what else would happen to it.
	Notes []Note `json:"notes,omitempty"`
}

// Note is one more thing that a change would do to a workload.
type Note struct {
	// Code is a constant of package finding, such as [finding.BlocksDrain]. It is
	// stable, whereas Message may be reworded.
	Code    string `json:"code"`
	Message string `json:"message"`
}

// PodEviction is one Pod that a change deletes.
type PodEviction struct {
	Pod          string `json:"pod"`
	Node         string `json:"node"`
	AfterSeconds int64  `json:"afterSeconds"`
}

// Stranded reports whether the workload loses its last node. Pods that stay keep
// running, but could never be scheduled again.
func (a Affected) Stranded() bool {
	return a.Before > 0 && a.After == 0
}

// Harms reports whether the change does any of these:
//
//   - It evicts a Pod. Those that a drain moves do not count, since that is its purpose.
//   - It leaves a Pod pending, or a workload without a node, now or later.
//   - It makes pods compete for too little room, or preempt others.
//   - It is a drain that would be stopped, or that fails a Job.
//
// False means that no harm was found: see the warnings, and each workload's
// NotConsidered. Only Pods are evicted, so templates alone show no eviction.
func (i Impact) Harms() bool {
	return slices.ContainsFunc(i.Workloads, Affected.isHarmed)
}

func (a Affected) isHarmed() bool {
	if a.Stranded() || a.Pending > 0 {
		return true
	}
	if len(a.Evictions) > 0 && !a.Drained {
		return true
	}

	return slices.ContainsFunc(a.Notes, func(n Note) bool {
		return n.Code != finding.JobMayFail && n.Code != finding.NoPods
	})
}

func (a *Affected) note(code, format string, args ...any) {
	a.Notes = append(a.Notes, Note{Code: code, Message: shell.Printable(fmt.Sprintf(format, args...))})
}

// Impact works out what a change would do, and leaves the cluster as it is. A Pod is
// evicted by a NoExecute taint, by a drain, by its DaemonSet once that no longer
// selects the node, or by Karpenter when its pool changes.
//
// A mistake is an error, and never "no impact": see [ErrNoSuchNode], [ErrNoChange] and
// [ErrNoWorkloads]. An invalid taint or label is a [*field.Error].
func (c *Cluster) Impact(ch NodeChange) (Impact, error) {
	if err := ch.validate(); err != nil {
		return Impact{}, err
	}

	f, err := newForecast(c.contents(), ch)
	if err != nil {
		return Impact{}, err
	}

	outcomes := f.outcomes()

	impact := Impact{Nodes: f.alteredNames, Warnings: f.warnings(outcomes)}
	for _, o := range outcomes {
		if o.isPicked && (o.Before != o.After || len(o.Evictions) > 0 || o.isHarmed()) {
			impact.Workloads = append(impact.Workloads, o.Affected)
		}
	}
	slices.SortStableFunc(impact.Workloads, compareHarm)

	return impact, nil
}

// compareHarm puts first what stays pending, then what is gone for good, then what is
// down, and then what is hurt most.
func compareHarm(a, b Affected) int {
	rank := func(a Affected) [7]int {
		isEvicted := len(a.Evictions) > 0

		return [...]int{
			oneIf(a.Pending > 0),
			oneIf(a.isHarmed()),
			oneIf(isEvicted && a.NoController),
			oneIf(isEvicted),
			oneIf(a.Stranded()),
			len(a.Evictions),
			a.Before - a.After,
		}
	}

	first, second := rank(a), rank(b)

	return slices.Compare(second[:], first[:])
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}

	return 0
}
