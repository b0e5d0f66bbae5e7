package fleet

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Cluster is nodes, pools and workloads, of which it keeps only what matching
// needs. The zero Cluster is empty, and ready to use. Once it is filled, it may
// be asked from several goroutines.
type Cluster struct {
	// Features are the cluster's optional gates.
	Features toleration.Features
	// Scope says which workloads Add and Read take from then on. A Pod is taken,
	// or left out, with its controller too.
	Scope patch.Scope

	held contents
}

// contents is what a cluster has, or what one call is about to add to it.
type contents struct {
	nodes      []*corev1.Node
	pools      []*pool.Pool
	pods       []*pod
	byName     map[string]*corev1.Node // nil for a pool
	namespaces map[string]*admission.Namespace
	classes    map[string]*admission.RuntimeClass
	templates  map[string]*template // by their keys, so that replicas share one
}

func newContents() contents {
	return contents{
		byName: map[string]*corev1.Node{}, namespaces: map[string]*admission.Namespace{},
		classes: map[string]*admission.RuntimeClass{}, templates: map[string]*template{},
	}
}

func (c *contents) take(more contents) {
	if c.byName == nil {
		*c = more
		return
	}
	c.nodes = append(c.nodes, more.nodes...)
	c.pools = append(c.pools, more.pools...)
	c.pods = append(c.pods, more.pods...)
	maps.Copy(c.byName, more.byName)
	maps.Copy(c.namespaces, more.namespaces)
	maps.Copy(c.classes, more.classes)
	maps.Copy(c.templates, more.templates)
}

func (c *contents) has(name string) bool {
	_, ok := c.byName[name]
	return ok
}

// Size returns how many nodes and pools the cluster has, and how many Pods and templates.
func (c *Cluster) Size() (nodes, workloads int) {
	return len(c.held.nodes) + len(c.held.pools), len(c.held.pods)
}

// Pin is [match.Pin] for the cluster's nodes, and for the pools that can make a node with these labels.
func (c *Cluster) Pin(labels nodeselector.Labels) (toleration.List, error) {
	nodes := slices.Clone(c.held.nodes)
	for _, p := range c.held.pools {
		node, _ := nodeOf(p, labels.Requirements())
		nodes = append(nodes, node)
	}
	return match.Pin(nodes, labels)
}
