package render

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// merge is one rendering that starts from the current objects.
type merge struct {
	*workload.Pass
	file   source.File
	change workload.Change
}

// Merged prints what a change makes of the workloads in a file. It is empty if
// the format is a patch, and nothing changes.
func (f Format) Merged(pass *workload.Pass, file source.File, c workload.Change) (string, error) {
	return f.merged(merge{pass, file, c})
}

// revisions returns at least one revision, or an error.
func (m merge) revisions(prepare func(workload.Workload) workload.Workload) ([]workload.Revision, error) {
	var all []workload.Revision
	for d := range m.Documents(m.file.Stream()) {
		for w := range m.Workloads(d) {
			rev, err := m.Revise(prepare(w), m.change)
			if err != nil {
				m.Fail(d, w.ID, err)
			}
			all = append(all, rev)
		}
	}
	return all, cmp.Or(m.Err, m.NothingPicked())
}

// jobs returns a job for each placement, with the fields that the change assigns.
func (m merge) jobs() ([]Job, error) {
	revisions, err := m.revisions(func(w workload.Workload) workload.Workload { return w })
	var jobs []Job
	for _, rev := range revisions {
		for i, out := range rev.Outcomes {
			r := &rev.Readings[i]
			j := Job{Target: rev.TargetAt(r), Catalog: m.Catalog, Placement: out.After, Values: map[site.Field]*tree.Node{}, before: r.Own}
			for _, f := range out.Assigned {
				j.Values[f] = wholeValue(r, f, out.After, rev.Next.At(r.PathTo(f)...))
			}
			jobs = append(jobs, j)
		}
	}
	return jobs, err
}

// wholeValue returns a field in the usual spelling, unless that would lose what
// the typed placement cannot hold: a null, a variable or an unknown field.
func wholeValue(r *workload.Reading, f site.Field, after codec.Placement, revised *tree.Node) *tree.Node {
	hasNull := slices.ContainsFunc(slices.Collect(maps.Values(revised.Fields())), (*tree.Node).IsNull)
	switch {
	case !after.Has(f) && f == site.Tolerations:
		return tree.NewList()
	case !after.Has(f):
		return tree.NewMap()
	case revised != nil && (hasNull || len(r.Doubts) > 0):
		return revised
	}
	return after.Encode(f)
}

func eachWorkload(blind func([]Job) (string, error)) func(merge) (string, error) {
	return func(m merge) (string, error) {
		jobs, err := m.jobs()
		if err != nil {
			return "", err
		}
		jobs = slices.DeleteFunc(jobs, func(j Job) bool { return len(j.Values) == 0 })
		if len(jobs) == 0 {
			return "", nil
		}
		return blind(jobs)
	}
}

func oneWorkload(blind func([]Job) (string, error)) func(merge) (string, error) {
	return eachWorkload(func(jobs []Job) (string, error) {
		if len(jobs) > 1 {
			return "", tooMany(jobs[0].Target, jobs[len(jobs)-1].Target)
		}
		return blind(jobs)
	})
}

func tooMany(first, last workload.Target) error {
	return source.Tagged(toleration.ErrAmbiguous, "this format is for one workload, but there are more, such as %s and %s; pick one by its kind, name, namespace or path", first, last)
}

func patchOf(t types.PatchType) func(merge) (string, error) {
	// With its keys in order, an object gives the patch that it would as a live one.
	sorted := func(w workload.Workload) workload.Workload {
		w, _ = w.Reread(w.Root.Sorted()) // it has been read once
		return w
	}
	return func(m merge) (string, error) {
		all, err := m.revisions(sorted)
		if err != nil {
			return "", err
		}
		if len(all) > 1 {
			return "", tooMany(workload.TargetOf(all[0].ID), workload.TargetOf(all[len(all)-1].ID))
		}
		rev := all[0]
		if err := CheckPatchType(t, rev.Known); err != nil || !rev.Changed() {
			return "", err
		}
		return Patch(rev.Root, rev.Next, t, true) + "\n", rev.CheckMutable()
	}
}

func needsNoObjects(merge) (string, error) {
	return "", source.Unsupported("kustomize-append keeps existing tolerations by itself, and takes no current objects")
}

// merging returns the values for a reader that merges maps, where only a null
// takes away what was there.
func (j Job) merging() map[site.Field]*tree.Node {
	values := maps.Clone(j.Values)
	for _, f := range []site.Field{site.NodeSelector, site.NodeAffinity} {
		draft := tree.Draft{Root: values[f]}
		for key := range j.before.Encode(f).Pairs() {
			if values[f] != nil && values[f].At(key.Text) == nil {
				draft.Set([]string{key.Text}, tree.NewNull())
			}
		}
		values[f] = draft.Root
	}
	return values
}
