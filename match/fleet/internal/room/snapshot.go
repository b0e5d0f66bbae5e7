package room

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Node is a node's labels and its room.
type Node struct {
	Labels map[string]string
	// Allocatable is nil if it is not known. Then no resource runs out.
	Allocatable Amounts
}

// Resident is a pod of the cluster.
type Resident struct {
	*Pod
	// Node is the index of its node, or Nowhere.
	Node     int
	Presence Presence
}

// Nowhere is the node of a pod that is pending, or that is on a node which the
// snapshot lacks. Such a pod may turn out to be anywhere.
const Nowhere = -1

// Presence says whether a resident stays where it is.
type Presence uint8

// The presences.
const (
	Staying     Presence = iota
	Terminating          // it is being deleted, but still holds its room
	Leaving              // it may go, and nothing makes it again on another node
	Moving               // it may go, and be made again anywhere
	Expected             // it is yet to be made from a template, and is Nowhere
)

// Snapshot is nodes with their pods. It builds its indexes as questions need them,
// and so is not safe for concurrent use.
type Snapshot struct {
	nodes     []Node
	residents []Resident
	// namespaces has the labels of those that are known.
	namespaces map[string]labels.Set

	// preemptedBelow is, for each node, the priority under which its pods may be
	// pushed out by some other workload.
	preemptedBelow []int64
	lowestPriority int32

	ledgers    map[corev1.ResourceName]*ledger
	portUsers  map[portNumber][]int
	topologies map[string]*topology
	volumes    map[string]NodeSet
	pods       podIndex
	repellers  *repellerIndex
}

// NewSnapshot keeps its arguments, which must not change afterwards.
func NewSnapshot(nodes []Node, residents []Resident, namespaces map[string]labels.Set) *Snapshot {
	s := &Snapshot{
		nodes:          nodes,
		residents:      residents,
		namespaces:     namespaces,
		preemptedBelow: make([]int64, len(nodes)),
		lowestPriority: math.MaxInt32,
		ledgers:        map[corev1.ResourceName]*ledger{},
		topologies:     map[string]*topology{},
		volumes:        map[string]NodeSet{},
	}

	for node := range s.preemptedBelow {
		s.preemptedBelow[node] = math.MinInt64
	}
	for _, r := range residents {
		s.lowestPriority = min(s.lowestPriority, r.Priority)
	}

	return s
}

// HasPriorityBelow reports whether a pod of this priority could preempt any resident.
func (s *Snapshot) HasPriorityBelow(priority int32) bool {
	return s.lowestPriority < priority
}

// AllowForPreemption notes that a pod of some priority may preempt on some nodes.
// Its victims may free more room than it takes, so they no longer count against anyone.
func (s *Snapshot) AllowForPreemption(nodes NodeSet, priority int32) {
	for node := range nodes.All() {
		s.preemptedBelow[node] = max(s.preemptedBelow[node], int64(priority))
	}
}

// MayBePreempted reports whether [Snapshot.AllowForPreemption] has put the pods of a priority on a node at risk.
func (s *Snapshot) MayBePreempted(node int, priority int32) bool {
	return int64(priority) < s.preemptedBelow[node]
}

// view decides which residents are sure to be in a pod's way.
type view struct {
	*Snapshot
	// rightNow takes every pod as it stands, as one scheduling attempt does.
	rightNow bool
	// givesWayBelow is the priority under which the pod may preempt others.
	givesWayBelow int64
}

func (v view) isInTheWay(node int, priority int32, presence Presence) bool {
	if v.rightNow {
		return true
	}

	return presence == Staying && int64(priority) >= v.givesWayBelow && !v.MayBePreempted(node, priority)
}

// topology sorts the nodes into domains, by their value for one label.
type topology struct {
	key string
	// domainOf is noDomain for a node that lacks the label.
	domainOf []int32
	domains  int
}

const noDomain = -1

func (s *Snapshot) topology(key string) *topology {
	if known := s.topologies[key]; known != nil {
		return known
	}

	t := &topology{key: key, domainOf: make([]int32, len(s.nodes))}
	numbers := map[string]int32{}
	for i, node := range s.nodes {
		value, has := node.Labels[key]
		if !has {
			t.domainOf[i] = noDomain
			continue
		}

		if _, seen := numbers[value]; !seen {
			numbers[value] = int32(len(numbers))
		}
		t.domainOf[i] = numbers[value]
	}
	t.domains = len(numbers)
	s.topologies[key] = t

	return t
}

// domainSet is some domains of one topology.
type domainSet struct {
	*topology
	has []bool
}

func (s *Snapshot) newDomainSet(key string) domainSet {
	t := s.topology(key)

	return domainSet{topology: t, has: make([]bool, t.domains)}
}

func (d domainSet) addDomainOf(node int) {
	if domain := d.domainOf[node]; domain != noDomain {
		d.has[domain] = true
	}
}

func (d domainSet) hasDomainOf(node int) bool {
	domain := d.domainOf[node]

	return domain != noDomain && d.has[domain]
}
