package workload

import (
	"cmp"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
)

// Picker decides which objects and places a scope means, and remembers which targets have matched.
type Picker struct {
	Scope

	matchers []matcher // one for each target, or one that matches everything
	picked   int       // how many objects had a place
}

func newPicker(s Scope) (Picker, error) {
	targets := s.Targets
	if len(targets) == 0 {
		targets = []Target{{}}
	}

	picker := Picker{Scope: s}
	for _, target := range targets {
		m, err := newMatcher(target)
		if err != nil {
			return Picker{}, err
		}

		m.matched = s.TargetsAreDestinations
		picker.matchers = append(picker.matchers, m)
	}

	return picker, nil
}

// Places returns the kind of an object, and the places that the targets name in it, each once.
func (p *Picker) Places(o manifest.Object, faults *manifest.Faults) (kind site.Kind, places []site.Place) {
	kind, _ = p.Catalog.Lookup(o.APIVersion, o.Kind)

	for i := range p.matchers {
		m := &p.matchers[i]
		if !p.selects(m, o) {
			continue
		}

		found := site.Locate(o.Root, kind, p.sitesFor(m, o, kind), faults)
		if len(found) > 0 {
			m.matched = true
		}

		places = append(places, found...)
	}

	if len(places) > 0 {
		p.picked++
	}

	return kind, site.Distinct(places)
}

// selects reports whether a target takes in an object that the scope does not leave out.
func (p *Picker) selects(m *matcher, o manifest.Object) bool {
	return m.names(o) && !p.leavesOut(o)
}

// sitesFor returns the sites that a target means in an object.
func (p *Picker) sitesFor(m *matcher, o manifest.Object, kind site.Kind) []site.Site {
	isKnown := len(kind.Sites) > 0

	switch {
	case isKnown && (m.path == nil || p.PathsArePrefixes):
		return kind.Sites
	case m.path != nil:
		return p.atPath(m, o, kind)
	case m.Kind != "":
		m.unknown = p.Catalog.Unknown(o.APIVersion, o.Kind)
	}

	return nil
}

// atPath returns the site that a target's path names in an object, or none. A missing path is
// created only if the target has a kind, or the user named a file of values. Otherwise one run over
// a folder would write it into every file.
func (p *Picker) atPath(m *matcher, o manifest.Object, kind site.Kind) []site.Site {
	s := kind.SiteAt(m.path)

	isValues := o.Kind == "" && len(o.Path) == 0
	isNamedValues := isValues && p.Origin == NamedFile
	if m.Kind != "" || isNamedValues {
		return []site.Site{s}
	}

	if len(m.path) > 0 {
		s.Required = len(s.Path)

		return []site.Site{s}
	}

	// Every file has a top level, so that alone is no sign of a pod.
	if isValues && (p.Origin == AnyOrigin || hasPlacementKey(o)) {
		return []site.Site{s}
	}

	return nil
}

func hasPlacementKey(o manifest.Object) bool {
	return slices.ContainsFunc(codec.Names(), func(name string) bool { return o.Root.At(name) != nil })
}

// TakesIn reports whether an object is in scope, whatever it holds. A target without a path then
// counts as having matched.
func (p *Picker) TakesIn(o manifest.Object) bool {
	isTaken := false

	for i := range p.matchers {
		m := &p.matchers[i]
		if !p.selects(m, o) {
			continue
		}

		isTaken = true
		if m.path == nil {
			m.matched = true
		}
	}

	return isTaken
}

// LeavesToCatalog reports whether a target takes in an object, and has no path to say where its
// placement is.
func (p *Picker) LeavesToCatalog(o manifest.Object) bool {
	for i := range p.matchers {
		m := &p.matchers[i]
		if m.path == nil && p.selects(m, o) {
			return true
		}
	}

	return false
}

// NothingPicked returns an ErrNoMatch if no workload has been found.
func (p *Picker) NothingPicked() error {
	if p.picked > 0 {
		return nil
	}

	if err := cmp.Or(p.targetErrors()...); err != nil {
		return err
	}

	return source.Tagged(ErrNoMatch, "there is no workload of a known kind")
}

// targetErrors has an element for each target, which is nil if the target has picked something.
func (p *Picker) targetErrors() []error {
	var errs []error
	for i := range p.Targets {
		errs = append(errs, p.matchers[i].unmatched(p.Catalog))
	}

	return errs
}
