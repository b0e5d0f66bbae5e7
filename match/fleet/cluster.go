package fleet

import (
	"sync"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Cluster is nodes, pools and workloads, of which it keeps only what scheduling
// depends on. The zero Cluster is empty, and ready to use.
//
// Its methods are safe for concurrent use. A question is about the objects that it had
// when the question began. Set its fields before it is shared, and do not copy it then.
type Cluster struct {
	// Features are the cluster's optional gates.
	Features toleration.Features

	// ExtendedResourceToleration says that the admission plugin of this name is on, as
	// it is on EKS and AKS. A new pod then tolerates the NoSchedule taint that is named
	// after each extended resource which it requests, such as nvidia.com/gpu.
	ExtendedResourceToleration bool

	// Scope says which of the workloads that Add, Read and Set take from then on are
	// reported. A Pod is picked, or left out, with its controller too. A Pod that is
	// left out still takes room on its node.
	Scope patch.Scope

	// writing lets one call at a time add or delete objects. reading guards the store,
	// and such a call holds it only once it has read all that it was given.
	writing sync.Mutex
	reading sync.RWMutex
	store   store
	shared  sharedParts
}

// Size returns how many nodes and pools the cluster has, and how many Pods and
// templates it reports on.
func (c *Cluster) Size() (nodes, workloads int) {
	c.reading.RLock()
	defer c.reading.RUnlock()

	return c.store.nodes, c.store.workloads
}

// Pin is [match.Pin] for the cluster's nodes, and for the pools that can make a node
// with these labels.
func (c *Cluster) Pin(labels nodeselector.Labels) (toleration.List, error) {
	held := c.contents()

	nodes := held.nodes
	for _, p := range held.pools {
		if p.MakesNoNode == "" {
			node, _ := nodeOf(p, labels.Requirements())
			nodes = append(nodes, node)
		}
	}

	return match.Pin(nodes, labels)
}

// contents is a cluster's objects, sorted by kind for one question, with what that
// question has worked out so far. The objects themselves are never changed.
type contents struct {
	features         toleration.Features
	toleratesDevices bool

	nodes []*corev1.Node
	// allocatable has an element for each node, which is nil if the node does not say.
	allocatable []room.Amounts
	nodeIndex   map[string]int
	pools       []*pool.Pool
	pods        []*pod

	namespaces map[string]*namespace
	classes    map[string]*admission.RuntimeClass
	volumes    map[string]*room.Volume // nil for one that every node can reach
	claims     map[namespacedName]*claim
	budgets    map[string][]*budget // by namespace

	admissions map[admissionID]*admitted
	placements map[string]*placement
}

type namespacedName struct{ namespace, name string }

func (c *Cluster) contents() *contents {
	held := &contents{
		features:         c.Features,
		toleratesDevices: c.ExtendedResourceToleration,
		nodeIndex:        map[string]int{},
		namespaces:       map[string]*namespace{},
		classes:          map[string]*admission.RuntimeClass{},
		volumes:          map[string]*room.Volume{},
		claims:           map[namespacedName]*claim{},
		budgets:          map[string][]*budget{},
		admissions:       map[admissionID]*admitted{},
		placements:       map[string]*placement{},
	}

	c.reading.RLock()
	defer c.reading.RUnlock()

	held.pods = make([]*pod, 0, c.store.workloads)
	for _, e := range c.store.entries {
		if e.object != nil {
			e.object.addTo(held)
		}
	}

	return held
}

// nodeOf returns the index of the node that a pod is bound to, or room.Nowhere.
func (c *contents) nodeOf(p *pod) int {
	if i, isGiven := c.nodeIndex[p.node]; isGiven && p.node != "" {
		return i
	}

	return room.Nowhere
}
