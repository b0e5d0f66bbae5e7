package workload

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// A kustomize patch file looks like the workload that it patches. A list that is added to it
// replaces the base's, and one that is deleted from it lets the base's come back.

// isFragment reports whether a workload is a patch to another one. In a file from a folder, that is
// guessed from its being too incomplete to stand on its own.
func isFragment(w Workload, origin Origin) bool {
	if origin == PatchFile {
		return true
	}

	// A custom resource is often complete without containers.
	if origin != FoundFile || !w.Known.Builtin || len(w.Readings) != 1 {
		return false
	}

	containers := w.Readings[0].Node.At("containers").Items()
	lacksImage := func(container *tree.Node) bool { return container.At("image") == nil }

	return len(containers) == 0 || slices.ContainsFunc(containers, lacksImage)
}

// writeInFragment adds an edit if it leaves what the base has alone, and reports whether it did.
func (r *Revision) writeInFragment(at *Reading, f site.Field, edit site.Edit) bool {
	if field := at.Node.At(at.Fields[f][0]); field != nil && field.IsNull() {
		r.Withheld.Warn(
			at.Near,
			nil,
			finding.OtherPatch,
			"deletes the base's %s, and so undoes the placement; set that field here, or delete the null",
			at.Fields[f][0],
		)

		return false
	}

	if !fitsFragment(at, f, edit.Value) {
		if len(r.Withheld) == 0 {
			r.Withheld.Warn(at.Near, nil, finding.Fragment,
				"looks like a kustomize patch, where a new list would replace the base's; edit the base instead")
		}

		return false
	}

	// The list stays, empty, so that the base's does not come back.
	if f == site.Tolerations && edit.Value == nil {
		edit.Value = tree.NewList()
	}

	r.Edits = append(r.Edits, edit)

	return true
}

// fitsFragment reports whether a patch can take a new value for a field without gaining a list.
func fitsFragment(at *Reading, f site.Field, value *tree.Node) bool {
	current := func(f site.Field) *tree.Node {
		if at.Fields[f] == nil {
			return nil
		}

		return at.Node.At(at.Fields[f]...)
	}

	if f == site.NodeAffinity {
		return gainsNoHalf(current(f), value)
	}

	// A selector is a map, which merges with the base's. So it may join a patch's tolerations.
	return !current(f).IsNull() || !current(site.Tolerations).IsNull()
}

// gainsNoHalf reports whether an affinity had each half, required or preferred, that it has now.
func gainsNoHalf(before, after *tree.Node) bool {
	for key := range after.Pairs() {
		if before.At(key.Text) == nil {
			return false
		}
	}

	return true
}

// RevisePatch is [Pass.Revise] for a patch within some other object. What it leaves to its base is
// not worth a word there, since most such patches have nothing to do with a placement.
func (p *Pass) RevisePatch(w Workload, c Change) (Revision, *source.Error) {
	revision, err := w.Revise(c)
	if err != nil {
		return revision, err
	}

	isLeftToBase := func(f manifest.Fault) bool { return f.Code == finding.Fragment }
	p.PassOver(w.ID, slices.DeleteFunc(revision.Withheld, isLeftToBase)...)

	if revision.Changed() {
		p.Note(w.ID, revision.consequences()...)
	}

	return revision, nil
}

// Coverage says how many of the objects that a patch is for are in a scope.
type Coverage int

// The coverages.
const (
	CoversNone Coverage = iota
	CoversSome          // or it cannot be told
	CoversAll
)

// Covers compares the targets with that of a patch, whose empty fields stand for any value.
// A target that takes in all that the patch is for counts as having matched.
func (p *Picker) Covers(patch Target) Coverage {
	if p.Excludes(patch.Kind) {
		return CoversNone
	}

	coverage := CoversNone
	for i := range p.matchers {
		m := &p.matchers[i]

		each := min(
			coverageOf(strings.ToLower(m.Kind), strings.ToLower(patch.Kind)),
			coverageOf(m.Namespace, patch.Namespace),
			coverageOf(m.Name, patch.Name),
		)
		if m.APIVersion != "" && patch.APIVersion != "" &&
			manifest.Group(m.APIVersion) != manifest.Group(patch.APIVersion) {
			each = CoversNone
		}
		if m.path != nil || m.LabelSelector != "" && m.LabelSelector != patch.LabelSelector {
			each = min(each, CoversSome)
		}

		m.matched = m.matched || each == CoversAll
		coverage = max(coverage, each)
	}

	if coverage == CoversAll {
		p.picked++
	}

	return coverage
}

func coverageOf(wanted, patched string) Coverage {
	switch {
	case wanted == "" || wanted == patched:
		return CoversAll
	case patched == "":
		return CoversSome
	default:
		return CoversNone
	}
}
