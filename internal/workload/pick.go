package workload

import (
	"cmp"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
)

// Pick returns the placements of an object that some target picks. There are
// none for an object that is no workload, or is out of scope.
func (p *Pass) Pick(o manifest.Object) (Workload, *source.Error) {
	var d codec.Decoder
	kind, places := p.Places(o, &d.Faults)
	w, err := readPlaces(&d, o, kind, places)
	if len(w.Readings) == 0 && p.isAboutKinds(o) {
		p.PassOver(o.ID, Unplaced(o, kind)...)
	}
	return w, err
}

// Places returns the places that the targets name in an object, each once.
func (p *Pass) Places(o manifest.Object, faults *manifest.Faults) (kind site.Kind, places []site.Place) {
	kind, known := p.Catalog.Lookup(o.APIVersion, o.Kind)
	for i := range p.matchers {
		m := &p.matchers[i]
		if !m.names(o) {
			continue
		}
		named := kind.Sites
		if m.path != nil {
			s := kind.SiteAt(m.path)
			if m.Kind == "" {
				s.Required = len(s.Path)
			}
			named = []site.Site{s}
		} else if !known && m.Kind != "" {
			m.unknown = p.Catalog.Unknown(o.APIVersion, o.Kind)
		}
		found := site.Locate(o.Root, kind, named, faults)
		m.matched = m.matched || len(found) > 0
		places = append(places, found...)
	}
	if len(places) > 0 {
		p.report.Workloads++
	}
	return kind, site.Distinct(places)
}

// isAboutKinds reports whether a target takes in an object, and leaves it to the
// catalog to say where its placement is.
func (p *Pass) isAboutKinds(o manifest.Object) bool {
	for i := range p.matchers {
		if m := &p.matchers[i]; m.path == nil && m.Kind == "" && m.names(o) {
			return true
		}
	}
	return false
}

// MatchAll is for a pass in which targets say where to write, and need not exist.
func (p *Pass) MatchAll() {
	for i := range p.matchers {
		p.matchers[i].matched = true
	}
}

// NothingPicked returns an ErrNoMatch if the pass has found no workload.
func (p *Pass) NothingPicked() error {
	if p.report.Workloads > 0 {
		return nil
	}
	return cmp.Or(cmp.Or(p.Report().Unmatched...), source.Tagged(ErrNoMatch, "there is no workload of a known kind"))
}
