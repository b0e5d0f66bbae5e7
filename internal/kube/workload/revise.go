package workload

import (
	"cmp"
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Revision is a workload after a change.
type Revision struct {
	Workload
	Next     *tree.Node // Root itself if nothing changes
	Edits    []site.Edit
	Outcomes []Outcome // one for each reading

	// Withheld says where the change was not made, since it would have lost something.
	Withheld manifest.Faults

	setters learnedSetters
}

// Changed reports whether the change made a difference.
func (r Revision) Changed() bool {
	return len(r.Edits) > 0
}

// Fields returns the paths of the sites' own fields that differ, such as a whole affinity.
func (r Revision) Fields() [][]string {
	var paths [][]string
	for _, edit := range r.Edits {
		paths = append(paths, edit.Path[:edit.Site+1])
	}

	return paths
}

// Revise applies a change at each of the workload's places, in order.
//
// A place gets all of the change or none, since pods with a pool's selector and without its
// toleration can run nowhere. A patch is the exception: what it lacks comes from its base.
func (w Workload) Revise(c Change) (Revision, *source.Error) {
	return w.revise(func(*Reading, []site.Field) Change { return c }, !w.Fragment)
}

// ReviseEach is Revise with a change for each place. changeAt is told of the fields that the place
// goes on inheriting, whatever the change does to them.
func (w Workload) ReviseEach(changeAt func(r *Reading, inherited []site.Field) Change) (Revision, *source.Error) {
	return w.revise(changeAt, false)
}

func (w Workload) revise(changeAt func(*Reading, []site.Field) Change, allOrNone bool) (Revision, *source.Error) {
	revision := Revision{Workload: w, setters: w.learnedSetters()}
	picked := w.pickedPlaces()

	for i := range w.Readings {
		at := &w.Readings[i]
		before, inherited := picked.startOf(at)

		outcome, err := changeAt(at, inherited).applyAt(&at.Place, before)
		if err != nil {
			return revision, err
		}

		for _, f := range outcome.Assigned {
			if at.Fields[f] == nil {
				return revision, &source.Error{At: at.Near.Start, Err: at.CannotHold(at.Steps, f)}
			}
		}

		edits, withheld := len(revision.Edits), len(revision.Withheld)
		written := revision.writeAll(at, before, outcome, inherited)

		if allOrNone && len(revision.Withheld) > withheld && len(revision.Edits) > edits {
			revision.Edits = revision.Edits[:edits]
			revision.Withheld[withheld].Message += "; until then it gets none of the change"
			written = Outcome{After: before}
		}

		revision.Outcomes = append(revision.Outcomes, written)
	}

	revision.Next = site.Revise(w.Root, revision.Edits)

	return revision, nil
}

// applyAt is [Change.Apply] with an error that names a place.
func (c Change) applyAt(at *site.Place, before codec.Placement) (Outcome, *source.Error) {
	outcome, err := c.Apply(before)
	if err != nil {
		return Outcome{}, &source.Error{At: at.Near.Start, Err: fmt.Errorf("%s: %w", site.Describe(at.Steps), err)}
	}

	return outcome, nil
}

// writeAll adds the edits for one place. It returns the outcome less the fields that stay as they were.
func (r *Revision) writeAll(at *Reading, before codec.Placement, wanted Outcome, inherited []site.Field) Outcome {
	written := Outcome{After: wanted.After, Assigned: wanted.Assigned[:0]}

	for _, f := range wanted.Assigned {
		isWritten := false
		if !slices.Contains(inherited, f) {
			isWritten = r.write(at, f, before, wanted.After)
		}

		if isWritten {
			written.Assigned = append(written.Assigned, f)
		} else {
			written.After.Take(f, before)
		}
	}

	return written
}

// write adds the edits for one field, and reports whether it then reads as after. If not, it has
// said why in r.Withheld.
func (r *Revision) write(at *Reading, f site.Field, before, after codec.Placement) bool {
	if before.Same(f, after) {
		return true
	}

	if hidden := r.setters.mayHide(at, f); hidden != "" {
		r.Withheld.Warn(at.Near, manifest.FieldPath(at.Steps), finding.Inherited,
			"has no %s of its own, and a new value may hide %s; if its pods need one, give its path", f, hidden)

		return false
	}

	place := at.Place
	if outer := at.Source(f); outer != nil {
		if !after.Has(f) {
			r.Withheld.Warn(at.Near, manifest.FieldPath(at.Steps), finding.Inherited,
				"inherits its %s from %s, and cannot be emptied on its own; change it there",
				f, site.Describe(outer.Steps))

			return false
		}

		// Whatever is written here hides the outer value, so start from a copy of that.
		var copied site.Edit
		place, copied = place.CopyFrom(outer, f)
		r.Edits = append(r.Edits, copied)
	}

	edit := place.Edit(f, before.Encode(f), after.Encode(f))
	if r.Fragment {
		return r.writeInFragment(at, f, edit)
	}

	r.Edits = append(r.Edits, edit)

	return true
}

// pickedPlaces is what the picked places of one object tell about each other.
type pickedPlaces struct {
	keys         map[string]bool
	setSomewhere map[site.Field]bool
}

func (w Workload) pickedPlaces() pickedPlaces {
	// Most kinds have one place, and need no maps.
	if !slices.ContainsFunc(w.Readings, func(r Reading) bool { return len(r.Outers) > 0 }) {
		return pickedPlaces{}
	}

	picked := pickedPlaces{keys: map[string]bool{}, setSomewhere: map[site.Field]bool{}}
	for _, reading := range w.Readings {
		picked.keys[reading.Key()] = true

		for _, f := range codec.Fields() {
			if reading.Sets(f) {
				picked.setSomewhere[f] = true
			}
		}
	}

	return picked
}

// startOf returns the placement that a change starts from at a place. It also returns the fields
// that are left to the outer places, because those get the change too.
func (p pickedPlaces) startOf(r *Reading) (before codec.Placement, inherited []site.Field) {
	before = r.Own
	if len(r.Outers) == 0 {
		return before, nil
	}

	outermost := r.Outers[len(r.Outers)-1]
	for _, f := range codec.Fields() {
		if r.Sets(f) {
			continue
		}

		outer := cmp.Or(r.Source(f), outermost)
		isOuterPicked := p.keys[outer.Key()]

		switch {
		case isOuterPicked && p.leavesToOuter(r, f):
			inherited = append(inherited, f)
		case !isOuterPicked && !slices.Contains(r.Adds, f):
			// A value of its own would replace the inherited one, so the change starts from that.
			before.Take(f, r.InForce())
		}
	}

	return before, inherited
}

// leavesToOuter reports whether a field that a place does not set stays unset when its outer place
// gets the same change.
//
// A field that no place sets yet is written everywhere, since a template may also be run without
// the object around it. Tolerations and labels that add to the outer ones are not, since the pods
// would get them twice. A requirement does no harm twice.
func (p pickedPlaces) leavesToOuter(r *Reading, f site.Field) bool {
	wouldRepeat := f != site.NodeAffinity && slices.Contains(r.Adds, f)

	return wouldRepeat || p.setSomewhere[f] || r.Defaults
}
