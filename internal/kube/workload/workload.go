// Package workload picks the objects that place pods, reads their placements,
// and applies changes to them. Whatever edits an object does so through
// [Workload.Revise], and differs only in how it writes the revision.
package workload

import (
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Workload is an object, with the placements that were picked in it.
type Workload struct {
	manifest.Object
	Known    site.Kind // the zero Kind if it is unknown
	Readings []Reading
	// Fragment is set for a patch to some other object, rather than a whole one.
	Fragment bool
}

// Reading is a place with the placement that it holds of its own.
type Reading struct {
	site.Place
	Own codec.Placement
	// Doubts are the faults in the fields that did not keep them from being read.
	Doubts manifest.Faults
}

// Read returns the placements at some sites of an object, or the first thing
// that makes one unreadable.
func Read(o manifest.Object, k site.Kind, sites []site.Site) (Workload, *source.Error) {
	var d codec.Decoder
	places := site.Locate(o.Root, k, sites, &d.Faults)
	return readPlaces(&d, o, k, places)
}

// Reread returns the workload as it is in another tree of the same object.
func (w Workload) Reread(root *tree.Node) (Workload, *source.Error) {
	var sites []site.Site
	for _, r := range w.Readings {
		sites = append(sites, r.Exactly())
	}
	w.Root = root
	return Read(w.Object, w.Known, sites)
}

func readPlaces(d *codec.Decoder, o manifest.Object, k site.Kind, places []site.Place) (Workload, *source.Error) {
	w := Workload{Object: o, Known: k}
	for _, at := range places {
		first := len(d.Faults)
		own := d.Placement(&at)
		w.Readings = append(w.Readings, Reading{at, own, slices.Clip(d.Faults[first:])})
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
	for _, outer := range r.Outers {
		if len(r.Adds) == 0 {
			break
		}
		added := new(codec.Decoder).Placement(outer)
		if slices.Contains(r.Adds, site.Tolerations) {
			p.Tolerations = slices.Concat(added.Tolerations, p.Tolerations)
		}
		if slices.Contains(r.Adds, site.NodeSelector) && added.Has(site.NodeSelector) {
			maps.Copy(added.NodeSelector, p.NodeSelector)
			p.NodeSelector = added.NodeSelector
		}
	}
	return p
}

// PointAt makes what is said of a workload point at a node, for one whose tree
// was put together from several texts.
func (w Workload) PointAt(n *tree.Node) {
	for i := range w.Readings {
		w.Readings[i].Near = n
	}
}
