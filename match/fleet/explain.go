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
	// Node is the node that the pods are bound to, if they are. No other is then
	// considered, and on that one only what the kubelet and eviction go by.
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
	// NotConsidered names the workload's other constraints, such as "pod anti-affinity".
	NotConsidered []string
	// SchedulerSays is the message of a live Pod's PodScheduled condition.
	SchedulerSays string
}

// Runs reports whether the pods have a node: an eligible one, or one that they
// are bound to and are not evicted from.
func (e Explanation) Runs() bool {
	return len(e.Eligible) > 0 && (e.Node == "" || len(e.Evictions) == 0)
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
			var e Explanation
			switch {
			case p.node != "":
				e = c.judgeBound(p, spec)
			case last != nil && p.sameVerdict(last):
				e = verdict
			default:
				e = c.judge(p, spec)
				last = p
				verdict = e
			}
			e.Workload = p.target
			e.Origin = p.origin
			e.Ignored = p.own.Tolerations.Without(spec.Tolerations)
			e.NotConsidered = p.otherConstraints
			e.SchedulerSays = p.schedulerSays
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
	prepared := match.Prepare(spec)
	for _, node := range c.nodes {
		r := prepared.Explain(node)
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

// judgeBound is for pods that never meet the scheduler. The kubelet refuses a new
// one that does not select its node, and a NoExecute taint evicts any.
func (c *Cluster) judgeBound(p *pod, spec *corev1.PodSpec) Explanation {
	e := Explanation{Node: p.node}
	node := c.byName[p.node]
	if node == nil {
		return e
	}
	e.Total = 1
	e.Evictions = evictions(spec.Tolerations, []*corev1.Node{node})
	reasons := slices.DeleteFunc(match.Explain(spec, node).Reasons, func(r match.Reason) bool {
		if r.Taint != nil {
			return r.Taint.Effect != toleration.NoExecute
		}
		return p.live
	})
	if len(reasons) == 0 {
		e.Eligible = []string{node.Name}
		return e
	}
	var groups grouping
	groups.add(node, reasons)
	e.Groups = groups.nearestFirst()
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
