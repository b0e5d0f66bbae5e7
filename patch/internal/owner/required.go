package owner

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// requiredClaim is a required affinity that an owner wants, and the user's own.
// All of a site's claims have the same Had, and what was last written there is
// that narrowed by each Want, in the order of the owners' names.
type requiredClaim struct {
	Want *corev1.NodeSelector `json:"want"`
	Had  *corev1.NodeSelector `json:"had,omitempty"`
}

// settleRequired returns the required affinity in which the first holding has
// want, which may be nil. It brings every holding's claim up to date.
func settleRequired(current, want *corev1.NodeSelector, all []holding) (*corev1.NodeSelector, error) {
	mine := all[0].Required
	if mine == nil && want == nil || mine != nil && nodeselector.Equal(mine.Want, want) && satisfies(current, want) {
		return current, nil
	}
	base, err := usersPart(current, all)
	if err != nil {
		return nil, err
	}
	for _, h := range all {
		switch {
		case h.Required == nil:
		case satisfies(current, h.Required.Want):
			h.Required.Had = base
		default:
			h.Required = nil // there is nothing to undo, until its owner puts it back
		}
	}
	all[0].Required = nil
	if want != nil {
		all[0].Required = &requiredClaim{Want: want, Had: base}
	}
	next, err := narrow(base, wantsOf(all))
	if len(wantsOf(all)) > 0 && nodeselector.Equal(next, current) {
		return current, nil // respelling it would restart the pods
	}
	return next, err
}

// satisfies reports whether every term of current has all of some term of want.
func satisfies(current, want *corev1.NodeSelector) bool {
	both, err := nodeselector.And(current, want)
	return err == nil && nodeselector.Equal(both, current)
}

func wantsOf(all []holding) (wants []*corev1.NodeSelector) {
	byName := func(a, b holding) int { return strings.Compare(a.owner, b.owner) }
	for _, h := range slices.SortedFunc(slices.Values(all), byName) {
		if h.Required != nil {
			wants = append(wants, h.Required.Want)
		}
	}
	return wants
}

func narrow(base *corev1.NodeSelector, wants []*corev1.NodeSelector) (_ *corev1.NodeSelector, err error) {
	for _, want := range wants {
		base, err = nodeselector.And(base, want)
		if err != nil {
			return nil, err
		}
	}
	return base, nil
}

// usersPart returns current without what the owners have put into it.
func usersPart(current *corev1.NodeSelector, all []holding) (*corev1.NodeSelector, error) {
	first := slices.IndexFunc(all, func(h holding) bool { return h.Required != nil })
	if first < 0 || current == nil {
		return current, nil
	}
	had := all[first].Required.Had
	wants := wantsOf(all)
	written, err := narrow(had, wants)
	if err != nil || nodeselector.Equal(written, current) {
		return had, err
	}
	// Someone has changed it since, so undo each term that can still be traced.
	intact := !slices.ContainsFunc(wants, func(want *corev1.NodeSelector) bool { return !satisfies(current, want) })
	products, err := productsOf(had, wants)
	var rest corev1.NodeSelector
	seen := map[string]bool{}
	for _, t := range current.NodeSelectorTerms {
		for _, added := range addedTo(t, products, intact) {
			own := term.Without(t, added)
			key := term.Key(own)
			if !seen[key] && term.IsEmpty(own) == term.IsEmpty(t) {
				seen[key] = true
				rest.NodeSelectorTerms = append(rest.NodeSelectorTerms, own)
			}
		}
	}
	if len(rest.NodeSelectorTerms) == 0 {
		return nil, err
	}
	return &rest, err
}

// product is a term as it was written: one of the user's, and what the owners added to it.
type product struct{ users, added term.Set }

func productsOf(had *corev1.NodeSelector, wants []*corev1.NodeSelector) (products []product, _ error) {
	bases := []*corev1.NodeSelector{nil}
	if had != nil {
		bases = nil
		for i := range had.NodeSelectorTerms {
			bases = append(bases, &corev1.NodeSelector{NodeSelectorTerms: had.NodeSelectorTerms[i : i+1]})
		}
	}
	for _, base := range bases {
		users := term.SetOf(cmp.Or(base, &corev1.NodeSelector{}).NodeSelectorTerms...)
		written, err := narrow(base, wants)
		if err != nil {
			return nil, err
		}
		for _, t := range written.NodeSelectorTerms {
			products = append(products, product{users, term.SetOf(term.Without(t, users))})
		}
	}
	return products, nil
}

// addedTo returns the owners' requirements in a term, for each of the products
// that the term has the most of. If every want is intact, the user has edited
// only their own part, so that need not match.
func addedTo(t corev1.NodeSelectorTerm, products []product, intact bool) []term.Set {
	has := term.SetOf(t)
	found := []term.Set{nil}
	best := 0
	for _, p := range products {
		score := 0
		switch {
		case !has.Contains(p.added):
		case has.Contains(p.users):
			score = 1 + len(p.users) + len(p.added)
		case intact && best == 0:
			score = 1
		}
		if score > best {
			best = score
			found = nil
		}
		if score == best && score > 0 {
			found = append(found, p.added)
		}
	}
	return found
}
