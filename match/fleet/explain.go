package fleet

import (
	"iter"
	"slices"

	"tolerate.example/tolerate/nodeselector"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Explanation says where one workload may run, and why not elsewhere.
type Explanation struct {
	Workload patch.Target // with a path, if the object has several placements
	Source   string       // the name that was given to Read
	// Node is the node that the pods are bound to, if they are. No other is then
	// considered, and on that one only what the kubelet and eviction go by.
	Node string
	// Total is how many nodes and pools were considered, and Pools how many of those are pools.
	Total, Pools int
	// Eligible names the nodes that the pods may run on, and then the pools.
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
	// Refused says why the API server would refuse the pods. Nothing is eligible then.
	Refused string
	// AdmissionSelects is the part of the node selector that a Namespace or a RuntimeClass adds.
	AdmissionSelects nodeselector.Labels
	// MissingRuntimeClass is one that the pods name and the cluster lacks. They are judged without it.
	MissingRuntimeClass string
	// Assumed are the labels that an eligible pool is taken to get from its machines.
	Assumed []string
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
// were given. Explanations share memory, so do not change them.
func (c *Cluster) Explain() iter.Seq[Explanation] {
	return func(yield func(Explanation) bool) {
		nodes := newNodeSet(c.held.nodes)
		// Replicas come one after another, and have one template.
		var last *template
		var a admitted
		var verdict *Explanation
		for _, p := range c.held.pods {
			if p.template != last {
				last = p.template
				a = c.admit(last)
				verdict = nil
			}
			var e Explanation
			switch {
			case a.refusal != nil:
				e = Explanation{Total: len(c.held.nodes) + len(c.held.pools), Pools: len(c.held.pools), Refused: a.refusal.Error()}
			case p.node != "":
				e = c.judgeBound(p, a.spec)
			case verdict != nil:
				e = *verdict
			default:
				verdict = c.judge(nodes, last, a.spec)
				e = *verdict
			}
			e.Workload = p.target
			e.Source = p.origin
			e.Ignored = a.ignored
			e.AdmissionSelects = a.selects
			a.dropFixes(e.Groups)
			e.MissingRuntimeClass = a.missingClass
			e.NotConsidered = p.otherConstraints
			e.SchedulerSays = p.schedulerSays
			if !yield(e) {
				return
			}
		}
	}
}

func (c *Cluster) judge(nodes *nodeSet, t *template, spec *corev1.PodSpec) *Explanation {
	eligible, discouraged, groups := nodes.sortNodes(spec)
	e := &Explanation{
		Total: len(c.held.nodes) + len(c.held.pools), Pools: len(c.held.pools),
		Eligible: nodes.names(eligible), Discouraged: nodes.names(discouraged), Groups: groups,
	}
	var found eligibles
	for _, node := range eligible {
		found.add(nodes.nodes[node], nodes.byTaints.class[node])
	}
	prepared := match.Prepare(spec)
	for i, p := range c.held.pools {
		node, assumed := bestNodeOf(p, spec, prepared)
		r := prepared.Explain(node)
		if !r.Eligible() {
			e.Groups = append(e.Groups, groupOf(node, poolReasons(p, r.Reasons)))
			continue
		}
		found.add(node, len(nodes.byTaints.first)+i)
		e.Eligible = append(e.Eligible, node.Name)
		e.Assumed = append(e.Assumed, assumed...)
		if len(r.Discouraged) > 0 {
			e.Discouraged = append(e.Discouraged, node.Name)
		}
	}
	slices.Sort(e.Assumed)
	e.Assumed = slices.Compact(e.Assumed)
	sortNearestFirst(e.Groups)
	e.Evictions = found.evictions(spec.Tolerations)
	if !t.daemon {
		e.Elsewhere = found.elsewhere(t.own.Tolerations)
	}
	return e
}

// judgeBound is for pods that never meet the scheduler.
func (c *Cluster) judgeBound(p *pod, spec *corev1.PodSpec) Explanation {
	e := Explanation{Node: p.node}
	node := c.held.byName[p.node]
	if node == nil {
		return e
	}
	e.Total = 1
	var only eligibles
	only.add(node, 0)
	e.Evictions = only.evictions(spec.Tolerations)
	if reasons := boundReasons(spec, node, p.live); len(reasons) > 0 {
		e.Groups = []Group{groupOf(node, reasons)}
	} else {
		e.Eligible = []string{node.Name}
	}
	return e
}

// boundReasons returns what keeps a pod off the node that it names. The kubelet
// refuses a new one that does not select the node, and a NoExecute taint evicts any.
func boundReasons(spec *corev1.PodSpec, node *corev1.Node, isRunning bool) []match.Reason {
	return slices.DeleteFunc(match.Explain(spec, node).Reasons, func(r match.Reason) bool {
		if r.Taint != nil {
			return r.Taint.Effect != toleration.NoExecute
		}
		return isRunning
	})
}
