package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// fleetVerdict is what one placement comes to on all the nodes.
type fleetVerdict struct {
	Total       int        `json:"total"`
	Eligible    []string   `json:"eligible"`
	Discouraged []string   `json:"discouraged,omitempty"` // eligible, but with an untolerated PreferNoSchedule taint
	Groups      []*group   `json:"groups"`                // nearest first
	Evictions   []eviction `json:"evictions,omitempty"`
	Elsewhere   *elsewhere `json:"elsewhere,omitempty"`
}

// group is the nodes that fail alike.
type group struct {
	Nodes   []string       `json:"nodes"`
	Reasons []match.Reason `json:"reasons"`
	Flags   []string       `json:"flags,omitempty"` // for "tolerate add", if they would let the pod onto all of these

	members []*corev1.Node
}

type eviction struct {
	Nodes        []string     `json:"nodes"`
	Taint        corev1.Taint `json:"taint"`
	AfterSeconds int64        `json:"afterSeconds"`
}

// elsewhere is the eligible nodes that the pod's tolerations were not written for.
type elsewhere struct {
	Nodes        []string            `json:"nodes"`
	NodeSelector nodeselector.Labels `json:"nodeSelector,omitempty"` // would keep the pod off them
}

func judge(w workload, nodes []*corev1.Node) fleetVerdict {
	v := fleetVerdict{Total: len(nodes), Eligible: []string{}, Groups: []*group{}}
	var eligible []*corev1.Node
	spec := w.spec()
	groups := map[string]*group{}
	for _, node := range nodes {
		r := match.Explain(spec, node)
		if r.Eligible() {
			eligible = append(eligible, node)
			v.Eligible = append(v.Eligible, node.Name)
			if len(r.Discouraged) > 0 {
				v.Discouraged = append(v.Discouraged, node.Name)
			}
			continue
		}
		slices.SortStableFunc(r.Reasons, func(a, b match.Reason) int {
			if a.Cause != match.UntoleratedTaint || b.Cause != match.UntoleratedTaint {
				return 0
			}
			return strings.Compare(toleration.FormatTaint(*a.Taint), toleration.FormatTaint(*b.Taint))
		})
		key := signature(r.Reasons)
		if groups[key] == nil {
			groups[key] = &group{Reasons: r.Reasons}
			v.Groups = append(v.Groups, groups[key])
		}
		groups[key].add(node, r.Reasons)
	}
	for _, g := range v.Groups {
		g.Flags = g.fix()
	}
	slices.SortStableFunc(v.Groups, func(a, b *group) int { return slices.Compare(a.distance(), b.distance()) })
	v.Evictions = evictions(w, eligible)
	if !w.daemon {
		v.Elsewhere = strays(w.own, eligible)
	}
	return v
}

func signature(reasons []match.Reason) string {
	var b strings.Builder
	for _, r := range reasons {
		r.Hint = ""
		b.WriteString(r.Field + r.String() + "\n")
	}
	return b.String()
}

// add keeps only the hints that hold for every node of the group.
func (g *group) add(node *corev1.Node, reasons []match.Reason) {
	g.Nodes = append(g.Nodes, node.Name)
	g.members = append(g.members, node)
	for i := range g.Reasons {
		if g.Reasons[i].Hint != reasons[i].Hint {
			g.Reasons[i].Hint = ""
		}
	}
}

// distance ranks a node that the pod asks for before one that it does not,
// however many taints it has: the selector says where the pod is meant to run.
func (g *group) distance() []int {
	unasked := 0
	for _, r := range g.Reasons {
		if r.Taint == nil {
			unasked++
		}
	}
	return []int{unasked, len(g.Reasons), -len(g.Nodes)}
}

// fix returns the flags that clear every obstacle, or none if flags cannot.
func (g *group) fix() (flags []string) {
	for _, r := range g.Reasons {
		switch {
		case r.Taint != nil && !match.Transient(*r.Taint):
			flags = append(flags, "-t", match.Suggest(nil, []corev1.Taint{*r.Taint}).String())
		case r.Cause == match.SelectorMismatch:
			key := r.Requirement.Key
			theirs := nodeselector.Labels{key: g.members[0].Labels[key]}
			if !all(g.members, theirs, true) {
				return nil
			}
			flags = append(flags, "--node-selector", theirs.String())
		default:
			return nil
		}
	}
	return flags
}

// all reports whether the selector's answer is want for every node.
func all(nodes []*corev1.Node, selector nodeselector.Labels, want bool) bool {
	return !slices.ContainsFunc(nodes, func(n *corev1.Node) bool { return selector.Matches(n.Labels) != want })
}

func evictions(w workload, nodes []*corev1.Node) (found []eviction) {
	places := map[match.Eviction]int{}
	for _, node := range nodes {
		e, ok := match.Evicts(w.Tolerations, node.Spec.Taints)
		if !ok {
			continue
		}
		e.Taint.TimeAdded = nil
		if _, seen := places[e]; !seen {
			places[e] = len(found)
			found = append(found, eviction{Taint: e.Taint, AfterSeconds: int64(e.After.Seconds())})
		}
		found[places[e]].Nodes = append(found[places[e]].Nodes, node.Name)
	}
	slices.SortStableFunc(found, func(a, b eviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return found
}

// strays finds the eligible nodes that lack the taints which the pod names. A
// toleration only lets a pod in, and does not keep it there.
func strays(own toleration.List, eligible []*corev1.Node) *elsewhere {
	named := slices.DeleteFunc(slices.Clone(own), func(t corev1.Toleration) bool { return t.Key == "" })
	isNamed := func(t corev1.Taint) bool { return !match.Transient(t) && named.Tolerates(t) }
	var pool, others []*corev1.Node
	var e elsewhere
	for _, node := range eligible {
		if slices.ContainsFunc(node.Spec.Taints, isNamed) {
			pool = append(pool, node)
		} else {
			others = append(others, node)
			e.Nodes = append(e.Nodes, node.Name)
		}
	}
	if len(pool) == 0 || len(others) == 0 {
		return nil
	}
	// A label that echoes the taint is the pool's name; any other may be chance.
	first := pool[0]
	taint := first.Spec.Taints[slices.IndexFunc(first.Spec.Taints, isNamed)]
	best := -1
	for _, key := range slices.Sorted(maps.Keys(first.Labels)) {
		score := 0
		label := nodeselector.Labels{key: first.Labels[key]}
		if key == taint.Key {
			score += 2
		}
		if label[key] == taint.Value {
			score++
		}
		if score > best && key != corev1.LabelHostname && all(pool, label, true) && all(others, label, false) {
			best = score
			e.NodeSelector = label
		}
	}
	return &e
}
