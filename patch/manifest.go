package patch

import (
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
)

// Workload is one placement that [Find] found in a manifest. An object with several pod
// specs gives a Workload for each.
type Workload struct {
	Target    Target    `json:"target"` // the object, with the path of the pod spec
	Placement Placement `json:"placement"`
	Line      int       `json:"line"` // the line of the pod spec's key, from 1
}

// Find returns the placements in YAML or JSON manifests, in the order of the text. It
// includes empty placements.
//
// With no targets, it takes every workload of a known kind. If a target matches nothing,
// the error wraps [ErrNoMatch].
func Find(src []byte, ts ...Target) ([]Workload, error) {
	return Scope{Targets: ts}.findAllTargets(src)
}

// findAllTargets is [Scope.Find] for a caller that gets no report.
func (s Scope) findAllTargets(src []byte) ([]Workload, error) {
	found, report, err := s.Find(src)
	if _, err := requireMatches(nil, report, err); err != nil {
		return nil, err
	}

	return found, nil
}

// Find is like the function [Find], for the workloads that the scope selects. The report
// names each object that seems to make pods but was not read.
func (s Scope) Find(src []byte) ([]Workload, Report, error) {
	var found []Workload
	collect := func(pass *workload.Pass, file source.File) ([]byte, error) {
		for d := range pass.Documents(file.Stream()) {
			found = append(found, workloadsIn(pass, d)...)
		}

		return nil, pass.Err
	}

	_, report, err := runPass(bridge.Scope(s), src, collect)
	if err != nil {
		return nil, report, err
	}

	return found, report, nil
}

// workloadsIn returns the placements that a pass picks in one document.
func workloadsIn(pass *workload.Pass, d *manifest.Document) []Workload {
	var found []Workload
	var offsets []int
	for w := range pass.Workloads(d) {
		for _, r := range w.Readings {
			found = append(found, Workload{Target: Target(w.TargetAt(&r)), Placement: Placement(r.Own)})
			offsets = append(offsets, r.Near.Start)
		}
	}

	// Asking for all positions at once reads the text once, however many items a list has.
	for i, position := range d.Positions(offsets) {
		found[i].Line = position.Line
	}

	return found
}

// EditYAML applies a change to the workloads in YAML or JSON manifests. It returns the new
// text, and the objects that changed.
//
// It keeps every other byte: comments, quoting, indentation, line ends and the encoding. It
// parses its own result, and returns an error unless that is exactly the intended object.
// For example, it refuses to edit a list that an alias shares with another object.
//
// Targets work as in [Find]. With no targets, objects of unknown kinds are left as they are.
// Use [Scope.EditYAML] to learn which of those seem to hold a pod spec.
func EditYAML(src []byte, c Change, ts ...Target) (out []byte, changed []Target, err error) {
	return Scope{Targets: ts}.editAllTargets(src, c)
}

// editAllTargets is [EditYAML] for a scope, so a target that picks nothing is an error.
func (s Scope) editAllTargets(src []byte, c Change) ([]byte, []Target, error) {
	out, report, err := s.EditYAML(src, c)
	if _, err := requireMatches(out, report, err); err != nil {
		return nil, nil, err
	}

	return out, report.Changed, nil
}

// EditYAML is like the function [EditYAML], for the workloads that the scope selects. The
// report lists the objects that changed, and those that were left alone.
func (s Scope) EditYAML(src []byte, c Change) ([]byte, Report, error) {
	return runPass(bridge.Scope(s), src, func(pass *workload.Pass, file source.File) ([]byte, error) {
		out := pass.Edit(file, bridge.Change(c))
		return out, pass.Err
	})
}
