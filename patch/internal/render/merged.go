package render

import (
	"cmp"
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
	pass   *workload.Pass
	file   source.File
	change workload.Change
}

// revisions applies the change to each workload, once prepare has had it. It
// returns at least one revision, or an error.
func (m merge) revisions(prepare func(workload.Workload) workload.Workload) ([]workload.Revision, error) {
	var all []workload.Revision
	for d := range m.pass.Documents(m.file.Stream()) {
		for w := range m.pass.Workloads(d) {
			rev, err := m.pass.Revise(prepare(w), m.change)
			if err != nil {
				m.pass.Fail(d, w.ID, err)
			}
			all = append(all, rev)
		}
	}
	return all, cmp.Or(m.pass.Err, m.pass.NothingPicked())
}

func asWritten(w workload.Workload) workload.Workload { return w }

// withSortedKeys makes an object in a file give the patch that it would as a live one.
func withSortedKeys(w workload.Workload) workload.Workload {
	// This cannot fail: w has been read once, and only the order of its keys changes.
	sorted, _ := w.Reread(w.Root.Sorted())
	return sorted
}

// jobs returns a job for each placement, with the fields that the change assigns.
func (m merge) jobs() ([]Job, error) {
	revisions, err := m.revisions(asWritten)
	if err != nil {
		return nil, err
	}

	var jobs []Job
	for _, rev := range revisions {
		for i, outcome := range rev.Outcomes {
			reading := &rev.Readings[i]
			values := map[site.Field]*tree.Node{}
			for _, f := range outcome.Assigned {
				values[f] = wholeValue(reading, f, outcome.After, rev.Next.At(reading.PathTo(f)...))
			}

			jobs = append(jobs, Job{
				Target:    rev.TargetAt(reading),
				Catalog:   m.pass.Catalog,
				Placement: outcome.After,
				Values:    values,
				before:    reading.Own,
			})
		}
	}
	return jobs, nil
}

// wholeValue returns a field as it is after the change. revised is the field in
// the revised object, and is nil if the object only inherits it.
//
// The field gets the usual spelling, unless that would lose what the typed
// placement cannot hold: a null, a variable or an unknown field.
func wholeValue(r *workload.Reading, f site.Field, after codec.Placement, revised *tree.Node) *tree.Node {
	if !after.Has(f) {
		if f == site.Tolerations {
			return tree.NewList()
		}
		return tree.NewMap()
	}

	typedWouldLose := len(r.Doubts) > 0 || hasNullField(revised)
	if typedWouldLose && revised != nil {
		return revised
	}
	return after.Encode(f)
}

func hasNullField(n *tree.Node) bool {
	for _, value := range n.Fields() {
		if value.IsNull() {
			return true
		}
	}
	return false
}

// eachWorkload prints the placements in which the change assigns a field.
func eachWorkload(printJobs jobPrinter) mergePrinter {
	return func(m merge) (string, error) {
		jobs, err := m.jobs()
		if err != nil {
			return "", err
		}

		jobs = slices.DeleteFunc(jobs, func(j Job) bool { return len(j.Values) == 0 })
		if len(jobs) == 0 {
			return "", nil
		}
		return printJobs(jobs)
	}
}

// oneWorkload is eachWorkload for a format that has room for one placement.
func oneWorkload(printJobs jobPrinter) mergePrinter {
	return eachWorkload(func(jobs []Job) (string, error) {
		if len(jobs) > 1 {
			return "", tooManyError(jobs[0].Target, jobs[len(jobs)-1].Target)
		}
		return printJobs(jobs)
	})
}

func tooManyError(first, last workload.Target) error {
	return source.Tagged(toleration.ErrAmbiguous, "this format is for one workload, but there are more, "+
		"such as %s and %s; pick one by its kind, name, namespace or path", first, last)
}

// patchOf prints the patch of a type for the only workload, or nothing if that does not change.
func patchOf(t types.PatchType) mergePrinter {
	return func(m merge) (string, error) {
		all, err := m.revisions(withSortedKeys)
		if err != nil {
			return "", err
		}
		if len(all) > 1 {
			return "", tooManyError(workload.TargetOf(all[0].ID), workload.TargetOf(all[len(all)-1].ID))
		}

		rev := all[0]
		if err := CheckPatchType(t, rev.Known); err != nil {
			return "", err
		}
		if !rev.Changed() {
			return "", nil
		}
		if err := rev.CheckMutable(); err != nil {
			return "", err
		}
		return Patch(rev.Root, rev.Next, t, true) + "\n", nil
	}
}
