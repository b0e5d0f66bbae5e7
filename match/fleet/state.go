package fleet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// state is the nodes and the pools, as they are or as a change would leave them. Both
// are in the order of the cluster's contents.
type state struct {
	*contents
	nodes []*corev1.Node
	pools []*pool.Pool

	// base is a state whose answers hold for the pools that the two share. It may be nil.
	base *state

	// These are made when they are first needed.
	index    *match.Index
	reaches  map[*placement]*reach
	canGrow  []bool
	snapshot *room.Snapshot
}

func (c *contents) currentState() *state {
	return &state{contents: c, nodes: c.nodes, pools: c.pools}
}

// derived returns a copy of s whose nodes and pools may be replaced.
func (s *state) derived() *state {
	return &state{contents: s.contents, nodes: slices.Clone(s.nodes), pools: slices.Clone(s.pools), base: s}
}

// reach is where the pods of one placement may go.
type reach struct {
	nodes int
	// fitsPool has an element for each pool.
	fitsPool []bool
	pools    int
	// eligible is made when it is first needed.
	eligible room.NodeSet
}

func (s *state) nodeIndexed() *match.Index {
	if s.index == nil {
		s.index = match.NewIndex(s.nodes)
	}

	return s.index
}

func (s *state) reachOf(pl *placement) *reach {
	if known := s.reaches[pl]; known != nil {
		return known
	}

	r := &reach{nodes: s.nodeIndexed().Count(pl.spec), fitsPool: make([]bool, len(s.pools))}
	for i, p := range s.pools {
		if s.base != nil && s.base.pools[i] == p {
			r.fitsPool[i] = s.base.reachOf(pl).fitsPool[i]
		} else {
			r.fitsPool[i] = pl.fitsPool(p)
		}

		if r.fitsPool[i] {
			r.pools++
		}
	}

	if s.reaches == nil {
		s.reaches = map[*placement]*reach{}
	}
	s.reaches[pl] = r

	return r
}

// count returns how many nodes and pools in all a pod may be put on, and how many of
// those are pools. A pod that names its node has that one or none.
func (s *state) count(pl *placement, nodeName string) (all, pools int) {
	if nodeName == "" {
		r := s.reachOf(pl)
		return r.nodes + r.pools, r.pools
	}

	if i, isGiven := s.nodeIndex[nodeName]; isGiven && len(boundReasons(pl, s.nodes[i], false)) == 0 {
		return 1, 0
	}

	return 0, 0
}

// eligible returns the nodes that a placement allows.
func (s *state) eligible(pl *placement) room.NodeSet {
	r := s.reachOf(pl)
	if r.eligible != nil {
		return r.eligible
	}

	r.eligible = room.NewNodeSet(len(s.nodes))
	next := 0
	for name := range s.nodeIndexed().Nodes(pl.spec) {
		// The names come in order, so most often the next node is the one.
		if s.nodes[next].Name != name {
			next = s.nodeIndex[name]
		}
		r.eligible.Add(next)
		next = min(next+1, len(s.nodes)-1)
	}

	return r.eligible
}

// allowed returns a placement's function for [room.Question.Allowed].
func (s *state) allowed(pl *placement) func(byLabels, byTaints bool) room.NodeSet {
	return func(byLabels, byTaints bool) room.NodeSet {
		if byLabels && byTaints {
			return s.eligible(pl)
		}

		part := codec.Placement{}
		if byLabels {
			part = pl.fields()
		}

		part.Tolerations = everyTaint()
		if byTaints {
			part.Tolerations = pl.spec.Tolerations
		}

		return s.eligible(s.placementOf(part))
	}
}

// mayGetNewNode reports whether some pool may add a node for a pod with these volumes.
func (s *state) mayGetNewNode(pl *placement, volumes []*room.Volume) bool {
	for i, fits := range s.reachOf(pl).fitsPool {
		if fits && s.growing()[i] && mayReach(s.pools[i], volumes) {
			return true
		}
	}

	return false
}

// growing says of each pool whether it is below its limits.
func (s *state) growing() []bool {
	if s.canGrow != nil {
		return s.canGrow
	}

	for _, p := range s.pools {
		size := 0
		for _, node := range s.contents.nodes {
			if p.HasLimit && isNodeOf(p, node) {
				size++
			}
		}
		s.canGrow = append(s.canGrow, p.CanGrow(size))
	}

	return s.canGrow
}

func isNodeOf(p *pool.Pool, node *corev1.Node) bool {
	name, isLabelled := node.Labels[p.NameLabel]

	return isLabelled && name == p.Name
}

// newSnapshot returns the state's nodes with some residents on them.
func (s *state) newSnapshot(residents []room.Resident) *room.Snapshot {
	nodes := make([]room.Node, len(s.nodes))
	for i, node := range s.nodes {
		nodes[i] = room.Node{Labels: node.Labels, Allocatable: s.allocatable[i]}
	}

	known := map[string]labels.Set{}
	for name, n := range s.namespaces {
		if n.labels != nil {
			known[name] = n.labels
		}
	}

	return room.NewSnapshot(nodes, residents, known)
}
