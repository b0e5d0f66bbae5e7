package chart

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
)

// review compares what a plan gave with what it should have. If that is not all,
// it learns what it can for the next plan.
func (l *Lab) review(p plan) (harmless, canImprove bool) {
	type flaw struct {
		pod    *pod
		field  site.Field
		isHarm bool
	}
	var flaws []flaw
	harmless = true
	for i, pod := range l.pods {
		for _, f := range codec.Fields() {
			isHarm := pod.isHarmed(f, p.views[i]) || pod.losesOtherField(p.views[i]) && f == p.likeliestCause(pod)
			harmless = harmless && !isHarm
			wasAimedAt := slices.ContainsFunc(l.keys, func(k *key) bool { return k.field == f && k.unfit == "" && k.reaches(pod) })
			if isHarm || wasAimedAt && pod.needs(f) && !pod.isDone(f, p.views[i]) {
				flaws = append(flaws, flaw{pod, f, isHarm})
			}
		}
	}
	// A key may reach more, or less, once the keys beside it are not marked.
	if len(flaws) == 0 || l.probeAgain(p.keys) {
		return harmless, len(flaws) > 0
	}
	for _, f := range flaws {
		canImprove = l.callFor(f.pod, f.field, p) || f.isHarm && p.ruleOut(f.pod, f.field) || canImprove
	}
	if canImprove {
		return harmless, true
	}
	for _, k := range p.keys {
		if len(l.placedBy(k, p)) == 0 {
			k.unfit = fallsShort(k.field)
			canImprove = true
		}
	}
	return harmless, canImprove
}

func fallsShort(f site.Field) string {
	return "does not give it the " + string(f) + " that it should have"
}

// placedBy returns the workloads that needed a key, and have what they should.
func (l *Lab) placedBy(k *key, p plan) (ids []manifest.ID) {
	for i, pod := range l.pods {
		if k.reaches(pod) && pod.needs(k.field) && pod.isDone(k.field, p.views[i]) {
			ids = append(ids, pod.ID)
		}
	}
	return slices.Compact(ids)
}

// likeliestCause returns the field to blame for a pod's loss of some other field.
func (p plan) likeliestCause(pod *pod) site.Field {
	for _, f := range []site.Field{site.NodeAffinity, site.NodeSelector} {
		if slices.ContainsFunc(p.keys, func(k *key) bool { return k.field == f && k.reaches(pod) }) {
			return f
		}
	}
	return site.Tolerations
}

// callFor asks for the other keys that reach a picked pod, since a chart may merge them all.
func (l *Lab) callFor(pod *pod, f site.Field, p plan) (found bool) {
	for _, k := range l.keys {
		if k.reaches(pod) && pod.picked && k.field == f && !slices.Contains(p.keys, k) {
			_, changes := l.nextSupply(k)
			k.needed = changes && k.unfit == ""
			found = found || k.needed
		}
	}
	return found
}

// ruleOut marks the keys that may have harmed a pod: those that reach it, or else all for the field.
func (p plan) ruleOut(pod *pod, f site.Field) (found bool) {
	suspects := slices.DeleteFunc(slices.Clone(p.keys), func(k *key) bool { return k.field != f })
	reaches := func(k *key) bool { return k.reaches(pod) }
	isKnown := slices.ContainsFunc(suspects, reaches)
	for _, k := range suspects {
		if reaches(k) || !isKnown {
			k.unfit = fmt.Sprintf("would change more of %s than was asked for", workload.TargetOf(pod.ID))
			found = true
		}
	}
	return found
}
