package chart

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// needs reports whether the change makes a difference to a field.
func (spec *podSpec) needs(f site.Field) bool {
	return !sameField(f, spec.placement, spec.want)
}

// isDone reports whether a field is as it should be in another render. now is nil
// if the pod spec is gone from that.
func (spec *podSpec) isDone(f site.Field, now *renderedSpec) bool {
	if now == nil {
		return false
	}

	return spec.isWanted(f, now.placement) && spec.keepsPodAffinities(now)
}

// isWanted reports whether a field of a placement is what the pod spec should have.
//
// A label that the change takes away may have overridden one of the chart's. That one
// may come back, as long as the change has nothing against it.
func (spec *podSpec) isWanted(f site.Field, p codec.Placement) bool {
	if sameField(f, p, spec.want) {
		return true
	}
	if f != site.NodeSelector || !spec.needs(f) {
		return false
	}

	rest := p.Clone()
	for name := range spec.placement.NodeSelector {
		if _, stays := spec.want.NodeSelector[name]; !stays {
			delete(rest.NodeSelector, name)
		}
	}

	return sameField(f, rest, spec.want) && !alters(spec.change, f, p)
}

// alters reports whether a change makes a difference to a field of a placement, or fails on it.
func alters(c workload.Change, f site.Field, p codec.Placement) bool {
	outcome, err := c.Apply(p)

	return err != nil || !sameField(f, p, outcome.After)
}

// isSpared reports whether a field is to stay as it is, though the change would alter it.
// So it is with the selector of a kind that only gets the tolerations.
func (spec *podSpec) isSpared(f site.Field) bool {
	return !spec.needs(f) && alters(spec.change, f, spec.placement)
}

// isHarmed reports whether a field is neither what it was nor what it should be.
// The pod affinities count as part of the node affinity, since one key holds them all.
func (spec *podSpec) isHarmed(f site.Field, now *renderedSpec) bool {
	if now == nil {
		return true
	}
	if f == site.NodeAffinity && !spec.keepsPodAffinities(now) {
		return true
	}

	return !spec.isWanted(f, now.placement) && !sameField(f, now.placement, spec.placement)
}

func (spec *podSpec) keepsPodAffinities(now *renderedSpec) bool {
	for _, name := range codec.PodAffinities() {
		before := spec.fields.At("affinity", name)
		after := now.fields.At("affinity", name)

		bothEmpty := before.IsEmpty() && after.IsEmpty()
		if !bothEmpty && !tree.Equal(before, after) {
			return false
		}
	}

	return true
}

// losesOtherField reports whether a field that is no part of the placement is gone, as
// when a template spreads its pods only if they have no affinity. A field that merely
// differs does not count, since it may be random, or have a checksum of the values.
func (spec *podSpec) losesOtherField(now *renderedSpec) bool {
	for name, value := range spec.fields.Pairs() {
		if f, _, _ := site.FieldNamed(name.Text); f != "" {
			continue
		}
		if !value.IsEmpty() && now.fields.At(name.Text).IsEmpty() {
			return true
		}
	}

	return false
}

// sameField reports whether a field means the same in two placements. A template
// may put a list together in an order of its own.
func sameField(f site.Field, a, b codec.Placement) bool {
	switch f {
	case site.Tolerations:
		return sameTolerations(a.Tolerations, b.Tolerations)
	case site.NodeAffinity:
		return sameAffinity(a.NodeAffinity, b.NodeAffinity)
	default:
		return a.Same(f, b)
	}
}

// sameAffinity reports whether two node affinities allow the same nodes, and score them alike.
func sameAffinity(a, b *corev1.NodeAffinity) bool {
	return nodeselector.Equal(term.Required(a), term.Required(b)) && maps.Equal(weightsOf(a), weightsOf(b))
}

// weightsOf returns the weight of each preferred term, by the term's identity. The
// scheduler adds up the weights of a term that is given twice.
func weightsOf(a *corev1.NodeAffinity) map[string]int32 {
	weights := map[string]int32{}
	for _, t := range term.Preferred(a) {
		weights[term.Key(t.Preference)] += t.Weight
	}

	return weights
}

// sameTolerations reports whether two lists have the same entries, and also evict
// at the same times. Those depend on the order, since the first match decides.
func sameTolerations(a, b toleration.List) bool {
	if len(a.Without(b)) > 0 || len(b.Without(a)) > 0 {
		return false
	}

	return a.Equivalent(b)
}
