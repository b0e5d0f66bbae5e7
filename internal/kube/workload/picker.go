package workload

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
)

// Pick returns the placements of an object that some target picks. There are
// none for an object that is no workload, or is out of scope.
func (p *Pass) Pick(o manifest.Object) (Workload, *source.Error) {
	var d codec.Decoder
	kind, places := p.Places(o, &d.Faults)
	w, err := readPlaces(&d, o, kind, places)
	w.Fragment = p.Origin == PatchFile || p.Origin == FoundFile && isFragment(w)
	if p.LeavesToCatalog(o) {
		p.PassOver(o.ID, unplaced(o, kind, places, p.Catalog)...)
	}
	return w, err
}

// Places returns the places that the targets name in an object, each once.
func (p *Pass) Places(o manifest.Object, faults *manifest.Faults) (kind site.Kind, places []site.Place) {
	kind, known := p.Catalog.Lookup(o.APIVersion, o.Kind)
	for i := range p.matchers {
		m := &p.matchers[i]
		if !m.names(o) || p.leavesOut(o) {
			continue
		}
		named := kind.Sites
		if m.path != nil && (!known || !p.PathsArePrefixes) {
			named = p.atPath(m, o, kind)
		} else if !known && m.Kind != "" {
			m.unknown = p.Catalog.Unknown(o.APIVersion, o.Kind)
		}
		found := site.Locate(o.Root, kind, named, faults)
		m.matched = m.matched || len(found) > 0
		places = append(places, found...)
	}
	if len(places) > 0 {
		p.report.Picked++
	}
	return kind, site.Distinct(places)
}

// atPath returns the site that a target's path names in an object. Without a
// kind to vouch for it, the path must exist, unless the user named a file of values.
func (p *Pass) atPath(m *matcher, o manifest.Object, kind site.Kind) []site.Site {
	s := kind.SiteAt(m.path)
	isValues := o.Kind == "" && len(o.Path) == 0
	switch {
	case m.Kind != "", isValues && p.Origin == NamedFile:
	case len(m.path) > 0:
		s.Required = len(s.Path)
	case !isValues, p.Origin != AnyOrigin && !slices.ContainsFunc(codec.Names(), func(name string) bool { return o.Root.At(name) != nil }):
		// Every file has a top level, so that is no sign of a pod.
		return nil
	}
	return []site.Site{s}
}

// Excludes reports whether a kind is left out.
func (s Scope) Excludes(kind string) bool {
	return slices.ContainsFunc(s.ExcludeKinds, func(excluded string) bool { return strings.EqualFold(excluded, kind) })
}

func (s Scope) leavesOut(o manifest.Object) bool {
	return s.Excludes(o.Kind) || slices.ContainsFunc(o.Owners, func(owner manifest.ID) bool { return s.Excludes(owner.Kind) })
}

// TakesIn reports whether an object is in scope, whatever it holds.
func (p *Pass) TakesIn(o manifest.Object) bool {
	taken := false
	for i := range p.matchers {
		if m := &p.matchers[i]; m.names(o) && !p.leavesOut(o) {
			m.matched = m.matched || m.path == nil
			taken = true
		}
	}
	return taken
}

// LeavesToCatalog reports whether a target takes in an object, and has no path
// to say where its placement is.
func (p *Pass) LeavesToCatalog(o manifest.Object) bool {
	for i := range p.matchers {
		if m := &p.matchers[i]; m.path == nil && m.names(o) && !p.leavesOut(o) {
			return true
		}
	}
	return false
}

// NothingPicked returns an ErrNoMatch if the pass has found no workload.
func (p *Pass) NothingPicked() error {
	if p.report.Picked > 0 {
		return nil
	}
	return cmp.Or(cmp.Or(p.Report().TargetErrors...), source.Tagged(ErrNoMatch, "there is no workload of a known kind"))
}
