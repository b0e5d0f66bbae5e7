package owner

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
)

// requiredClaim is a required affinity that an owner wants, and the user's own. It is stored in records.
//
// All of a site's claims have the same Had. What was last written to the site is Had, narrowed by each Want in the
// order of the owners' names.
type requiredClaim struct {
	Want *corev1.NodeSelector `json:"want"`
	Had  *corev1.NodeSelector `json:"had,omitempty"`
}

// settleRequired returns the required affinity in which the first holding has want, which may be nil.
// It brings every holding's claim up to date.
func settleRequired(current, want *corev1.NodeSelector, all []holding) (*corev1.NodeSelector, error) {
	mine := all[0]
	if isSettled(mine.Required, current, want) {
		return current, nil
	}

	users, err := usersPart(current, all)
	if err != nil {
		return nil, err
	}

	for _, other := range all[1:] {
		if other.Required == nil {
			continue
		}

		if satisfies(current, other.Required.Want) {
			other.Required.Had = users
		} else {
			other.Required = nil // someone has removed it, so there is nothing to undo until its owner puts it back
		}
	}

	mine.Required = nil
	if want != nil {
		mine.Required = &requiredClaim{Want: want, Had: users}
	}

	wants := wantsOf(all)
	next, err := narrow(users, wants)
	if err != nil {
		return nil, err
	}

	// Respelling it would restart the pods. Only the last release does that, to give the user their own spelling back.
	if len(wants) > 0 && nodeselector.Equal(next, current) {
		return current, nil
	}
	return next, nil
}

// isSettled reports whether an owner has what it wants already, given its claim, which may be nil.
func isSettled(mine *requiredClaim, current, want *corev1.NodeSelector) bool {
	if mine == nil {
		return want == nil
	}
	return nodeselector.Equal(mine.Want, want) && satisfies(current, want)
}

// satisfies reports whether every term of current has all of some term of want, so that narrowing changes nothing.
func satisfies(current, want *corev1.NodeSelector) bool {
	// And fails only if it cannot build the product, and then the product is not current.
	both, err := nodeselector.And(current, want)
	return err == nil && nodeselector.Equal(both, current)
}

// wantsOf returns the required affinities that are claimed, in the order of the owners' names. With that order, the
// result of narrowing does not depend on which owner acts.
func wantsOf(all []holding) []*corev1.NodeSelector {
	byName := func(a, b holding) int { return strings.Compare(a.owner, b.owner) }

	var wants []*corev1.NodeSelector
	for _, h := range slices.SortedFunc(slices.Values(all), byName) {
		if h.Required != nil {
			wants = append(wants, h.Required.Want)
		}
	}
	return wants
}

// narrow returns the selector for the nodes that base and all the wants select. A nil base selects every node.
func narrow(base *corev1.NodeSelector, wants []*corev1.NodeSelector) (*corev1.NodeSelector, error) {
	for _, want := range wants {
		narrowed, err := nodeselector.And(base, want)
		if err != nil {
			return nil, err
		}
		base = narrowed
	}
	return base, nil
}
