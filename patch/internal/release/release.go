// Package release finds the objects that stand for workloads which they do not
// hold, and says where each keeps its values and its patches: Flux's HelmRelease
// and Kustomization, and Argo CD's Application and ApplicationSet.
package release

import (
	"cmp"
	"fmt"
	"slices"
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
func (r Release) IsHelmRelease() bool { return site.ReleaseOf(r.ID) == site.FluxHelmRelease }

// IsKustomization reports whether r is Flux's Kustomization.
func (r Release) IsKustomization() bool { return site.ReleaseOf(r.ID) == site.FluxKustomization }

// All returns the releases in a file, and its first document, which may be nil.
func All(file source.File) (all []Release, first *manifest.Document, _ error) {
	for d, err := range manifest.Read(file.Stream()) {
		if err != nil {
			return nil, nil, (*toleration.ParseError)(err)
		}
		first = cmp.Or(first, d)
		for o := range d.Objects() {
			if site.ReleaseOf(o.ID).IsEditable() {
				all = append(all, Release{o, d})
			}
		}
	}
	return all, first, nil
}

// IsNamed reports whether name is the release's, alone or after its namespace or its kind and a slash.
func IsNamed(id manifest.ID, name string) bool {
	return name == id.Name || name == id.Namespace+"/"+id.Name || strings.EqualFold(name, id.Kind+"/"+id.Name)
}

// Pick returns the release with a name or, if that is empty, the only one.
func Pick(all []Release, name string) (Release, error) {
	named := slices.DeleteFunc(slices.Clone(all), func(r Release) bool { return name != "" && !IsNamed(r.ID, name) })
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return Release{}, fmt.Errorf("%w: there are several releases; name one: %s", toleration.ErrAmbiguous, list(named))
	case len(all) == 0:
		return Release{}, source.Tagged(workload.ErrNoMatch, "there is no release, and so none is named %q", name)
	}
	return Release{}, source.Tagged(workload.ErrNoMatch, "no release is named %q; there is %s", name, list(all))
}

func list(all []Release) string {
	const most = 10
	var names []string
	for _, r := range all {
		names = append(names, workload.TargetOf(r.ID).String())
	}
	return spell.Or(spell.Few(names, most))
}

// Errorf returns an error about a node of the release.
func (r Release) Errorf(at *tree.Node, cause error, format string, args ...any) error {
	err := source.Tagged(cause, "%s: %s", workload.TargetOf(r.ID), fmt.Sprintf(format, args...))
	return (*toleration.ParseError)(r.Document.Locate(&source.Error{At: cmp.Or(at, r.Root).Start, Err: err}))
}

// Expect returns an error unless what a path leads to is absent or of a type, with maps on the way.
func (r Release) Expect(steps []string, want tree.Type) error {
	var faults manifest.Faults
	for _, at := range site.Locate(r.Root, site.Kind{}, []site.Site{{Path: site.ParsePath(steps[:len(steps)-1])}}, &faults) {
		_, n := faults.Lookup(at.Node, at.Steps, steps[len(steps)-1])
		faults.Expect(n, manifest.FieldPath(steps), want)
	}
	if fault := faults.FirstFatal(); fault != nil {
		return (*toleration.ParseError)(r.Document.Locate(fault))
	}
	return nil
}

// Doubts warns of what may override, or be overridden by, anything that is written into the release.
func (r Release) Doubts() (warnings manifest.Faults) {
	spec := r.Root.At("spec")
	if r.IsHelmRelease() && spec.At("interval") == nil && spec.At("chartRef") == nil && spec.At("chart", "spec", "chart") == nil {
		warnings.Warn(r.Root, nil, finding.Fragment, "looks like a patch to another HelmRelease, whose lists a new one here replaces; place that one instead")
	}
	overrides := spec.At("templatePatch")
	spec.At("generators").Walk(func(_ []string, key, value *tree.Node) bool {
		if key.Text == "template" && cmp.Or(value.At("spec", "source"), value.At("spec", "sources")) != nil {
			overrides = key
		}
		return true
	})
	if overrides != nil {
		warnings.Warn(overrides, nil, finding.OtherPatch, "this changes the template that was edited; see that it keeps the placement")
	}
	return warnings
}
