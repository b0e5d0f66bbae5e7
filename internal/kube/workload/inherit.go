package workload

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/nodeselector"
)

// foreignField is a field of another place that the pods of a reading get too.
type foreignField struct {
	from  *site.Place
	field site.Field
	value codec.Placement // has that field alone

	isShared bool // from is one of the kind's shared places, and no outer one
	isPicked bool // from is a reading too, and so gets the same change
}

// InForce returns the placement that pods get from the place: its own, with what it inherits, and
// with what the kind gives to all its places.
func (r *Reading) InForce() codec.Placement {
	inForce := r.Own
	for _, foreign := range r.foreign {
		if foreign.isShared {
			inForce.Take(foreign.field, layer(inForce, foreign.value))
		} else {
			inForce.Take(foreign.field, layer(foreign.value, inForce))
		}
	}

	return inForce
}

// layer returns a placement with another on top of it. Where both have a label, the top one wins.
func layer(bottom, top codec.Placement) codec.Placement {
	both := codec.Placement{
		Tolerations:  slices.Concat(bottom.Tolerations, top.Tolerations),
		NodeAffinity: joinAffinities(bottom.NodeAffinity, top.NodeAffinity),
	}

	if bottom.Has(site.NodeSelector) || top.Has(site.NodeSelector) {
		both.NodeSelector = nodeselector.Labels{}
		maps.Copy(both.NodeSelector, bottom.NodeSelector)
		maps.Copy(both.NodeSelector, top.NodeSelector)
	}

	return both
}

// joinAffinities combines two node affinities as Rook does, which is the one operator that adds them.
func joinAffinities(outer, own *corev1.NodeAffinity) *corev1.NodeAffinity {
	preferred := slices.Concat(term.Preferred(outer), term.Preferred(own))

	return term.Affinity(joinRequired(term.Required(outer), term.Required(own)), preferred)
}

// joinRequired puts the first term of outer into the first term of own. That is a true AND only if
// each has one term. Rook drops the other terms of outer, and leaves the other terms of own alone.
func joinRequired(outer, own *corev1.NodeSelector) *corev1.NodeSelector {
	if own == nil {
		return outer
	}

	if outer == nil || len(outer.NodeSelectorTerms) == 0 {
		return own
	}

	if len(own.NodeSelectorTerms) == 0 {
		return outer
	}

	first := outer.NodeSelectorTerms[0]
	extra := term.Without(own.NodeSelectorTerms[0], term.SetOf(first))

	terms := slices.Clone(own.NodeSelectorTerms)
	terms[0] = corev1.NodeSelectorTerm{
		MatchExpressions: slices.Concat(first.MatchExpressions, extra.MatchExpressions),
		MatchFields:      slices.Concat(first.MatchFields, extra.MatchFields),
	}

	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

// foreignReader reads the fields that the places of one object get from other places.
type foreignReader struct {
	decoder *codec.Decoder
	shared  []site.Place
	picked  map[string]bool
	values  map[fieldOfPlace]codec.Placement // each field is decoded once, however many places get it
}

type fieldOfPlace struct {
	field site.Field
	place string
}

// newForeignReader returns nil if no place gets anything from another, as in most kinds.
func newForeignReader(decoder *codec.Decoder, w Workload, places []site.Place) *foreignReader {
	inherits := func(p site.Place) bool { return len(p.Outers) > 0 }
	if len(w.Known.Shared) == 0 && !slices.ContainsFunc(places, inherits) {
		return nil
	}

	reader := &foreignReader{
		decoder: decoder,
		shared:  site.Locate(w.Root, w.Known, w.Known.Shared, &decoder.Faults),
		picked:  map[string]bool{},
		values:  map[fieldOfPlace]codec.Placement{},
	}

	for i := range places {
		reader.picked[places[i].Key()] = true
	}

	return reader
}

// fieldsFor returns what a place gets from others: from the outer places, and then from the shared.
func (r *foreignReader) fieldsFor(at *site.Place) []foreignField {
	var fields []foreignField

	for _, f := range codec.Fields() {
		for _, outer := range at.Givers(f) {
			fields = append(fields, r.read(outer, f))
		}

		for i := range r.shared {
			if r.shared[i].Sets(f) {
				shared := r.read(&r.shared[i], f)
				shared.isShared = true
				fields = append(fields, shared)
			}
		}
	}

	return fields
}

// read decodes one field. Its faults count as those of the first place that gets it.
func (r *foreignReader) read(from *site.Place, f site.Field) foreignField {
	key := fieldOfPlace{field: f, place: from.Key()}
	isPicked := r.picked[key.place]

	if _, isRead := r.values[key]; !isRead {
		decoder := r.decoder
		if isPicked {
			// The place's own reading reports the faults, so these can go unread.
			decoder = new(codec.Decoder)
		}

		r.values[key] = decoder.Field(from, f)
	}

	return foreignField{from: from, field: f, value: r.values[key], isPicked: isPicked}
}

// beyondReach names the fields from which a change would remove something, but which stay as they
// are, because they reach the pods from a place that is not picked.
func (w Workload) beyondReach(c Change) (manifest.Faults, *source.Error) {
	var why manifest.Faults
	var asked []fieldOfPlace

	for i := range w.Readings {
		at := &w.Readings[i]

		for _, foreign := range at.foreign {
			// A field that a place can replace is within reach, since the change starts from a copy.
			isReplaceable := !foreign.isShared && !slices.Contains(at.Adds, foreign.field)
			if foreign.isPicked || isReplaceable {
				continue
			}

			key := fieldOfPlace{field: foreign.field, place: foreign.from.Key()}
			if slices.Contains(asked, key) {
				continue
			}

			asked = append(asked, key)

			outcome, err := c.applyAt(foreign.from, foreign.value)
			if err != nil {
				return nil, err
			}

			if losesSomething(foreign.value, outcome.After) {
				why.Warn(at.Near, manifest.FieldPath(at.Steps), finding.Inherited,
					"also gets the %s of %s, which is not edited; to remove entries there, give that path",
					foreign.field, site.Describe(foreign.from.Steps))
			}
		}
	}

	return why, nil
}

// losesSomething reports whether after lacks a toleration, a selector's key, a requirement or a
// preference that before has.
func losesSomething(before, after codec.Placement) bool {
	if len(before.Tolerations.Without(after.Tolerations)) > 0 {
		return true
	}

	for key := range before.NodeSelector {
		if _, isKept := after.NodeSelector[key]; !isKept {
			return true
		}
	}

	losesPreference := len(term.Preferred(after.NodeAffinity)) < len(term.Preferred(before.NodeAffinity))

	return losesPreference || !requirementsOf(after).Contains(requirementsOf(before))
}
