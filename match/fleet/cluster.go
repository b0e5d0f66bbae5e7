package fleet

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Cluster is nodes and workloads, of which it keeps only what matching needs.
// The zero Cluster is empty, and ready to use. Set its fields before filling it.
type Cluster struct {
	// Features are the cluster's optional gates.
	Features toleration.Features
	// Scope says which workloads are taken.
	Scope patch.Scope

	nodes  []*corev1.Node
	byName map[string]*corev1.Node
	pods   []*pod
}

// Content says what to take from a stream.
type Content int

// The contents.
const (
	Everything Content = iota
	Nodes              // and no workloads
	Workloads          // and no nodes
)

// Size returns how many nodes the cluster has, and how many workloads.
func (c *Cluster) Size() (nodes, workloads int) { return len(c.nodes), len(c.pods) }

// Pin is [match.Pin] for the cluster's nodes.
func (c *Cluster) Pin(pool nodeselector.Labels) (toleration.List, error) {
	return match.Pin(c.nodes, pool)
}
