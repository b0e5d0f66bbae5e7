// Package workload picks the objects that place pods, reads their placements,
// and applies changes to them. Whatever edits an object does so through
// [Workload.Revise], and differs only in how it writes the revision.
package workload

import (
	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
)

// Workload is an object, with the placements that were picked in it.
type Workload struct {
	manifest.Object
	Known    site.Kind // the zero Kind if it is unknown
	Sites    []site.Site
	Readings []Reading
}

// Reading is a place with the placement that it holds of its own.
type Reading struct {
	site.Place
	Own codec.Placement
}

// Read returns the placements at some sites of an object, or the first thing
// that makes one unreadable.
func Read(o manifest.Object, k site.Kind, sites []site.Site) (Workload, *source.Error) {
	w := Workload{Object: o, Known: k, Sites: sites}
	var d codec.Decoder
	for _, at := range site.Locate(o.Root, k, sites, &d.Faults) {
		w.Readings = append(w.Readings, Reading{at, d.Placement(&at)})
	}
	return w, d.FirstFatal()
}

// TargetAt returns the target that names one of the workload's places.
func (w Workload) TargetAt(r *Reading) Target {
	t := TargetOf(w.ID)
	t.Path = site.Spell(r.Steps)
	return t
}

// InForce returns the placement that pods get from the place: its own, and what
// it inherits.
func (r *Reading) InForce() codec.Placement {
	p := r.Own
	for _, f := range codec.Fields() {
		if outer := r.Source(f); outer != nil {
			p.Take(f, new(codec.Decoder).Field(outer, f))
		}
	}
	return p
}
