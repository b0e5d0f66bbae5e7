package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// A kustomize patch file looks like the workload that it patches. A list that
// is added to it replaces the base's, and one that is deleted from it lets the
// base's come back.

// isFragment reports whether a workload is too incomplete to stand on its own.
func isFragment(w Workload) bool {
	if !w.Known.Builtin || len(w.Readings) != 1 {
		return false
	}
	containers := w.Readings[0].Node.At("containers").Items()
	return len(containers) == 0 || slices.ContainsFunc(containers, func(c *tree.Node) bool { return c.At("image") == nil })
}

// fitsFragment reports whether an edit leaves what the base has alone. It keeps
// a list that the edit would delete, empty.
func (r *Revision) fitsFragment(at *Reading, f site.Field, e *site.Edit) bool {
	has := func(f site.Field) bool { return at.Value(f, new(manifest.Faults)) != nil }
	switch {
	case f == site.Tolerations && e.Value == nil:
		e.Value = tree.NewList()
		return true
	case f == site.NodeAffinity && hasBothHalves(at.Value(f, new(manifest.Faults)), e.Value):
		return true
	case f != site.NodeAffinity && (has(f) || has(site.Tolerations)):
		return true
	}
	if len(r.Withheld) == 0 {
		r.Withheld.Warn(at.Near, nil, finding.Fragment,
			"looks like a kustomize patch, where a new list would replace the base's; it is left to the base")
	}
	return false
}

// hasBothHalves reports whether an affinity had each half that it has now.
func hasBothHalves(before, after *tree.Node) bool {
	for key := range after.Pairs() {
		if before.At(key.Text) == nil {
			return false
		}
	}
	return true
}
