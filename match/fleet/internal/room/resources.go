package room

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Request is an amount of one resource, in the unit of [Amounts].
type Request struct {
	Name   corev1.ResourceName
	Amount int64
}

// String gives the amount as a manifest would, such as "1500m cpu" or "2Gi memory".
func (r Request) String() string {
	quantity := resource.NewQuantity(r.Amount, resource.DecimalSI)
	switch {
	case r.Name == corev1.ResourceCPU:
		quantity = resource.NewMilliQuantity(r.Amount, resource.DecimalSI)
	case r.Amount%(1<<20) == 0:
		quantity = resource.NewQuantity(r.Amount, resource.BinarySI)
	}

	return quantity.String() + " " + string(r.Name)
}

// Amounts are resources as the scheduler counts them: CPU in thousandths, and all
// else in whole units.
type Amounts map[corev1.ResourceName]int64

// plenty is more than any node has. Sums stop there, so that none overflows.
const plenty = math.MaxInt64 / 4

// AmountsOf converts a list of resources.
func AmountsOf(list corev1.ResourceList) Amounts {
	amounts := make(Amounts, len(list))
	for name, quantity := range list {
		scale := resource.Scale(0)
		if name == corev1.ResourceCPU {
			scale = resource.Milli
		}

		amounts[name] = plenty
		if quantity.Cmp(*resource.NewScaledQuantity(plenty, scale)) < 0 {
			amounts[name] = max(quantity.ScaledValue(scale), 0)
		}
	}

	return amounts
}

func (n *Needs) amountOf(name corev1.ResourceName) int64 {
	for _, request := range n.Requests {
		if request.Name == name {
			return request.Amount
		}
	}

	return 0
}

// ledger is what each node has of one resource, and what its pods take.
type ledger struct {
	allocatable []int64
	taken       [][]use
	// isElsewhere is set if a pod has the resource on a node that does not list it. Then
	// something else hands it out, such as an extender of the scheduler or a device driver.
	isElsewhere bool
}

// use is what the pods of one priority and presence take on a node.
type use struct {
	priority int32
	presence Presence
	amount   int64
}

// unknown is the allocatable amount of a node that does not say.
const unknown = -1

func (s *Snapshot) ledger(name corev1.ResourceName) *ledger {
	if known := s.ledgers[name]; known != nil {
		return known
	}

	l := &ledger{allocatable: make([]int64, len(s.nodes)), taken: make([][]use, len(s.nodes))}
	for i, node := range s.nodes {
		amount, listed := node.Allocatable[name]
		// A node that does not list a resource has none of it. But every kubelet
		// reports "pods", so a node without that was written by hand.
		if node.Allocatable == nil || !listed && name == corev1.ResourcePods {
			amount = unknown
		}
		l.allocatable[i] = amount
	}

	for _, r := range s.residents {
		if amount := r.amountOf(name); amount > 0 && r.Node != Nowhere {
			l.take(r, amount)
			l.isElsewhere = l.isElsewhere || s.nodes[r.Node].omitsExtended(name)
		}
	}

	for i, node := range s.nodes {
		if l.isElsewhere && node.omitsExtended(name) {
			l.allocatable[i] = unknown
		}
	}
	s.ledgers[name] = l

	return l
}

// omitsExtended reports whether the node says what it has, but not a word of an extended resource.
func (n Node) omitsExtended(name corev1.ResourceName) bool {
	_, listed := n.Allocatable[name]

	return n.Allocatable != nil && !listed && strings.Contains(string(name), "/")
}

func (l *ledger) take(r Resident, amount int64) {
	uses := l.taken[r.Node]
	i := slices.IndexFunc(uses, func(u use) bool { return u.priority == r.Priority && u.presence == r.Presence })
	if i < 0 {
		l.taken[r.Node] = append(uses, use{priority: r.Priority, presence: r.Presence, amount: amount})
		return
	}

	uses[i].amount = min(uses[i].amount+amount, plenty)
}

// free returns what is left on a node. It is negative if the node is overcommitted.
func (v view) free(l *ledger, node int) int64 {
	free := l.allocatable[node]
	if free == unknown {
		return plenty
	}

	for _, u := range l.taken[node] {
		if v.isInTheWay(node, u.priority, u.presence) {
			free = max(free-u.amount, -plenty)
		}
	}

	return free
}

// demand is one of a pod's requests, ready to be tried on many nodes.
type demand struct {
	Request
	ledger *ledger
	// freed is what the pods that are being replaced give back, by node.
	freed map[int]int64
}

func (f *filter) demands() []demand {
	var all []demand
	for _, request := range f.pod.Requests {
		d := demand{Request: request, ledger: f.ledger(request.Name), freed: map[int]int64{}}
		for _, r := range f.replacedInTheWay() {
			d.freed[r.Node] = min(d.freed[r.Node]+r.amountOf(request.Name), plenty)
		}
		all = append(all, d)

		if d.ledger.isElsewhere {
			f.unjudged = append(
				f.unjudged,
				"requests for "+string(request.Name)+" (pods have it on nodes that do not list it)",
			)
		}
	}

	return all
}

// fitting returns how many pods one resource leaves room for on a node.
func (f *filter) fitting(d *demand, node int) int {
	free := f.free(d.ledger, node) + d.freed[node]
	if free < d.Amount {
		return 0
	}

	return int(min(free/d.Amount, int64(f.count)))
}
