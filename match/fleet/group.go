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

// Group is the nodes that fail a workload alike, or one pool.
type Group struct {
	Nodes []string
	// Reasons keep only the hints that hold for all of the nodes.
	Reasons []match.Reason
	// Fix is what to add so that the pods may run on all of them. It is nil if
	// adding is not enough, or would mean tolerating a transient taint.
	Fix *patch.Placement
}

// sortTaints makes a node's reasons independent of the order of its taints.
func sortTaints(reasons []match.Reason) {
	slices.SortStableFunc(reasons, func(a, b match.Reason) int {
		if a.Cause != match.UntoleratedTaint || b.Cause != match.UntoleratedTaint {
			return 0
		}
		return strings.Compare(toleration.FormatTaint(*a.Taint), toleration.FormatTaint(*b.Taint))
	})
}

// groupOf returns the group of one node.
func groupOf(node *corev1.Node, reasons []match.Reason) Group {
	sortTaints(reasons)
	label := func(key string) (string, bool) {
		value, has := node.Labels[key]
		return value, has
	}
	return Group{Nodes: []string{node.Name}, Reasons: reasons, Fix: fix(reasons, label)}
}

func signature(reasons []match.Reason) string {
	var b strings.Builder
	for _, r := range reasons {
		r.Hint = ""
		b.WriteString(r.Field + r.String() + "\n")
	}
	return b.String()
}

// sortNearestFirst ranks nodes that the pod asks for before those that it does not,
// however many taints they have: the selector says where the pod is meant to run.
func sortNearestFirst(groups []Group) {
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(
			cmp.Compare(labelReasons(a), labelReasons(b)),
			cmp.Compare(len(a.Reasons), len(b.Reasons)),
			cmp.Compare(len(b.Nodes), len(a.Nodes)),
		)
	})
}

func labelReasons(g Group) (count int) {
	for _, r := range g.Reasons {
		if r.Taint == nil {
			count++
		}
	}
	return count
}

// fix takes a function that gives the value which all of the nodes have for a label.
func fix(reasons []match.Reason, shared func(key string) (string, bool)) *patch.Placement {
	var p patch.Placement
	for _, r := range reasons {
		switch {
		case r.Taint != nil && !match.Transient(*r.Taint):
			p.Tolerations = append(p.Tolerations, toleration.ForTaint(*r.Taint).Core())
		case r.Cause == match.SelectorMismatch:
			value, isShared := shared(r.Requirement.Key)
			if !isShared {
				return nil
			}
			if p.NodeSelector == nil {
				p.NodeSelector = nodeselector.Labels{}
			}
			p.NodeSelector[r.Requirement.Key] = value
		default:
			return nil
		}
	}
	return &p
}
