package fleet

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/text/source"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/toleration"
)

// forecast is one change, being worked out.
type forecast struct {
	*contents
	change        NodeChange
	before, after *state

	// picked are the nodes and the pools that the change picks, as they were.
	picked       []*corev1.Node
	alteredNames []string
	// isAltered and isReplaced have an element for each node. A node is replaced if its pool drifts.
	isAltered, isReplaced []bool
	driftingPools         []string

	// These are the states once the altered nodes are ready and uncordoned again. They
	// are nil if those nodes are so already.
	beforeLater, afterLater *state
}

func newForecast(c *contents, ch NodeChange) (*forecast, error) {
	if err := c.checkNames(ch.Nodes); err != nil {
		return nil, err
	}

	f := &forecast{
		contents:   c,
		change:     ch,
		before:     c.currentState(),
		isAltered:  make([]bool, len(c.nodes)),
		isReplaced: make([]bool, len(c.nodes)),
	}
	f.after = f.before.derived()

	f.changeNodes()
	f.changePools()

	switch {
	case len(f.picked) == 0 && len(ch.Nodes) > 0:
		return nil, source.Tagged(ErrNoSuchNode, "none of the named nodes has the labels %s", ch.Selector)
	case len(f.picked) == 0:
		return nil, source.Tagged(ErrNoSuchNode, "the pool is empty: %s has the labels %s", noneOf(c), ch.Selector)
	case len(f.alteredNames) == 0:
		return nil, fmt.Errorf("%w: the nodes that it picks are like that already", ErrNoChange)
	case !slices.ContainsFunc(c.pods, func(p *pod) bool { return p.isPicked }):
		return nil, ErrNoWorkloads
	}

	return f, nil
}

func noneOf(c *contents) string {
	if nodes := len(c.nodes) + len(c.pools); nodes > 1 {
		return fmt.Sprintf("none of the %d nodes", nodes)
	}

	return "no node"
}

func (c *contents) checkNames(names []string) error {
	for _, name := range names {
		_, isNode := c.nodeIndex[name]
		if !isNode && !slices.ContainsFunc(c.pools, func(p *pool.Pool) bool { return poolPrefix+p.Name == name }) {
			return source.Tagged(ErrNoSuchNode, "there is no node named %q", name)
		}
	}

	return nil
}

func (f *forecast) changeNodes() {
	picks := f.change.picker()
	for i, node := range f.nodes {
		if !picks(node.Name, node.Labels) {
			continue
		}
		f.picked = append(f.picked, node)

		if f.change.alters(node) {
			f.isAltered[i] = true
			f.alteredNames = append(f.alteredNames, node.Name)
			f.after.nodes[i] = f.change.apply(node)
		}
	}

	f.lookPastOutages()
}

// lookPastOutages prepares the states for later, if some altered node is out of service
// now. A change does no harm to the pods that cannot go there anyway, until it is back.
func (f *forecast) lookPastOutages() {
	for i, node := range f.nodes {
		isOut := node.Spec.Unschedulable || slices.ContainsFunc(node.Spec.Taints, match.Transient)
		if !f.isAltered[i] || !isOut {
			continue
		}

		if f.beforeLater == nil {
			f.beforeLater = f.before.derived()
			f.afterLater = f.after.derived()
		}

		back := *node
		back.Spec = corev1.NodeSpec{Taints: slices.DeleteFunc(slices.Clone(node.Spec.Taints), match.Transient)}
		f.beforeLater.nodes[i] = &back

		// A node that is cordoned already is not cordoned by this change.
		f.afterLater.nodes[i] = f.change.apply(&back)
		if node.Spec.Unschedulable {
			f.afterLater.nodes[i].Spec.Unschedulable = false
		}
	}
}

func (f *forecast) changePools() {
	picks := f.change.picker()
	for i, p := range f.pools {
		if !picks(poolPrefix+p.Name, p.Labels) {
			continue
		}

		standIn := f.change.standInFor(p)
		f.picked = append(f.picked, standIn)
		if !f.change.alters(standIn) {
			continue
		}

		f.alteredNames = append(f.alteredNames, standIn.Name)
		f.after.pools[i] = f.change.applyToPool(p)
		if f.afterLater != nil {
			f.afterLater.pools[i] = f.after.pools[i]
		}

		if p.Drifts && !haveSameLabelsAndTaints(standIn, f.change.apply(standIn)) {
			f.drift(p)
		}
	}
}

