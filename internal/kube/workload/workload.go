package workload

import (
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

	// Doubts are the faults that did not keep the fields from being read. They include those of
	// a field that comes from a place which was not picked.
	Doubts manifest.Faults

	foreign []foreignField
}

// Read returns the placements at some sites of an object, or the first thing that makes one
// unreadable.
func Read(o manifest.Object, k site.Kind, sites []site.Site) (Workload, *source.Error) {
	var decoder codec.Decoder
	places := site.Locate(o.Root, k, sites, &decoder.Faults)

	return readPlaces(&decoder, o, k, places)
}

// Reread returns the workload as it is in another tree of the same object.
func (w Workload) Reread(root *tree.Node) (Workload, *source.Error) {
	var sites []site.Site
	for _, reading := range w.Readings {
		sites = append(sites, reading.Exactly())
	}

	w.Root = root

	return Read(w.Object, w.Known, sites)
}

// readPlaces decodes the places. The decoder has the faults that were met on the way to them.
func readPlaces(decoder *codec.Decoder, o manifest.Object, k site.Kind, places []site.Place) (Workload, *source.Error) {
	w := Workload{Object: o, Known: k}
	if len(places) == 0 {
		return w, decoder.FirstFatal()
	}

	others := newForeignReader(decoder, w, places)

	for i := range places {
		earlier := len(decoder.Faults)

		reading := Reading{Place: places[i], Own: decoder.Placement(&places[i])}
		if others != nil {
			reading.foreign = others.fieldsFor(&places[i])
		}

		reading.Doubts = slices.Clip(decoder.Faults[earlier:])

		w.Readings = append(w.Readings, reading)
	}

	return w, decoder.FirstFatal()
}

// TargetAt returns the target that names one of the workload's places.
func (w Workload) TargetAt(r *Reading) Target {
	target := TargetOf(w.ID)
	target.Path = site.Spell(r.Steps)

	return target
}

// PointAt makes what is said of a workload point at a node. It is for a workload whose tree was
// put together from several texts.
func (w Workload) PointAt(n *tree.Node) {
	for i := range w.Readings {
		w.Readings[i].Near = n
	}
}
