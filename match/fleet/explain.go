package fleet

import (
	"iter"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Explanation says where one workload may run, and why not elsewhere.
type Explanation struct {
	Workload patch.Target // with a path, if the object has several placements
	Source   string       // the name that was given to Read
	// Controller is set for a live Pod that a controller has made. It is the object
	// whose manifest a fix belongs in, such as the Deployment above its ReplicaSet.
	Controller patch.Target
	// SelectorPaths has, by key, the path that holds a label of the node selector, if it can only be
	// changed there and not at the Workload's path. A SparkApplication's spec.nodeSelector is such a place.
	SelectorPaths map[string][]string
	// Node is the node that the pods are bound to, if they are. Only that node is
	// then checked, and only by the rules of the kubelet and of eviction.
	Node string
	// Bypassed are the taints of that node which would have kept the pods off it, had
	// they gone through the scheduler.
	Bypassed []corev1.Taint

	// Total is how many nodes and pools were considered, and Pools how many of those are pools.
	Total, Pools int
	// Eligible names the nodes that the pods' tolerations, selector and node affinity
	// allow, and then the pools.
	Eligible []string
	// Discouraged names those of them with an untolerated PreferNoSchedule taint.
	Discouraged []string
	// Groups are the other nodes, nearest first.
	Groups []Group
	// OmittedGroups is how many more groups there are than [Cluster.ExplainNearest] was asked for.
	OmittedGroups int

	// WithoutRoom are the eligible nodes that have no room for a new pod right now. For a
	// template, its own Pods are taken to be gone. That a node is not here is no promise.
	WithoutRoom []NoRoom
	// Pending is set if something is eligible, but no node has room, not even by preempting, and no
	// pool can add one. It is not set if nothing is eligible. [Explanation.Runs] covers both cases.
	Pending bool

	// Evictions are the taints that would remove the pods from eligible nodes, soonest first.
	Evictions []Eviction
	// Elsewhere is set if the pods may run outside the pool that they tolerate.
	Elsewhere *Elsewhere

	// Ignored are the tolerations that a cluster with these features never matches.
	Ignored toleration.List
	// NotConsidered names the workload's other constraints, such as "device claims".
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

// Runs reports whether the pods may have a node: an eligible one that is not known to
// lack room, or one that they are bound to and are not evicted from.
func (e Explanation) Runs() bool {
	if len(e.Eligible) == 0 || e.Pending {
		return false
	}

	return e.Node == "" || len(e.Evictions) == 0
}

// Explain yields an explanation for each workload, in the order in which they were
// given. Explanations share memory, so do not change them.
func (c *Cluster) Explain() iter.Seq[Explanation] {
	return c.ExplainNearest(math.MaxInt)
}

// ExplainNearest is [Cluster.Explain] with only the nearest n groups, and the first n nodes
// of each. It gives at least one. That is much quicker for thousands of nodes and workloads.
func (c *Cluster) ExplainNearest(n int) iter.Seq[Explanation] {
	return func(yield func(Explanation) bool) {
		x := &explainer{judge: newJudge(c.contents().currentState()), mostGroups: max(n, 1)}

		for _, p := range x.pods {
			if p.isPicked && !yield(x.explain(p)) {
				return
			}
		}
	}
}

// explainer is one run over the workloads.
type explainer struct {
	*judge
	mostGroups int

	// Replicas come one after another, so the last verdict is kept.
	lastPlacement *placement
	lastVerdict   verdict

	neighbours *neighbours // made when it is first needed
}

// verdict is the part of an explanation that follows from the placement alone.
type verdict struct {
	Explanation
	eligibles eligibles
}

func (x *explainer) explain(p *pod) Explanation {
	a := x.admitWith(p, x.toleratesDevices || x.podsShowDevicePlugin(p))

	var e Explanation
	switch {
	case a.refusal != nil:
		e = Explanation{Total: len(x.nodes) + len(x.pools), Pools: len(x.pools), Refused: a.refusal.Error()}
	case p.node != "":
		e = x.explainBound(p, a.placement)
	default:
		e = x.explainUnbound(p, a.placement)
	}

	e.Workload = p.target
	e.Source = p.origin
	e.Controller = p.manifestOwner()
	e.SelectorPaths = p.template.selectorPaths
	e.SchedulerSays = p.schedulerSays

	e.Ignored = a.ignored
	e.AdmissionSelects = a.selects
	e.MissingRuntimeClass = a.missingClass
	e.Groups = adjustGroups(e.Groups, p, a.selects)

	return e
}

func (x *explainer) explainUnbound(p *pod, pl *placement) Explanation {
	if pl != x.lastPlacement {
		x.lastPlacement = pl
		x.lastVerdict = x.verdictFor(pl)
	}

	e := x.lastVerdict.Explanation
	if !p.isDaemon() {
		e.Elsewhere = x.lastVerdict.eligibles.elsewhere(p.template.own.Tolerations)
	}
	x.judgeRoom(&e, p, pl)

	return e
}

func (x *explainer) verdictFor(pl *placement) verdict {
	nodes, groups, omitted := x.sortNodes(pl, x.mostGroups)

	var v verdict
	v.Total = len(x.nodes) + len(x.pools)
	v.Pools = len(x.pools)
	v.Eligible = x.namesOf(nodes)

	tolerations := toleration.List(pl.spec.Tolerations)
	for _, node := range nodes {
		class := x.taints.classOf[node]
		v.eligibles.add(x.nodes[node], class)

		if taints := x.taints.classes[class].discourages; taints != nil && tolerations.Untolerated(taints) != nil {
			v.Discouraged = append(v.Discouraged, x.names[node])
		}
	}

	groups = append(groups, x.judgePools(&v, pl)...)
	slices.SortStableFunc(groups, func(a, b rankedGroup) int { return a.compare(&b.rank) })

	for _, g := range groups[:min(len(groups), x.mostGroups)] {
		v.Groups = append(v.Groups, g.Group)
	}
	v.OmittedGroups = omitted + len(groups) - len(v.Groups)
	v.Evictions = v.eligibles.evictions(tolerations)

	return v
}

// judgePools adds the eligible pools to a verdict, and returns a group for each other one.
func (x *explainer) judgePools(v *verdict, pl *placement) []rankedGroup {
	var groups []rankedGroup
	for i, p := range x.pools {
		node, assumed := pl.bestNodeOf(p)
		if why := pl.whyNoNodeFrom(p); why != "" {
			g := groupOf(node, []match.Reason{{Cause: MakesNoNode, Hint: why}}, nil)
			g.mismatches = math.MaxInt32 / 2 // no change to the pod's placement would help
			groups = append(groups, g)

			continue
		}

		result := pl.prepared().Explain(node)
		if !result.Eligible() {
			groups = append(groups, groupOf(node, poolReasons(p, result.Reasons), x.meantOnPool(pl, p)))
			continue
		}

		// Each pool is a class of its own.
		v.eligibles.add(node, int32(len(x.taints.classes)+i))
		v.Eligible = append(v.Eligible, node.Name)
		v.Assumed = append(v.Assumed, assumed...)
		if len(result.Discouraged) > 0 {
			v.Discouraged = append(v.Discouraged, node.Name)
		}
	}

	slices.Sort(v.Assumed)
	v.Assumed = slices.Compact(v.Assumed)

	return groups
}

// meantOnPool returns the labels of a pool that entries of the selector, which nothing has, are slips for.
func (x *explainer) meantOnPool(pl *placement, p *pool.Pool) []label {
	var all []label
	for key, value := range pl.spec.NodeSelector {
		asked := label{key: key, value: value}
		if len(x.labels.column(key).withValue[value]) > 0 || x.isOnAPool(asked) {
			continue
		}

		node, _ := nodeOf(p, nil)
		if meant, found := newLabelTable([]*corev1.Node{node}).meantBy(asked); found {
			all = append(all, meant)
		}
	}

	return all
}

// adjustGroups returns groups that suit one of the pods which share them.
func adjustGroups(groups []Group, p *pod, admissionSelects nodeselector.Labels) []Group {
	if len(admissionSelects) == 0 && len(p.demands.devices) == 0 {
		return groups
	}

	groups = slices.Clone(groups)
	for i := range groups {
		g := &groups[i]

		// Admission would refuse a fix that sets one of its own labels otherwise.
		for key := range admissionSelects {
			if g.Fix != nil && labels.Set(g.Fix.NodeSelector).Has(key) {
				g.Fix = nil
			}
		}

		g.Reasons = slices.Clone(g.Reasons)
		for j, r := range g.Reasons {
			if r.Taint != nil && p.isForDevice(*r.Taint) {
				g.Reasons[j].Hint = deviceHint
			}
		}
	}

	return groups
}

// explainBound is for pods that never meet the scheduler.
func (x *explainer) explainBound(p *pod, pl *placement) Explanation {
	e := Explanation{Node: p.node}
	index := x.nodeOf(p)
	if index == room.Nowhere {
		return e
	}

	node := x.nodes[index]
	e.Total = 1

	var only eligibles
	only.add(node, 0)
	e.Evictions = only.evictions(pl.spec.Tolerations)

	if reasons := boundReasons(pl, node, p.template.isLive); len(reasons) > 0 {
		e.Groups = []Group{groupOf(node, reasons, nil).Group}
	} else {
		e.Eligible = []string{node.Name}
	}

	// A live Pod may well have been there before the taint was.
	if p.template.isLive {
		return e
	}

	for _, r := range pl.prepared().Explain(node).Reasons {
		if r.Taint != nil && r.Taint.Effect == toleration.NoSchedule {
			e.Bypassed = append(e.Bypassed, *r.Taint)
		}
	}
	if p.HasRequests() && x.allocatable[index] != nil {
		e.NotConsidered = []string{"requests (the kubelet checks those of a bound pod)"}
	}

	return e
}

// boundReasons returns what keeps a pod off the node that it names. The kubelet
// refuses a new one that does not select the node, and a NoExecute taint evicts any.
func boundReasons(pl *placement, node *corev1.Node, isRunning bool) []match.Reason {
	return slices.DeleteFunc(pl.prepared().Explain(node).Reasons, func(r match.Reason) bool {
		if r.Taint != nil {
			return r.Taint.Effect != toleration.NoExecute
		}

		return isRunning
	})
}
