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

	setters setters
}

// Changed reports whether the change made a difference.
func (r Revision) Changed() bool { return len(r.Edits) > 0 }

// Fields returns the paths of the sites' own fields that differ, such as a whole affinity.
func (r Revision) Fields() [][]string {
	var paths [][]string
	for _, e := range r.Edits {
		paths = append(paths, e.Path[:e.Site+1])
	}
	return paths
}

// Revise applies a change at each of the workload's places, in order.
func (w Workload) Revise(c Change) (Revision, *source.Error) {
	return w.ReviseEach(func(*Reading, []site.Field) Change { return c })
}

// ReviseEach is Revise with a change for each place, which is told of the
// fields that the place goes on inheriting, whatever the change does to them.
func (w Workload) ReviseEach(changeAt func(r *Reading, inherited []site.Field) Change) (Revision, *source.Error) {
	rev := Revision{Workload: w, setters: w.setters()}
	picked := w.inheritance()
	for i := range w.Readings {
		r := &w.Readings[i]
		before, inherited := picked.startOf(r)
		out, err := changeAt(r, inherited).Apply(before)
		if err != nil {
			return rev, &source.Error{At: r.Near.Start, Err: fmt.Errorf("%s: %w", site.Describe(r.Steps), err)}
		}
		for _, f := range out.Assigned {
			if r.Fields[f] == nil && !before.Same(f, out.After) {
				return rev, &source.Error{At: r.Near.Start, Err: r.CannotHold(r.Steps, f)}
			}
		}
		out.Assigned = slices.DeleteFunc(out.Assigned, func(f site.Field) bool {
			written := !slices.Contains(inherited, f) && rev.write(r, f, before, out.After)
			if !written {
				out.After.Take(f, before)
			}
			return !written
		})
		rev.Outcomes = append(rev.Outcomes, out)
	}
	rev.Next = site.Revise(w.Root, rev.Edits)
	return rev, nil
}

// write adds the edits for one field, and reports whether it then reads as after.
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
		// Whatever is written here hides the outer value, so start from a copy of that.
		if !after.Has(f) {
			r.Withheld.Warn(at.Near, manifest.FieldPath(at.Steps), finding.Inherited,
				"inherits its %s from %s, and cannot be emptied on its own; change it there", f, site.Describe(outer.Steps))
			return false
		}
		var copied site.Edit
		place, copied = place.CopyFrom(outer, f)
		r.Edits = append(r.Edits, copied)
	}
	e := place.Edit(f, before.Encode(f), after.Encode(f))
	if r.Fragment && !r.fitsFragment(at, f, &e) {
		return false
	}
	r.Edits = append(r.Edits, e)
	return true
}

// inheritance is what the picked places of one object tell about each other.
type inheritance struct {
	picked       map[string]bool
	setSomewhere map[site.Field]bool
}

func (w Workload) inheritance() inheritance {
	if !slices.ContainsFunc(w.Readings, func(r Reading) bool { return len(r.Outers) > 0 }) {
		return inheritance{}
	}
	in := inheritance{map[string]bool{}, map[site.Field]bool{}}
	for _, r := range w.Readings {
		in.picked[r.Key()] = true
		for _, f := range codec.Fields() {
			in.setSomewhere[f] = in.setSomewhere[f] || r.Sets(f)
		}
	}
	return in
}

// startOf returns the placement that a change starts from at a place, and the
// fields that are left to the outer places because those get the change too.
//
// A field that no place sets yet is written everywhere, since a template may
// also be run without the object around it.
func (in inheritance) startOf(r *Reading) (before codec.Placement, inherited []site.Field) {
	before = r.Own
	for _, f := range codec.Fields() {
		if len(r.Outers) == 0 || r.Sets(f) {
			continue
		}
		outer := cmp.Or(r.Source(f), r.Outers[len(r.Outers)-1])
		adds := slices.Contains(r.Adds, f)
		switch picked := in.picked[outer.Key()]; {
		case !picked && !adds:
			before.Take(f, r.InForce())
		case picked && (adds || in.setSomewhere[f] || r.Defaults):
			inherited = append(inherited, f)
		}
	}
	return before, inherited
}
