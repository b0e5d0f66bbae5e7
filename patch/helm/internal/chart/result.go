package chart

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// Result is what [Place] found.
type Result struct {
	// Report is about the rendered manifests, which the user has no file of. So
	// its findings have no positions.
	workload.Report

	Values *tree.Node // the request's own if nothing is written
	Keys   []WrittenKey
	Placed int // how many of the picked workloads have all of the change, now or already
}

// WrittenKey is a key that has a new value, with the workloads that it places.
type WrittenKey struct {
	Path      []string
	Workloads []workload.Target
}

// resultOf says what writing a plan does, and what it leaves undone.
func (s *search) resultOf(p plan) Result {
	r := Result{Values: p.values}
	r.Findings = s.warningsAbout(p)

	for _, k := range p.keys {
		written := WrittenKey{Path: k.path}
		for _, id := range s.placedBy(k, p) {
			written.Workloads = append(written.Workloads, workload.TargetOf(id))
		}
		r.Keys = append(r.Keys, written)
	}

	for _, specs := range byWorkload(s.specs) {
		if specs[0].picked {
			s.addWorkload(&r, p, specs)
		}
	}

	// The pass has warned of what the change does to each picked workload. That
	// is true only of those that the new values do change.
	report := s.Pass.Report()
	for _, f := range report.Findings {
		if slices.ContainsFunc(r.Changed, func(t workload.Target) bool { return objectOf(t) == objectOf(f.Target) }) {
			r.Findings = append(r.Findings, f)
		}
	}
	r.PassedOver = append(r.PassedOver, report.PassedOver...)
	r.Findings = append(r.Findings, s.warnOfUnknownKinds(report.PassedOver)...)
	r.TargetErrors = report.TargetErrors

	return r
}

// objectOf returns the object that a target names.
func objectOf(t workload.Target) manifest.ID {
	return manifest.ID{APIVersion: t.APIVersion, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name}
}

// byWorkload groups the pod specs of each workload, which stand next to each other.
func byWorkload(specs []*podSpec) [][]*podSpec {
	var groups [][]*podSpec
	for i, spec := range specs {
		if i == 0 || spec.object.Root != specs[i-1].object.Root {
			groups = append(groups, nil)
		}

		last := len(groups) - 1
		groups[last] = append(groups[last], spec)
	}

	return groups
}

// addWorkload counts a picked workload in a result, given all of its pod specs.
func (s *search) addWorkload(r *Result, p plan, specs []*podSpec) {
	changed := slices.ContainsFunc(specs, p.changes)
	reasons := specs[0].whyWithheld
	if reasons == nil {
		reasons = s.whyMissed(p, specs)
	}

	target := workload.TargetOf(specs[0].object.ID)
	r.Picked++
	if changed {
		r.Changed = append(r.Changed, target)
	}
	if len(reasons) == 0 {
		if !specs[0].partial {
			r.Placed++
		}
		return
	}

	why := strings.Join(reasons, "; ")
	notPlaced := warning(finding.NoKey, "is not placed: "+why+"; a post-renderer can place it")
	switch {
	case specs[0].unfit:
		notPlaced = warning(finding.Schema, "is not placed: "+why+"; give this kind only the tolerations")
	case s.onlyRemoves():
		notPlaced = warning(finding.NoKey, "keeps the placement: "+why+"; a post-renderer can remove it")
	}
	notPlaced.Target = target
	r.PassedOver = append(r.PassedOver, notPlaced)
}

// onlyRemoves reports whether the change gives nothing to a workload that has nothing.
func (s *search) onlyRemoves() bool {
	outcome, err := s.Change.Apply(codec.Placement{})

	return err == nil && outcome.After.IsEmpty()
}

// whyMissed says why a plan does not give the pod specs of a workload each field that they need.
func (s *search) whyMissed(p plan, specs []*podSpec) []string {
	var reasons []string
	for _, spec := range specs {
		for _, f := range p.missedFields(spec) {
			reasons = append(reasons, s.whyNotPlaced(spec, f))
		}
	}

	return slices.Compact(reasons)
}

// whyNotPlaced says why a pod spec does not get a field that it needs.
func (s *search) whyNotPlaced(spec *podSpec, f site.Field) string {
	keys := keysReaching(s.keys, spec, f)
	if len(keys) == 0 {
		return "no key of the values was found that sets its " + string(f)
	}

	return site.Dotted(keys[0].path) + " " + cmp.Or(keys[0].ruledOut, fallsShort(f))
}
