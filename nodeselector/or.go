package nodeselector

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Or returns the selector for the nodes that a or b selects. A nil selector
// selects every node, so if either is nil the result is nil too. To join many,
// start from the first, or from a selector without terms, which selects no node.
//
// The result has the terms of a as they are, and then those of b that it lacks,
// so repeating Or changes nothing.
func Or(a, b *corev1.NodeSelector) *corev1.NodeSelector {
	if a == nil || b == nil {
		return nil
	}

	either := a.DeepCopy()
	has := termKeys(a)
	for _, t := range b.NodeSelectorTerms {
		if key := term.Key(t); !has[key] {
			has[key] = true
			either.NodeSelectorTerms = append(either.NodeSelectorTerms, *t.DeepCopy())
		}
	}
	return either
}
