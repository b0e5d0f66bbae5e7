package patch

import (
	"io"
	"iter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Workload is one place in a manifest that holds a placement.
type Workload struct {
	Target    Target    `json:"target"` // the object, with the path of the place
	Placement Placement `json:"placement"`
	Line      int       `json:"line"` // of the key that leads to the place, from 1
}

// Find returns the placements in YAML or JSON manifests, empty ones included,
// in order. With no targets it takes every workload of a known kind. A target
// that matches none is an [ErrNoMatch].
func Find(src []byte, ts ...Target) ([]Workload, error) { return Scope{Targets: ts}.find(src) }

func (s Scope) find(src []byte) ([]Workload, error) {
	var found []Workload
	_, err := matched(run(bridge.Scope(s), src, func(pass *workload.Pass, file source.File) ([]byte, error) {
		for d := range pass.Documents(file.Stream()) {
			first := len(found)
			var offsets []int
			for w := range pass.Workloads(d) {
				for _, r := range w.Readings {
					found = append(found, Workload{Target: Target(w.TargetAt(&r)), Placement: Placement(r.Own)})
					offsets = append(offsets, r.Near.Start)
				}
			}
			for i, at := range d.Positions(offsets) {
				found[first+i].Line = at.Line
			}
		}
		return nil, pass.Err
	}))
	if err != nil {
		return nil, err
	}
	return found, nil
}

// EditYAML applies a change to the workloads in YAML or JSON manifests, and
// returns the objects that changed. Targets work as for [Find]. With none,
// objects of unknown kinds pass through; [Check] names those that seem to hold a
// pod spec.
//
// It keeps every other byte: comments, quoting, indentation, line ends and the
// encoding. It parses its own result, and refuses unless that is exactly the
// intended object, as when an anchor would carry the edit elsewhere.
func EditYAML(src []byte, c Change, ts ...Target) (out []byte, changed []Target, err error) {
	return Scope{Targets: ts}.editMatched(src, c)
}

func (s Scope) editMatched(src []byte, c Change) ([]byte, []Target, error) {
	out, report, err := s.EditYAML(src, c)
	out, err = matched(out, report, err)
	if err != nil {
		return nil, nil, err
	}
	return out, report.Changed, nil
}

// EditYAML is the package's [EditYAML], with a report.
func (s Scope) EditYAML(src []byte, c Change) ([]byte, Report, error) {
	return run(bridge.Scope(s), src, func(pass *workload.Pass, file source.File) ([]byte, error) {
		out := pass.Edit(file, bridge.Change(c))
		return out, pass.Err
	})
}

// Objects yields the objects in a stream of YAML or JSON manifests, with the
// items of a list one by one. It stops after an error.
//
// UTF-8 and UTF-16 are read as they come, so JSON may be of any length.
func Objects(r io.Reader) iter.Seq2[*unstructured.Unstructured, error] {
	return func(yield func(*unstructured.Unstructured, error) bool) {
		for d, err := range manifest.Read(source.NewStream(r)) {
			if err != nil {
				yield(nil, (*toleration.ParseError)(err))
				return
			}
			for o := range d.Objects() {
				u := &unstructured.Unstructured{}
				u.Object, _ = o.Root.Value().(map[string]any)
				if o.Kind != "" {
					u.SetAPIVersion(o.APIVersion)
					u.SetKind(o.Kind)
				}
				if !yield(u, nil) {
					return
				}
			}
		}
	}
}