// drift marks the nodes of a pool for replacement. Their successors get the change.
func (f *forecast) drift(p *pool.Pool) {
	for i, node := range f.nodes {
		if isNodeOf(p, node) {
			f.driftingPools = append(f.driftingPools, p.Name)
			f.isReplaced[i] = true
			f.after.nodes[i] = f.change.apply(node)
		}
	}
}

// touches reports whether a Pod is on a node that the change alters or replaces.
func (f *forecast) touches(p *pod) bool {
	node := f.nodeOf(p)

	return node != room.Nowhere && (f.isAltered[node] || f.isReplaced[node])
}

// outcome is what a change does to one family.
type outcome struct {
	Affected
	*family

	// touched are its Pods on the nodes that change, and evicted those of them that are deleted.
	touched, evicted []*pod
	// isJobOver is set if the evictions fail its Job, which then makes no more pods.
	isJobOver bool
}

func (f *forecast) outcomes() []*outcome {
	var all []*outcome
	for _, family := range f.families() {
		o := &outcome{family: family}
		o.Affected = Affected{
			Workload:     family.target,
			Evictions:    []PodEviction{},
			NoController: family.target.Kind == "Pod",
		}
		if family.parent != nil {
			parent := family.parent.target
			o.PartOf = &parent
		}

		f.countNodes(o)
		f.evict(o)
		all = append(all, o)
	}

	if f.change.Drain {
		f.findDrainBlockers(all)
	}
	f.findPending(all)

	return all
}

// countNodes fills in the counts of the blueprint that fares worst.
func (f *forecast) countNodes(o *outcome) {
	isStrandedLater := false
	for i, b := range f.blueprints(o.family) {
		counts := f.countsFor(b)

		isFirstToChange := o.Before == o.After
		if i == 0 || counts.Before != counts.After && (isFirstToChange || compareHarm(counts, o.counts()) < 0) {
			o.Before, o.PoolsBefore = counts.Before, counts.PoolsBefore
			o.After, o.PoolsAfter = counts.After, counts.PoolsAfter
		}
		o.SparedBy = o.SparedBy.Merge(counts.SparedBy)

		if counts.After == 0 && f.strandsLater(b) {
			isStrandedLater = true
			o.SparedBy = o.SparedBy.Merge(f.sparing(f.afterLater, b))
		}
	}

	if isStrandedLater && !o.Stranded() {
		o.note(finding.StrandedLater,
			"Its only nodes are cordoned or not ready now, and those that change will not take it once they are back.")
	}
	if o.template != nil && o.template.controller.isScaledToZero {
		o.note(finding.NoPods, "It has no pods now, since it is scaled to zero.")
	}
}

func (o *outcome) counts() Affected {
	return Affected{Before: o.Before, After: o.After}
}

// countsFor returns the counts for one blueprint, with the tolerations that would keep them up.
func (f *forecast) countsFor(b blueprint) Affected {
	var a Affected
	if b.refusal != nil {
		return a
	}

	a.Before, a.PoolsBefore = f.before.count(b.placement, b.node)
	a.After, a.PoolsAfter = f.after.count(b.placement, b.node)
	if a.After < a.Before {
		a.SparedBy = f.sparing(f.after, b)
	}

	return a
}

func (f *forecast) strandsLater(b blueprint) bool {
	if f.beforeLater == nil || b.refusal != nil {
		return false
	}

	before, _ := f.beforeLater.count(b.placement, b.node)
	after, _ := f.afterLater.count(b.placement, b.node)

	return before > 0 && after == 0
}

// sparing returns the tolerations for the new taints, if they would give a pod more nodes in a state.
func (f *forecast) sparing(s *state, b blueprint) toleration.List {
	spared := b.fields()
	more := f.tolerationsForNewTaints(spared.Tolerations)
	spared.Tolerations = spared.Tolerations.Merge(more)

	without, _ := s.count(b.placement, b.node)
	with, _ := s.count(f.placementOf(spared), b.node)
	if with > without {
		return more
	}

	return nil
}

// tolerationsForNewTaints returns what to merge into a list so that the new taints neither block nor evict.
func (f *forecast) tolerationsForNewTaints(have toleration.List) toleration.List {
	more := match.Suggest(have, f.change.AddTaints)

	for _, taint := range f.change.AddTaints.WithEffect(toleration.NoExecute) {
		// The first entry that matches decides, so one with seconds must lose them.
		first := slices.IndexFunc(have, func(t corev1.Toleration) bool { return toleration.From(t).Tolerates(taint) })
		if first >= 0 && have[first].TolerationSeconds != nil {
			untimed := have[first]
			untimed.TolerationSeconds = nil
			more = more.Merge(toleration.List{untimed})
		}
	}

	return more
}
