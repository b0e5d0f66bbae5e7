package patch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// hasAffinity reports whether the node affinity says anything.
func (p *Placement) hasAffinity() bool {
	return codec.Placement(*p).Has(site.NodeAffinity)
}

// addAffinity is the part of [Add] that is about the node affinity.
func (p *Placement) addAffinity(added *corev1.NodeAffinity) error {
	required, err := nodeselector.And(term.Required(p.NodeAffinity), term.Required(added))
	if err != nil {
		return err
	}

	p.NodeAffinity = term.Replace(
		p.NodeAffinity,
		required,
		mergePreferred(term.Preferred(p.NodeAffinity), term.Preferred(added)),
	)

	return nil
}

// removeAffinity is the part of [Remove] that is about the node affinity.
func (p *Placement) removeAffinity(unwanted *corev1.NodeAffinity) {
	required := withoutRequired(term.Required(p.NodeAffinity), term.Required(unwanted))
	preferred := withoutPreferred(term.Preferred(p.NodeAffinity), term.Preferred(unwanted))

	p.NodeAffinity = term.Replace(p.NodeAffinity, required, preferred)
}

// indexPreferred returns where each term first stands in a list, by the term's identity.
func indexPreferred(terms []corev1.PreferredSchedulingTerm) map[string]int {
	first := map[string]int{}
	for i, t := range slices.Backward(terms) {
		first[term.Key(t.Preference)] = i
	}

	return first
}

// mergePreferred appends the terms that have lacks, and gives the others their new
// weights. The scheduler adds up the weights of a term that is there twice, so none
// is repeated. If added repeats one itself, the first counts.
func mergePreferred(have, added []corev1.PreferredSchedulingTerm) []corev1.PreferredSchedulingTerm {
	merged := slices.Clone(have)
	existing := indexPreferred(have)

	// A list may have a term twice, in different spellings. If either has the weight
	// already, changing the other would only restart the pods.
	weights := map[string][]int32{}
	for _, t := range have {
		key := term.Key(t.Preference)
		weights[key] = append(weights[key], t.Weight)
	}

	seen := map[string]bool{}
	for _, t := range added {
		key := term.Key(t.Preference)
		if seen[key] {
			continue
		}
		seen[key] = true

		if slices.Contains(weights[key], t.Weight) {
			continue
		}

		if i, ok := existing[key]; ok {
			merged[i].Weight = t.Weight
		} else {
			merged = append(merged, *t.DeepCopy())
		}
	}

	return merged
}

// withoutPreferred returns the terms of have that are not unwanted, whatever their weights.
func withoutPreferred(have, unwanted []corev1.PreferredSchedulingTerm) []corev1.PreferredSchedulingTerm {
	index := indexPreferred(unwanted)

	return slices.DeleteFunc(slices.Clone(have), func(t corev1.PreferredSchedulingTerm) bool {
		_, isUnwanted := index[term.Key(t.Preference)]
		return isUnwanted
	})
}

// withoutRequired drops each requirement of unwanted from every term of have.
func withoutRequired(have, unwanted *corev1.NodeSelector) *corev1.NodeSelector {
	if have == nil || unwanted == nil {
		return have
	}

	requirements := term.SetOf(unwanted.NodeSelectorTerms...)

	var terms []corev1.NodeSelectorTerm
	shortened := map[string]bool{}
	for _, t := range have.NodeSelectorTerms {
		rest := term.Without(t, requirements)
		key := term.Key(rest)
		if key == term.Key(t) {
			terms = append(terms, rest)
			continue
		}

		// This alternative now admits every node. An empty term cannot say so, since it selects none.
		if term.IsEmpty(rest) {
			return nil
		}

		// Adding several alternatives makes a copy of a term for each. Here they become one again.
		if !shortened[key] {
			shortened[key] = true
			terms = append(terms, rest)
		}
	}

	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}
