// Package release finds the objects that stand for workloads which they do not
// hold, and says where each keeps its values and its patches. These "releases"
// are Flux's HelmRelease and Kustomization, and Argo CD's Application and
// ApplicationSet.
//
// A caller lists those of a file with [All], and chooses one with [Pick]. An
// Application may have several sources, of which [Release.SourceFor] chooses the
// one to edit.
package release

import (
	"cmp"
	"fmt"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Release is one such object, in its document.
type Release struct {
	manifest.Object
	Document *manifest.Document
}

// IsHelmRelease reports whether r is Flux's HelmRelease.
func (r Release) IsHelmRelease() bool {
	return site.ReleaseOf(r.ID) == site.FluxHelmRelease
}

// IsKustomization reports whether r is Flux's Kustomization.
func (r Release) IsKustomization() bool {
	return site.ReleaseOf(r.ID) == site.FluxKustomization
}

// All returns the releases in a file that can be edited. It also returns the
// file's first document, which may be nil, for a caller that takes a file without
// releases for something else.
func All(file source.File) (all []Release, first *manifest.Document, _ error) {
	for d, err := range manifest.Read(file.Stream()) {
		if err != nil {
			return nil, nil, (*toleration.ParseError)(err)
		}

		first = cmp.Or(first, d)
		for o := range d.Objects() {
			if site.ReleaseOf(o.ID).IsEditable() {
				all = append(all, Release{Object: o, Document: d})
			}
		}
	}
	return all, first, nil
}

// IsNamed reports whether name stands for a release, as "name", "namespace/name" or "Kind/name".
func IsNamed(id manifest.ID, name string) bool {
	return name == id.Name || name == id.Namespace+"/"+id.Name || strings.EqualFold(name, id.Kind+"/"+id.Name)
}

// Pick returns the release with a name or, if that is empty, the only one.
func Pick(all []Release, name string) (Release, error) {
	var named []Release
	for _, r := range all {
		if name == "" || IsNamed(r.ID, name) {
			named = append(named, r)
		}
	}

	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return Release{}, fmt.Errorf(
			"%w: there are several releases; name one: %s", toleration.ErrAmbiguous, choices(named))
	case len(all) == 0:
		return Release{}, source.Tagged(
			workload.ErrNoMatch,
			"there is no release named %q; the file has no releases",
			name,
		)
	}
	return Release{}, source.Tagged(workload.ErrNoMatch, "no release is named %q; there is %s", name, choices(all))
}

// choices names the first few releases for a message.
func choices(all []Release) string {
	const most = 10

	var names []string
	for _, r := range all {
		names = append(names, workload.TargetOf(r.ID).String())
	}
	return spell.Or(spell.Few(names, most))
}

// Errorf returns an error about a node of the release, or about the whole of it
// if at is nil. The error wraps cause, which may be nil too.
func (r Release) Errorf(at *tree.Node, cause error, format string, args ...any) error {
	err := source.Tagged(cause, "%s: %s", workload.TargetOf(r.ID), fmt.Sprintf(format, args...))
	return r.locate(&source.Error{At: cmp.Or(at, r.Root).Start, Err: err})
}

func (r Release) locate(e *source.Error) error {
	return (*toleration.ParseError)(r.Document.Locate(e))
}

// Expect checks that a field can be written. It returns an error unless the field
// that steps lead to is absent or of the type, and all that is on the way is too.
func (r Release) Expect(steps []string, want tree.Type) error {
	parent := site.Site{Path: site.ParsePath(steps[:len(steps)-1])}
	name := steps[len(steps)-1]

	var faults manifest.Faults
	for _, at := range site.Locate(r.Root, site.Kind{}, []site.Site{parent}, &faults) {
		_, value := faults.Lookup(at.Node, at.Steps, name)
		faults.Expect(value, manifest.FieldPath(steps), want)
	}

	// The one fault that is not fatal is a field that overrides a "<<" merge, which is ordinary YAML.
	if fault := faults.FirstFatal(); fault != nil {
		return r.locate(fault)
	}
	return nil
}

// Doubts warns of what may override, or be overridden by, anything that is written into the release.
func (r Release) Doubts() manifest.Faults {
	var warnings manifest.Faults
	if r.isFragment() {
		warnings.Warn(r.Root, nil, finding.Fragment,
			"looks like a patch to another HelmRelease, so a new list here replaces that one's; edit that one instead")
	}
	if override := r.templateOverride(); override != nil {
		warnings.Warn(override, nil, finding.OtherPatch,
			"this overrides the template that was edited; check that it keeps the placement")
	}
	return warnings
}

// isFragment reports whether r is a HelmRelease that has neither an interval nor
// a chart. Flux requires both, so it can only be a kustomize patch to another one.
func (r Release) isFragment() bool {
	spec := r.Root.At("spec")
	required := cmp.Or(spec.At("interval"), spec.At("chartRef"), spec.At("chart", "spec", "chart"))
	return r.IsHelmRelease() && required == nil
}

// templateOverride returns what may change the sources in an ApplicationSet's
// template, or nil. That is a generator's own template, or else a templatePatch.
func (r Release) templateOverride() *tree.Node {
	override := r.Root.At("spec", "templatePatch")

	// Generators nest, as in a matrix.
	r.Root.At("spec", "generators").Walk(func(_ []string, key, value *tree.Node) bool {
		sources := cmp.Or(value.At("spec", "source"), value.At("spec", "sources"))
		if key.Text == "template" && sources != nil {
			override = key
		}
		return true
	})
	return override
}
