package owner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// holding is one owner's claims at one place.
type holding struct {
	owner string
	*siteRecord
}

func holdersOf[E entry](all []holding, claims func(*siteRecord) *[]claim[E]) (holders []holder[E]) {
	for _, h := range all {
		holders = append(holders, holder[E]{h.owner, claims(h.siteRecord)})
	}
	return holders
}

// settleSite gives the first holding its want in p, and brings all claims up to date.
func settleSite(p *codec.Placement, want codec.Placement, all []holding) error {
	before := all[0].want()
	if !selectsAlike(before, want) {
		if err := checkCompatible(want, all[1:]); err != nil {
			return err
		}
	}
	tolerations, tolerationsErr := tolerationRules.settle(p.Tolerations, want.Tolerations,
		holdersOf(all, func(s *siteRecord) *[]claim[corev1.Toleration] { return &s.Tolerations }))
	labels, labelsErr := labelRules.settle(labelsOf(p.NodeSelector), labelsOf(want.NodeSelector),
		holdersOf(all, func(s *siteRecord) *[]claim[label] { return &s.NodeSelector }))
	preferred, preferredErr := preferredRules.settle(term.Preferred(p.NodeAffinity), term.Preferred(want.NodeAffinity),
		holdersOf(all, func(s *siteRecord) *[]claim[corev1.PreferredSchedulingTerm] { return &s.Preferred }))
	required, requiredErr := settleRequired(term.Required(p.NodeAffinity), term.Required(want.NodeAffinity), all)
	if err := cmp.Or(tolerationsErr, labelsErr, preferredErr, requiredErr); err != nil {
		return err
	}
	if !before.Tolerations.Equal(wanted(all[0].Tolerations)) {
		tolerations = inWantedOrder(tolerations, all)
	}
	p.Tolerations = tolerations
	p.NodeSelector = selectorOf(labels)
	if affinity := term.Affinity(required, preferred); affinity != nil || p.Has(site.NodeAffinity) {
		p.NodeAffinity = affinity
	}
	return nil
}

func selectsAlike(a, b codec.Placement) bool {
	return maps.Equal(a.NodeSelector, b.NodeSelector) && nodeselector.Equal(term.Required(a.NodeAffinity), term.Required(b.NodeAffinity))
}

// checkCompatible refuses a want that, with the other owners', leaves no node.
// A want that leaves none by itself is nobody's conflict.
func checkCompatible(want codec.Placement, others []holding) error {
	if want.Unsatisfiable() {
		return nil
	}
	both := want.Clone()
	for _, other := range others {
		theirs := other.want()
		if theirs.Unsatisfiable() {
			continue
		}
		required, err := nodeselector.And(term.Required(both.NodeAffinity), term.Required(theirs.NodeAffinity))
		if err != nil {
			return err
		}
		maps.Copy(theirs.NodeSelector, both.NodeSelector)
		both = codec.Placement{NodeSelector: theirs.NodeSelector, NodeAffinity: term.Affinity(required, nil)}
		if both.Unsatisfiable() {
			return fmt.Errorf("%w: no node can satisfy both what is wanted and the node selector and affinity that %s owns", nodeselector.ErrConflict, other.owner)
		}
	}
	return nil
}

// inWantedOrder swaps the owner's own entries among their places, if otherwise an
// entry that stayed would decide an eviction that it now leaves to another.
func inWantedOrder(list toleration.List, all []holding) toleration.List {
	shared := map[string]bool{}
	for _, h := range all[1:] {
		for _, c := range h.Tolerations {
			shared[tolerationRules.identity(c.Want)] = true
		}
	}
	rank := map[string]int{}
	for i, c := range all[0].Tolerations {
		if id := tolerationRules.identity(c.Want); c.Had == nil && !shared[id] {
			rank[id] = i
		}
	}
	byRank := make([]*corev1.Toleration, len(all[0].Tolerations))
	var places []int
	for i := range list {
		if r, own := rank[tolerationRules.identity(list[i])]; own && byRank[r] == nil {
			byRank[r] = &list[i]
			places = append(places, i)
		}
	}
	ordered := slices.Clone(list)
	for i, t := range slices.DeleteFunc(byRank, func(t *corev1.Toleration) bool { return t == nil }) {
		ordered[places[i]] = *t
	}
	if ordered.Equal(list) || ordered.Equivalent(list) {
		return list
	}
	return ordered
}
