package nodeselector

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Or returns a selector for the nodes that a or b selects. A nil selector selects every
// node, so the result is nil if either argument is nil. To join many selectors in a loop,
// start from the first one, or from a selector without terms, which selects no node.
//
// The result has the terms of a unchanged, followed by the terms of b that a lacks. So
// calling Or again with the same b changes nothing.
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
