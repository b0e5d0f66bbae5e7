package chart

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
)

// obstacle is something that kept the search from trying all that it might have.
type obstacle struct {
	field   site.Field // that it may have kept from a workload, or anyField
	message string
}

const anyField site.Field = ""

// noteObstacle records an obstacle, once however often the search meets it.
func (s *search) noteObstacle(f site.Field, message string) {
	o := obstacle{field: f, message: message}
	if !slices.Contains(s.obstacles, o) {
		s.obstacles = append(s.obstacles, o)
	}
}

// warningsAbout says what was not seen or not tried on the way to the plan that is written.
func (s *search) warningsAbout(p plan) []workload.Finding {
	var warnings []workload.Finding

	for _, message := range s.unseen {
		warnings = append(warnings, warning(finding.UnseenValues, message))
	}
	warnings = append(warnings, s.warnOfOtherUses(p)...)

	// The plan does no harm, so these are workloads that were not there before.
	for _, err := range p.outcome.unreadable {
		warnings = append(warnings, warning(finding.UnseenValues, fmt.Sprintf(
			"the new values add a workload that cannot be read (%s); check that you want it", brief(err))))
	}

	// Where the plan's own render shows every workload to have a field, an obstacle
	// has cost nothing but perhaps a shorter plan, and is not worth a warning.
	lacking := s.fieldsLacking(p)
	for _, o := range s.obstacles {
		if lacking[o.field] {
			warnings = append(warnings, warning(finding.NoKey, o.message+"; a post-renderer can place what is left"))
		}
	}

	return warnings
}

// fieldsLacking returns the fields that some pod spec still needs after a plan. If there
// is one, anyField is among them.
func (s *search) fieldsLacking(p plan) map[site.Field]bool {
	lacking := map[site.Field]bool{}
	for _, spec := range s.specs {
		for _, f := range codec.Fields() {
			if p.misses(spec, f) || slices.Contains(spec.lacks, f) {
				lacking[f] = true
				lacking[anyField] = true
			}
		}
	}

	return lacking
}

// warning returns a finding that has no position and no target.
func warning(code, message string) workload.Finding {
	return workload.Finding{Fault: manifest.Fault{Code: code, Warning: true, Message: message}}
}

// brief fits an error into one line of a warning. A chart's own may fill a page.
func brief(err error) string {
	const maxLength = 300

	line := []rune(strings.Join(strings.Fields(err.Error()), " "))
	if len(line) > maxLength {
		return string(line[:maxLength]) + "…"
	}

	return string(line)
}
