package chart

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
)

// Half of a change is often worse than none: a selector without its toleration leaves a pod no node.

// withholdFromHalfPlaced finds the workloads that a plan gives only a part of the change,
// and has later plans leave them as they are. It reports whether there are any.
func (s *search) withholdFromHalfPlaced(p plan) bool {
	found := false

	for _, specs := range byWorkload(s.specs) {
		reasons := s.whyMissed(p, specs)
		if len(reasons) == 0 || !slices.ContainsFunc(specs, p.changes) {
			continue
		}

		found = true
		for _, spec := range specs {
			spec.whyWithheld = append(reasons, "so it gets none of the change")
			spec.lacks = p.missedFields(spec)
			spec.want = spec.placement
		}
	}

	return found
}

// addUnfit adds the pod specs of a picked workload whose kind cannot hold all of the change.
func (s *search) addUnfit(specs []*renderedSpec, why error) {
	for _, rendered := range specs {
		s.specs = append(s.specs, &podSpec{
			renderedSpec: *rendered,
			picked:       true,
			want:         rendered.placement,
			change:       s.Change,
			whyWithheld:  []string{why.Error()},
			unfit:        true,
		})
	}
}

// changes reports whether the plan gives a pod spec any field that it needs.
func (p plan) changes(spec *podSpec) bool {
	fields := codec.Fields()

	return slices.ContainsFunc(fields[:], func(f site.Field) bool { return p.places(spec, f) })
}

// missedFields returns those that a pod spec still needs after the plan.
func (p plan) missedFields(spec *podSpec) []site.Field {
	fields := codec.Fields()

	return filter(fields[:], func(f site.Field) bool { return p.misses(spec, f) })
}

// whySpared says why a key that reaches a field which is to stay must not be written.
func (spec *podSpec) whySpared(f site.Field) string {
	target := workload.TargetOf(spec.object.ID)
	if spec.whyWithheld != nil {
		return fmt.Sprintf("also reaches %s, which cannot get all of the change", target)
	}

	return fmt.Sprintf("also reaches %s, whose %s is to stay as it is", target, f)
}
