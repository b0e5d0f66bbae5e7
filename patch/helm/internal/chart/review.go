package chart

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
)

// flaw is a field of a pod spec that a plan leaves wrong.
type flaw struct {
	specField

	isHarm bool // if not, the field merely stays as it was
}

func isHarmless(flaws []flaw) bool {
	return !slices.ContainsFunc(flaws, func(f flaw) bool { return f.isHarm })
}

// noteUnexplainedHarm records the harm that made the search give up on a plan, since no key is to blame for it.
func (s *search) noteUnexplainedHarm(flaws []flaw) {
	for _, f := range flaws {
		if f.isHarm {
			s.noteObstacle(anyField, fmt.Sprintf(
				"some keys were not written, since they would change the %s of %s, which was not asked for",
				f.field, workload.TargetOf(f.spec.object.ID)))
		}
	}
}

// flawsOf compares what a plan gave with what it should have. A field that no usable
// key reaches is no flaw, since no other plan could place it either.
func (s *search) flawsOf(p plan) []flaw {
	var flaws []flaw
	for _, spec := range s.specs {
		for _, f := range codec.Fields() {
			isHarm := p.harms(spec, f)
			isMissed := p.misses(spec, f) && s.hasUsableKey(spec, f)
			if isHarm || isMissed {
				flaws = append(flaws, flaw{specField: specField{spec: spec, field: f}, isHarm: isHarm})
			}
		}
	}

	return flaws
}

func (s *search) hasUsableKey(spec *podSpec, f site.Field) bool {
	return slices.ContainsFunc(keysReaching(s.keys, spec, f), func(k *key) bool { return k.ruledOut == "" })
}

// harms reports whether the plan's keys for one field are to blame for harm to a pod spec.
func (p plan) harms(spec *podSpec, f site.Field) bool {
	now := p.outcome.specs[spec]
	if spec.isHarmed(f, now) {
		return true
	}

	// A pod spec that is gone counts as harmed, so now is not nil here.
	return spec.losesOtherField(now) && f == p.likeliestCause(spec)
}

// likeliestCause returns the field to blame when a pod spec loses a field that is
// no part of the placement. Templates most often make one depend on the affinity.
func (p plan) likeliestCause(spec *podSpec) site.Field {
	for _, f := range []site.Field{site.NodeAffinity, site.NodeSelector} {
		if len(keysReaching(p.keys, spec, f)) > 0 {
			return f
		}
	}

	return site.Tolerations
}

// learnFrom notes in the keys what the flaws of a plan show. It reports whether the
// next plan may differ. It stops at the first remedy that has something to offer.
func (s *search) learnFrom(p plan, flaws []flaw) bool {
	// A key may reach more, or less, once the keys beside it are not marked.
	if s.probeAgain(p.keys) {
		return true
	}

	learned := false
	for _, f := range flaws {
		if s.remedy(p, f) {
			learned = true
		}
	}
	if learned {
		return true
	}

	for _, k := range p.keys {
		if len(s.placedBy(k, p)) == 0 {
			k.ruledOut = fallsShort(k.field)
			learned = true
		}
	}

	return learned
}

// remedy asks for more keys to mend a flaw, or else for fewer. It reports whether it did either.
func (s *search) remedy(p plan, f flaw) bool {
	if s.requireOtherKeys(p, f) {
		return true
	}
	if !f.isHarm {
		return false
	}

	return p.ruleOutCauses(f)
}

// requireOtherKeys has the next plan write the other usable keys that reach a flawed
// field, since the chart may merge them all. It reports whether there are any.
func (s *search) requireOtherKeys(p plan, f flaw) bool {
	found := false
	for _, k := range keysReaching(s.keys, f.spec, f.field) {
		if slices.Contains(p.keys, k) {
			continue
		}

		if _, ok := s.propose(k); ok {
			k.required = true
			found = true
		}
	}

	return found
}

// ruleOutCauses rules out the plan's keys that may have done some harm: those that reach
// the pod spec, or else all for that field. It reports whether there are any.
func (p plan) ruleOutCauses(harm flaw) bool {
	suspects := keysReaching(p.keys, harm.spec, harm.field)
	if len(suspects) == 0 {
		suspects = filter(p.keys, func(k *key) bool { return k.field == harm.field })
	}

	for _, k := range suspects {
		k.ruledOut = fmt.Sprintf("would change more of %s than was asked for", workload.TargetOf(harm.spec.object.ID))
	}

	return len(suspects) > 0
}

func fallsShort(f site.Field) string {
	return "does not give it the " + string(f) + " that it should have"
}

// placedBy returns the workloads that needed one of a plan's keys, and have what they should.
func (s *search) placedBy(k *key, p plan) []manifest.ID {
	var ids []manifest.ID
	for _, spec := range s.specs {
		if k.reaches(spec) && p.places(spec, k.field) {
			ids = append(ids, spec.object.ID)
		}
	}

	return slices.Compact(ids)
}
