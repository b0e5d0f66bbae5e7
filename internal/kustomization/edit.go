// Package kustomization keeps this module's patches up to date in a kustomization.yaml.
package kustomization

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/render"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
	"tolerate.example/tolerate/internal/workload"
	"tolerate.example/tolerate/toleration"
)

// Host is a file that holds patches.
type Host struct {
	Text     []byte
	ReadFile func(path string) ([]byte, error)
}

// Blind puts an entry for each target into the host.
func Blind(h Host, pass *workload.Pass, p codec.Placement) ([]byte, error) {
	jobs, err := render.BlindJobs(pass.Scope, p)
	if err != nil {
		return nil, err
	}
	var entries []render.Entry
	for _, j := range jobs {
		e, err := j.Entry()
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	pass.MatchAll()
	return edit(h, pass, entries)
}

// Merged writes what a change makes of each workload in a file as an entry of the host.
func Merged(h Host, pass *workload.Pass, file source.File, c workload.Change) ([]byte, error) {
	var entries []render.Entry
	var refusal error
	for d := range pass.Documents(file.Stream()) {
		for rev := range pass.Revisions(d, c) {
			for i := range rev.Readings {
				r := &rev.Readings[i]
				values := differences(r, rev.Next)
				if e, err := (render.Job{Target: rev.TargetAt(r), Catalog: pass.Catalog, Values: values}).Entry(); err == nil {
					entries = append(entries, e)
				} else if len(values) > 0 {
					refusal = cmp.Or(refusal, err)
				}
			}
		}
	}
	if pass.Err != nil {
		return nil, fmt.Errorf("in the manifests: %w", pass.Err)
	}
	if refusal != nil {
		return nil, refusal
	}
	// A target without a namespace matches in all, so it goes first, to be overridden.
	rank := func(e render.Entry) int { return min(len(e.Namespace), 1) }
	slices.SortStableFunc(entries, func(a, b render.Entry) int { return cmp.Compare(rank(a), rank(b)) })
	return edit(h, pass, entries)
}

// differences returns the merge patch for each field of r that differs in next.
func differences(r *workload.Reading, next *tree.Node) map[site.Field]*tree.Node {
	values := map[site.Field]*tree.Node{}
	for f, path := range r.Fields {
		if old, now := r.Node.At(path...), next.At(r.PathTo(f)...); !tree.Equal(old, now) {
			values[f] = render.MergeDiff(old, cmp.Or(now, tree.NewNull()))
		}
	}
	return values
}

// edit deletes the entry of an earlier run for an entry without settings.
func edit(h Host, pass *workload.Pass, entries []render.Entry) ([]byte, error) {
	file, err := workload.Open(h.Text)
	if err != nil {
		return nil, err
	}
	located := func(e *source.Error) error { return (*toleration.ParseError)(file.Locate(e)) }
	doc, fault := tree.Parse(file.Text)
	if fault != nil {
		return nil, located(fault)
	}
	root := render.NewKustomization()
	if doc != nil {
		root = doc.Root
	}
	if fault := checkKustomization(root); fault != nil {
		return nil, located(fault)
	}
	next, notes := withEntries(root, entries)
	if slices.ContainsFunc(entries, func(e render.Entry) bool { return len(e.Settings) > 0 && e.Settings[0].Field == site.Tolerations }) {
		notes = append(notes, h.rivals(root)...)
	}
	pass.NoteIn(file.Piece, manifest.ID{Kind: "Kustomization"}, notes...)

	text := file.Text
	if doc == nil {
		text, fault = tree.Begin(text, next)
	} else if next != root {
		text, fault = doc.Rewrite(next)
		text = file.Text[:doc.Start] + text + file.Text[doc.End:]
	}
	if fault != nil {
		return nil, located(fault)
	}
	return file.Encode([]byte(text)), nil
}

// rivals names the other patches that set tolerations, since the last one wins.
func (h Host) rivals(root *tree.Node) (notes manifest.Faults) {
	for _, name := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for i, entry := range root.At(name).Items() {
			text := entry.TextAt("patch") + entry.TextAt()
			if h.ReadFile != nil {
				if other, err := h.ReadFile(entry.TextAt("path") + entry.TextAt()); err == nil {
					text = string(other)
				}
			}
			if strings.Contains(text, "tolerations") && !strings.Contains(text, wellknown.Placement) {
				notes.Warn(entry, nil, "other-patch", "%s[%d] also sets tolerations; where both match a workload, only the later list survives", name, i)
			}
		}
	}
	return notes
}

func checkKustomization(root *tree.Node) *source.Error {
	if kind := root.TextAt("kind"); !root.Is(tree.Map) || kind != "" && kind != "Kustomization" && kind != "Component" {
		return source.Errorf(root.Start, "", "this is not a Kustomization")
	}
	if key, _ := root.Lookup("spec"); key != nil {
		return key.Word().Errorf("this is a Kustomization resource, as Flux has, and not a kustomization.yaml; copy the entries into its spec.patches")
	}
	var faults manifest.Faults
	_, patches := faults.Lookup(root, nil, "patches")
	faults.Expect(patches, field.NewPath("patches"), tree.Array)
	if len(faults) > 0 {
		return faults[0].AsError()
	}
	return nil
}

func withEntries(root *tree.Node, entries []render.Entry) (next *tree.Node, notes manifest.Faults) {
	old := root.At("patches")
	patches := slices.Clone(old.Items())
	ours := map[string]int{}
	for i, entry := range patches {
		if id, ok := entryID(entry); ok {
			ours[id] = i
		}
	}
	for _, e := range entries {
		entry := e.Node(render.AsText)
		probe := e
		probe.Settings = []render.Setting{{Path: append(slices.Clip(e.Steps), "tolerations"), Value: tree.NewNull()}}
		id, _ := entryID(probe.Node(render.AsText))
		switch i, ok := ours[id]; {
		case len(e.Settings) == 0 && ok:
			patches[i] = nil
		case len(e.Settings) == 0:
		case !ok:
			ours[id] = len(patches)
			patches = append(patches, entry)
		case !tree.Equal(patchOf(patches[i]), e.Body()):
			notes.Warn(patches[i], nil, "replaced-patch", "this replaces the patch of an earlier run, and does not add to it; give the whole placement each time")
			patches[i] = patches[i].With([]string{"patch"}, entry.At("patch"))
		}
	}
	patches = slices.DeleteFunc(patches, func(n *tree.Node) bool { return n == nil })
	if slices.Equal(patches, old.Items()) {
		return root, notes
	}
	return root.With([]string{"patches"}, old.WithItems(patches)), notes
}

func patchOf(entry *tree.Node) *tree.Node {
	if doc, _ := tree.Parse(entry.TextAt("patch")); doc != nil {
		return doc.Root
	}
	return nil
}

// entryID returns the target and the path of an entry that is ours, in a form
// that survives a formatter.
func entryID(entry *tree.Node) (id string, ok bool) {
	body := patchOf(entry)
	if body.TextAt("metadata", "name") != wellknown.Placement {
		return "", false
	}
	var path []string
	body.Walk(func(parent []string, key, _ *tree.Node) bool {
		if slices.Contains(codec.Names(), key.Text) {
			path = slices.Clone(parent)
			return false
		}
		return true
	})
	for _, name := range []string{"group", "version", "kind", "namespace", "name", "labelSelector", "annotationSelector"} {
		path = append(path, entry.TextAt("target", name))
	}
	return fmt.Sprintf("%q", path), true
}
