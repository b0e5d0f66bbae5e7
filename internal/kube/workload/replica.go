package workload

import (
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// replica is the last live Pod that was read. kubectl lists a controller's Pods
// one after another, and comparing their placements costs less than decoding them.
type replica struct{ last *Reading }

// ShareReplicas lets Pods that are alike share their placements' memory, for a caller that only reads.
func (p *Pass) ShareReplicas() { p.replica = &replica{} }

// read is readPlaces. r may be nil.
func (r *replica) read(d *codec.Decoder, o manifest.Object, k site.Kind, places []site.Place) (Workload, *source.Error) {
	if r == nil || !o.Is("", "Pod") || len(places) != 1 || len(d.Faults) > 0 || !o.IsLive() {
		return readPlaces(d, o, k, places)
	}
	if r.isLike(&places[0]) {
		return Workload{Object: o, Known: k, Readings: []Reading{{Place: places[0], Own: r.last.Own}}}, nil
	}
	w, err := readPlaces(d, o, k, places)
	if len(d.Faults) == 0 {
		r.last = &w.Readings[0]
	}
	return w, err
}

func (r *replica) isLike(at *site.Place) bool {
	for _, f := range codec.Fields() {
		if r.last == nil || !tree.Equal(r.last.Node.At(at.Fields[f][0]), at.Node.At(at.Fields[f][0])) {
			return false
		}
	}
	return true
}
