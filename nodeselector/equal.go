package nodeselector

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// Equal reports whether two selectors have the same terms, whatever the order of
// terms, expressions and values, and however often one is repeated. A nil
// selector selects every node, so it equals only nil.
func Equal(a, b *corev1.NodeSelector) bool {
	if a == nil || b == nil {
		return a == b
	}
	return maps.Equal(termKeys(a), termKeys(b))
}

// termKeys returns the set of the identities of a selector's terms.
func termKeys(s *corev1.NodeSelector) map[string]bool {
	keys := make(map[string]bool, len(s.NodeSelectorTerms))
	for _, t := range s.NodeSelectorTerms {
		keys[term.Key(t)] = true
	}
	return keys
}
