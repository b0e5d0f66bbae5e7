package fleet

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Explanation says where one workload may run, and why not elsewhere.
type Explanation struct {
	Workload patch.Target // with a path, if the object has several placements
	Origin   string       // the name that was given to Read
	// Node is the node that the pods are bound to, if they are. Evictions is then for that node.
	Node string
	// Total is how many nodes were considered.
	Total int
	// Eligible names the nodes that the pods may run on.
	Eligible []string
	// Discouraged names those of them with an untolerated PreferNoSchedule taint.
	Discouraged []string
	// Groups are the other nodes, nearest first.
	Groups []Group
	// Evictions are the taints that would remove the pods from eligible nodes, soonest first.
	Evictions []Eviction
	// Elsewhere is set if the pods may run outside the pool that they tolerate.
	Elsewhere *Elsewhere
	// Ignored are the tolerations that a cluster with these features never matches.
	Ignored toleration.List
}

// Eviction is a taint that removes a workload's pods from some nodes.
type Eviction struct {
	Nodes        []string     `json:"nodes"`
	Taint        corev1.Taint `json:"taint"`
	AfterSeconds int64        `json:"afterSeconds"`
}

// Explain yields an explanation for each workload, in the order in which they
// were given. Templates get the tolerations that Kubernetes would add to their
// pods, and live Pods are taken as they are. The explanations of like workloads
// share memory, so do not change them.
func (c *Cluster) Explain() iter.Seq[Explanation] {
	return func(yield func(Explanation) bool) {
		// Replicas come one after another, and have one placement.
		var last *pod
		var verdict Explanation
		for _, p := range c.pods {
			spec := c.asScheduled(p)
			if last == nil || !p.sameVerdict(last) {
				last = p
				verdict = c.judge(p, spec)
			}
			e := verdict
			e.Workload = p.target
			e.Origin = p.origin
			e.Ignored = p.own.Tolerations.Without(spec.Tolerations)
			if i := slices.IndexFunc(c.nodes, func(n *corev1.Node) bool { return n.Name == p.node }); i >= 0 && p.node != "" {
				e.Node = p.node
				e.Evictions = evictions(spec.Tolerations, c.nodes[i:i+1])
			}
			if !yield(e) {
				return
			}
		}
	}
}

func (c *Cluster) judge(p *pod, spec *corev1.PodSpec) Explanation {
	e := Explanation{Total: len(c.nodes)}
	var eligible []*corev1.Node
	var groups grouping
	for _, node := range c.nodes {
		r := match.Explain(spec, node)
		if !r.Eligible() {
			groups.add(node, r.Reasons)
			continue
		}
		eligible = append(eligible, node)
		e.Eligible = append(e.Eligible, node.Name)
		if len(r.Discouraged) > 0 {
			e.Discouraged = append(e.Discouraged, node.Name)
		}
	}
	e.Groups = groups.nearestFirst()
	e.Evictions = evictions(spec.Tolerations, eligible)
	if !p.daemon {
		e.Elsewhere = elsewhere(p.own.Tolerations, eligible)
	}
	return e
}

func evictions(l toleration.List, nodes []*corev1.Node) (found []Eviction) {
	index := map[match.Eviction]int{}
	for _, node := range nodes {
		e, evicted := match.Evicts(l, node.Spec.Taints)
		if !evicted {
			continue
		}
		e.Taint.TimeAdded = nil
		if _, seen := index[e]; !seen {
			index[e] = len(found)
			found = append(found, Eviction{Taint: e.Taint, AfterSeconds: int64(e.After.Seconds())})
		}
		found[index[e]].Nodes = append(found[index[e]].Nodes, node.Name)
	}
	slices.SortStableFunc(found, func(a, b Eviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return found
}
