package fleet

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Group is the nodes that fail a workload alike.
type Group struct {
	Nodes []string
	// Reasons keep only the hints that hold for all of the nodes.
	Reasons []match.Reason
	// Fix is what to add so that the pods may run on all of them. It is nil if
	// adding is not enough, or would mean tolerating a transient taint.
	Fix *patch.Placement
}

// grouping sorts nodes into groups by their reasons.
type grouping struct {
	groups  []Group
	members [][]*corev1.Node
	index   map[string]int
}

func (g *grouping) add(node *corev1.Node, reasons []match.Reason) {
	slices.SortStableFunc(reasons, func(a, b match.Reason) int {
		if a.Cause != match.UntoleratedTaint || b.Cause != match.UntoleratedTaint {
			return 0
		}
		return strings.Compare(toleration.FormatTaint(*a.Taint), toleration.FormatTaint(*b.Taint))
	})
	key := signature(reasons)
	i, seen := g.index[key]
	if !seen {
		if g.index == nil {
			g.index = map[string]int{}
		}
		i = len(g.groups)
		g.index[key] = i
		g.groups = append(g.groups, Group{Reasons: reasons})
		g.members = append(g.members, nil)
	}
	group := &g.groups[i]
	group.Nodes = append(group.Nodes, node.Name)
	g.members[i] = append(g.members[i], node)
	for j := range group.Reasons {
		if group.Reasons[j].Hint != reasons[j].Hint {
			group.Reasons[j].Hint = ""
		}
	}
}

func signature(reasons []match.Reason) string {
	var b strings.Builder
	for _, r := range reasons {
		r.Hint = ""
		b.WriteString(r.Field + r.String() + "\n")
	}
	return b.String()
}

// nearestFirst ranks nodes that the pod asks for before those that it does not,
// however many taints they have: the selector says where the pod is meant to run.
func (g *grouping) nearestFirst() []Group {
	for i := range g.groups {
		g.groups[i].Fix = fix(g.groups[i].Reasons, g.members[i])
	}
	slices.SortStableFunc(g.groups, func(a, b Group) int {
		return cmp.Or(
			cmp.Compare(labelReasons(a), labelReasons(b)),
			cmp.Compare(len(a.Reasons), len(b.Reasons)),
			cmp.Compare(len(b.Nodes), len(a.Nodes)),
		)
	})
	return g.groups
}

func labelReasons(g Group) (count int) {
	for _, r := range g.Reasons {
		if r.Taint == nil {
			count++
		}
	}
	return count
}

func fix(reasons []match.Reason, nodes []*corev1.Node) *patch.Placement {
	p := &patch.Placement{}
	for _, r := range reasons {
		switch {
		case r.Taint != nil && !match.Transient(*r.Taint):
			p.Tolerations = append(p.Tolerations, match.Suggest(nil, []corev1.Taint{*r.Taint})...)
		case r.Cause == match.SelectorMismatch:
			if p.NodeSelector == nil {
				p.NodeSelector = nodeselector.Labels{}
			}
			p.NodeSelector[r.Requirement.Key] = nodes[0].Labels[r.Requirement.Key]
		default:
			return nil
		}
	}
	if countSelected(p.NodeSelector, nodes) < len(nodes) {
		return nil
	}
	return p
}

func countSelected(selector nodeselector.Labels, nodes []*corev1.Node) (count int) {
	for _, node := range nodes {
		if selector.Matches(node.Labels) {
			count++
		}
	}
	return count
}
