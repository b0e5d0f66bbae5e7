package owner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// holding is one owner's claims at one site. In a list of holdings, the first is that of the owner that is acting.
type holding struct {
	owner string
	*siteRecord
}

func (h holding) hasClaims() bool {
	return !h.isEmpty()
}

// holdersOf returns each holding's claims on one list, which claimsOf picks.
func holdersOf[E entry](all []holding, claimsOf func(*siteRecord) *[]claim[E]) []holder[E] {
	var holders []holder[E]
	for _, h := range all {
		holders = append(holders, holder[E]{owner: h.owner, claims: claimsOf(h.siteRecord)})
	}
	return holders
}

func tolerationClaims(s *siteRecord) *[]claim[corev1.Toleration]             { return &s.Tolerations }
func labelClaims(s *siteRecord) *[]claim[label]                              { return &s.NodeSelector }
func preferredClaims(s *siteRecord) *[]claim[corev1.PreferredSchedulingTerm] { return &s.Preferred }

// settleSite gives the first holding its want in p, and brings all claims up to date.
func settleSite(p *codec.Placement, want codec.Placement, all []holding) error {
	// Only a new want can be the cause of a conflict. An owner that changes nothing is not to blame for one.
	before := all[0].want()
	if !selectsAlike(before, want) {
		if err := checkCompatible(want, all[1:]); err != nil {
			return err
		}
	}

	tolerations, tolerationsErr := tolerationRules.settle(
		p.Tolerations, want.Tolerations, holdersOf(all, tolerationClaims))
	labels, labelsErr := labelRules.settle(
		labelsOf(p.NodeSelector), labelsOf(want.NodeSelector), holdersOf(all, labelClaims))
	preferred, preferredErr := preferredRules.settle(
		term.Preferred(p.NodeAffinity), term.Preferred(want.NodeAffinity), holdersOf(all, preferredClaims))
	required, requiredErr := settleRequired(term.Required(p.NodeAffinity), term.Required(want.NodeAffinity), all)
	if err := cmp.Or(tolerationsErr, labelsErr, preferredErr, requiredErr); err != nil {
		return err
	}

	// An unchanged want writes nothing, even if the user has reordered the list.
	if !before.Tolerations.Equal(wanted(all[0].Tolerations)) {
		tolerations = inWantedOrder(tolerations, all)
	}
	p.Tolerations = tolerations
	p.NodeSelector = selectorOf(labels)
	p.NodeAffinity = term.Replace(p.NodeAffinity, required, preferred)
	return nil
}

// selectsAlike reports whether two placements have the same node selector and required affinity.
func selectsAlike(a, b codec.Placement) bool {
	return maps.Equal(a.NodeSelector, b.NodeSelector) &&
		nodeselector.Equal(term.Required(a.NodeAffinity), term.Required(b.NodeAffinity))
}

// checkCompatible refuses a want that, together with the other owners', leaves no node.
// A want that leaves none by itself is no conflict between owners.
func checkCompatible(want codec.Placement, others []holding) error {
	if want.Unsatisfiable() {
		return nil
	}

	together := want
	for _, other := range others {
		theirs := other.want()
		if theirs.Unsatisfiable() {
			continue
		}

		required, err := nodeselector.And(term.Required(together.NodeAffinity), term.Required(theirs.NodeAffinity))
		if err != nil {
			return err
		}

		// Two values for one label are left to labelRules, whose error names both.
		selector := theirs.NodeSelector
		maps.Copy(selector, together.NodeSelector)

		together = codec.Placement{NodeSelector: selector, NodeAffinity: term.Affinity(required, nil)}
		if together.Unsatisfiable() {
			return fmt.Errorf("%w: no node can satisfy both what is wanted and the node selector and affinity "+
				"that %s owns", nodeselector.ErrConflict, other.owner)
		}
	}
	return nil
}

// inWantedOrder puts the tolerations that are the acting owner's alone into the order of its want, in the positions
// that they have between them. Eviction goes by the first entry that matches, so an entry that stayed could otherwise
// hide a new one. The list stays as it is if the order makes no difference.
func inWantedOrder(list toleration.List, all []holding) toleration.List {
	rank := ownRanks(all)

	var ranks []int
	isOwn := make([]bool, len(list))
	byRank := make([]*corev1.Toleration, len(all[0].Tolerations))
	for i := range list {
		// A later entry of the same identity is the user's.
		r, isRanked := rank[tolerationRules.identity(list[i])]
		if isRanked && byRank[r] == nil {
			byRank[r] = &list[i]
			isOwn[i] = true
			ranks = append(ranks, r)
		}
	}
	slices.Sort(ranks)

	var ordered toleration.List
	placed := 0
	placeUpTo := func(r int) {
		for ; placed <= r; placed++ {
			if byRank[placed] != nil {
				ordered = append(ordered, *byRank[placed])
			}
		}
	}

	for i, t := range list {
		if isOwn[i] {
			placeUpTo(ranks[0])
			ranks = ranks[1:]
			continue
		}

		// An entry must stay ahead of the user's with its identity, or it would no longer be in force.
		if r, isRanked := rank[tolerationRules.identity(t)]; isRanked {
			placeUpTo(r)
		}
		ordered = append(ordered, t)
	}

	// Equal is much the cheaper test, and nearly always the one that holds.
	if ordered.Equal(list) || ordered.Equivalent(list) {
		return list
	}
	return ordered
}

// ownRanks returns, by identity, the index in the acting owner's want of each toleration that neither the user had nor
// another owner claims.
func ownRanks(all []holding) map[string]int {
	rank := map[string]int{}
	for i, c := range all[0].Tolerations {
		if c.Had == nil {
			rank[tolerationRules.identity(c.Want)] = i
		}
	}

	for _, other := range all[1:] {
		for _, c := range other.Tolerations {
			delete(rank, tolerationRules.identity(c.Want))
		}
	}
	return rank
}
