package owner

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// adoptSite gives the first holding, which has no claims, those that it would have if it had kept a record while it
// wrote adopted. own is what the site holds now.
func adoptSite(own, adopted codec.Placement, all []holding) error {
	tolerationRules.adopt(own.Tolerations, adopted.Tolerations, holdersOf(all, tolerationClaims))
	labelRules.adopt(labelsOf(own.NodeSelector), labelsOf(adopted.NodeSelector), holdersOf(all, labelClaims))
	preferredRules.adopt(
		term.Preferred(own.NodeAffinity), term.Preferred(adopted.NodeAffinity), holdersOf(all, preferredClaims))

	return adoptRequired(term.Required(own.NodeAffinity), term.Required(adopted.NodeAffinity), all)
}

// adopt gives the first holder a claim to each adopted entry that the list has with that very value.
// One with another value has been overwritten since, and is the user's.
func (r rules[E]) adopt(list, adopted []E, holders []holder[E]) {
	s := r.newSettlement(list, holders)
	for _, e := range adopted {
		id := r.identity(e)

		// Other owners have taken the entry for the user's, and would leave it behind.
		for _, other := range s.others[id] {
			if other.Had != nil && r.sameValue(*other.Had, e) {
				other.Had = nil
			}
		}

		isThere := slices.ContainsFunc(s.indexes[id], func(i int) bool { return r.sameValue(list[i], e) })
		if !isThere || s.mine[id] != nil {
			continue
		}

		c := claim[E]{Want: e}
		if others := s.others[id]; len(others) > 0 {
			c.Had = others[0].Had
		}
		s.mine[id] = &c
		*holders[0].claims = append(*holders[0].claims, c)
	}
}

// adoptRequired gives the first holding a claim to a required affinity, if current has been narrowed by it.
func adoptRequired(current, adopted *corev1.NodeSelector, all []holding) error {
	if adopted == nil || !satisfies(current, adopted) {
		return nil
	}

	// This is what the other owners take for the user's. Without them it is current.
	users, err := usersPart(current, all)
	if err != nil {
		return err
	}
	if satisfies(users, adopted) {
		users, err = beforeNarrowing(users, adopted)
		if err != nil {
			return err
		}
	}

	all[0].Required = &requiredClaim{Want: adopted}
	for _, h := range all {
		if h.Required != nil {
			h.Required.Had = users
		}
	}
	return nil
}

// beforeNarrowing returns the selector from which narrowing by adopted has made current. It may be nil.
func beforeNarrowing(current, adopted *corev1.NodeSelector) (*corev1.NodeSelector, error) {
	products, err := productsOf(nil, []*corev1.NodeSelector{adopted})
	if err != nil {
		return nil, err
	}

	users := withoutAdded(current, products, true)
	if users == nil {
		return nil, nil
	}

	again, err := nodeselector.And(users, adopted)
	if err != nil {
		return nil, err
	}
	isMadeAgain := map[string]bool{}
	for _, t := range again.NodeSelectorTerms {
		isMadeAgain[term.Key(t)] = true
	}

	// Narrowing adds no term beside the user's. So one with only the adopted requirements was the user's too.
	for _, t := range current.NodeSelectorTerms {
		if !isMadeAgain[term.Key(t)] {
			users.NodeSelectorTerms = append(users.NodeSelectorTerms, t)
		}
	}
	return users, nil
}
