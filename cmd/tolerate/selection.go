package main

import (
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

// selection is the workloads that a run is about. The library reports on one
// file at a time, so it also remembers which targets have matched in any file.
type selection struct {
	scope patch.Scope
	// These two have an element for each of the scope's targets.
	combinations []combination
	unmatched    []error // why it has matched nothing so far, or nil once it has
}

func newSelection(scope patch.Scope, combinations []combination) *selection {
	s := &selection{scope: scope, combinations: combinations}
	for _, c := range combinations {
		s.scope.Targets = append(s.scope.Targets, c.target)
		s.unmatched = append(s.unmatched, patch.ErrNoMatch)
	}

	return s
}

// scopeFor returns the scope for reading one file.
func (s *selection) scopeFor(f walk.File) patch.Scope {
	scope := s.scope
	scope.Origin = f.Origin

	return scope
}

// record takes the report on one more file.
func (s *selection) record(report patch.Report) {
	for i, err := range report.TargetErrors {
		switch {
		case err == nil:
			s.unmatched[i] = nil
		case s.unmatched[i] == nil:
			// It has matched in an earlier file.
		case errors.Is(s.unmatched[i], patch.ErrUnknownKind):
			// An earlier file has the object, but its kind is not known. That is the more helpful reason.
		default:
			s.unmatched[i] = err
		}
	}
}

// checkMatches returns an error if no target has matched. Otherwise it warns of each
// value of a flag that had no part in any match, since that is most likely a typo.
func (s *selection) checkMatches(a *app) error {
	if len(s.unmatched) > 0 && !slices.Contains(s.unmatched, nil) {
		return s.unmatched[0]
	}

	matched := map[string]bool{}
	for i, c := range s.combinations {
		for _, value := range c.values {
			matched[value] = matched[value] || s.unmatched[i] == nil
		}
	}

	for _, value := range slices.Sorted(maps.Keys(matched)) {
		if !matched[value] {
			line := "warning: " + value + " matches no workload"
			a.warnings.add(warning{code: finding.NoMatch, subject: value, line: line})
			a.warnings.keep(&a.warnings.others, remark{Code: finding.NoMatch, Message: value + " matches no workload"})
		}
	}

	return nil
}
