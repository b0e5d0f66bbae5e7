package workload

import (
	"fmt"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// Revision is a workload after a change.
type Revision struct {
	Workload
	Next     *tree.Node // Root itself if nothing changes
	Edits    []site.Edit
	Outcomes []Outcome // one for each reading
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
	rev := Revision{Workload: w}
	setSomewhere := map[site.Field]bool{}
	for _, r := range w.Readings {
		for _, f := range codec.Fields() {
			setSomewhere[f] = setSomewhere[f] || r.Own.Encode(f) != nil
		}
	}
	for i := range w.Readings {
		r := &w.Readings[i]
		out, err := c.Apply(r.Own)
		if err != nil {
			return rev, &source.Error{At: r.Near.Start, Err: fmt.Errorf("%s: %w", site.Describe(r.Steps), err)}
		}
		rev.Outcomes = append(rev.Outcomes, out)
		for _, f := range out.Assigned {
			switch {
			case r.Own.Same(f, out.After):
			case r.Fields[f] == nil:
				return rev, &source.Error{At: r.Near.Start, Err: r.CannotHold(r.Steps, f)}
			case len(r.Outer) > 0 && r.Own.Encode(f) == nil && setSomewhere[f]:
				// Writing here would hide what the place inherits.
			default:
				rev.Edits = append(rev.Edits, r.Edit(f, r.Own.Encode(f), out.After.Encode(f)))
			}
		}
	}
	rev.Next = site.Revise(w.Root, rev.Edits)
	return rev, nil
}
