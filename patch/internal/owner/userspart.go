package owner

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// usersPart returns the required affinity current without what the owners have put into it.
//
// Usually nobody has touched it, and the answer is in the claims. Otherwise each term is traced back. Say that the user
// had "zone=a", an owner wanted "gpu", and the user has since changed the result to "zone=b, gpu". The owner's "gpu" is
// taken out of that term, which leaves "zone=b".
func usersPart(current *corev1.NodeSelector, all []holding) (*corev1.NodeSelector, error) {
	first := slices.IndexFunc(all, func(h holding) bool { return h.Required != nil })
	if first < 0 || current == nil {
		return current, nil
	}

	had := all[first].Required.Had
	wants := wantsOf(all)
	written, err := narrow(had, wants)
	if err != nil {
		return nil, err
	}
	if nodeselector.Equal(written, current) {
		return had, nil
	}

	products, err := productsOf(had, wants)
	if err != nil {
		return nil, err
	}
	isLost := func(want *corev1.NodeSelector) bool { return !satisfies(current, want) }
	return withoutAdded(current, products, !slices.ContainsFunc(wants, isLost)), nil
}

// product is a term as the owners wrote it: one of the user's, and what the owners added to it.
type product struct {
	users term.Set
	added term.Set
}

// productsOf returns the terms that come of narrowing the user's affinity, which may be nil, by the wants.
func productsOf(had *corev1.NodeSelector, wants []*corev1.NodeSelector) ([]product, error) {
	if had == nil {
		return appendProducts(nil, nil, wants)
	}

	var products []product
	for i := range had.NodeSelectorTerms {
		oneTerm := &corev1.NodeSelector{NodeSelectorTerms: had.NodeSelectorTerms[i : i+1]}

		more, err := appendProducts(products, oneTerm, wants)
		if err != nil {
			return nil, err
		}
		products = more
	}
	return products, nil
}

// appendProducts is productsOf for a base that has one term, or is nil.
func appendProducts(products []product, base *corev1.NodeSelector, wants []*corev1.NodeSelector) ([]product, error) {
	written, err := narrow(base, wants)
	if err != nil {
		return nil, err
	}

	var users term.Set
	if base != nil {
		users = term.SetOf(base.NodeSelectorTerms...)
	}
	for _, t := range written.NodeSelectorTerms {
		products = append(products, product{users: users, added: term.SetOf(term.Without(t, users))})
	}
	return products, nil
}

// withoutAdded takes the owners' requirements out of each term that can be traced to a product. It returns nil if no
// term is left. wantsAreIntact says that current still satisfies every owner's want.
func withoutAdded(current *corev1.NodeSelector, products []product, wantsAreIntact bool) *corev1.NodeSelector {
	var terms []corev1.NodeSelectorTerm
	seen := map[string]bool{}
	for _, t := range current.NodeSelectorTerms {
		for _, added := range addedTo(t, products, wantsAreIntact) {
			own := term.Without(t, added)

			// A term that was all the owners' goes. Left empty, it would select no node.
			if term.IsEmpty(own) && !term.IsEmpty(t) {
				continue
			}

			// A want with several terms made several products of each of the user's.
			if key := term.Key(own); !seen[key] {
				seen[key] = true
				terms = append(terms, own)
			}
		}
	}

	if len(terms) == 0 {
		return nil
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

// addedTo returns the owners' requirements in a term, once for each of the products that match it best.
// If none matches, the term is all the user's, and the result is one empty set.
func addedTo(t corev1.NodeSelectorTerm, products []product, wantsAreIntact bool) []term.Set {
	has := term.SetOf(t)

	var best []term.Set
	bestScore := 0
	for _, p := range products {
		if !has.Contains(p.added) {
			continue
		}

		// The largest product that the term has in full is its most likely origin.
		if has.Contains(p.users) {
			score := 1 + len(p.users) + len(p.added)
			if score > bestScore {
				bestScore = score
				best = nil
			}
			if score == bestScore {
				best = append(best, p.added)
			}
			continue
		}

		// If every want is intact, the user has edited only their own part, so that part need not match.
		// The first such product counts, until one matches in full.
		if wantsAreIntact && bestScore == 0 {
			bestScore = 1
			best = []term.Set{p.added}
		}
	}

	if best == nil {
		return []term.Set{nil}
	}
	return best
}
