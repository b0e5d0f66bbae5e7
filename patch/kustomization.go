package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

// EditKustomization puts an inline patch for each target into the text of a
// kustomization.yaml, and keeps every other byte. A later call with the same
// target replaces that entry, which it knows by the patch's name,
// "tolerate-placement". An empty src starts a file.
//
// The patches replace the workloads' tolerations, as [Kustomize] does. To keep
// those, use [EditKustomizationFrom].
func EditKustomization(src []byte, p Placement, ts ...Target) ([]byte, error) {
	p, err := p.renderable()
	if err != nil {
		return nil, err
	}
	entries, err := blindEntries(p, orAny(ts))
	if err != nil {
		return nil, err
	}
	return editKustomization(src, entries)
}

// EditKustomizationFrom is [EditKustomization] for workloads that can be seen.
// It applies a change to those in manifests that the targets pick, as [EditYAML]
// would, and writes the difference as a patch for each, so nothing is lost. If
// a workload needs no patch, the entry of an earlier call is deleted.
func EditKustomizationFrom(src, manifests []byte, c Change, ts ...Target) ([]byte, error) {
	var entries []wantedEntry
	var refusal error
	_, err := eachPicked(manifests, ts, func(doc manifest, readings []reading) {
		next, _, fault := revise(doc.root, readings, c)
		if fault != nil {
			refusal = cmp.Or(refusal, doc.blame(fault).Err)
			return
		}
		for _, r := range readings {
			set := differences(r, next)
			doc.id.Path = r.Path
			if a, err := kustomizeAim(doc.id); err == nil {
				entries = append(entries, wantedEntry{a, set})
			} else if len(set) > 0 {
				refusal = cmp.Or(refusal, err)
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("in the manifests: %w", err)
	}
	if refusal != nil {
		return nil, refusal
	}
	// A target without a namespace matches in all, so it goes first, to be overridden.
	slices.SortStableFunc(entries, func(a, b wantedEntry) int { return min(len(a.Namespace), 1) - min(len(b.Namespace), 1) })
	return editKustomization(src, entries)
}

// differences returns the merge patch for each field of r that differs in next.
func differences(r reading, next *tree.Node) (set []part) {
	for _, p := range parts(r.Site, Placement{}) {
		path := slices.Concat(r.Path, p.path)
		if old := r.node.At(p.path...); p.path != nil && !tree.Equal(old, next.At(path...)) {
			set = append(set, part{p.name, path, mergePatch(old, cmp.Or(next.At(path...), tree.NewNull()))})
		}
	}
	return set
}

// wantedEntry is what a patch is to set. With nothing to set, there is to be no patch.
type wantedEntry struct {
	aim
	set []part
}

func editKustomization(src []byte, entries []wantedEntry) ([]byte, error) {
	s, err := openStream(src)
	if err != nil {
		return nil, err
	}
	doc, fault := tree.Parse(s.Text)
	if fault != nil {
		return nil, located(s.File, fault)
	}
	root := newKustomization()
	if doc != nil {
		root = doc.Root
	}
	if fault := checkKustomization(root); fault != nil {
		return nil, located(s.File, fault)
	}
	next := withEntries(root, entries)

	text := s.Text
	if doc == nil {
		text, fault = tree.Begin(text, next)
	} else if next != root {
		text, fault = doc.Rewrite(next)
		text = s.Text[:doc.Start] + text + s.Text[doc.End:]
	}
	if fault != nil {
		return nil, located(s.File, fault)
	}
	return s.Encode([]byte(text)), nil
}

func checkKustomization(root *tree.Node) *source.Error {
	if kind := root.TextAt("kind"); !root.Is(tree.Map) || kind != "" && kind != "Kustomization" && kind != "Component" {
		return source.Errorf(root.Start, "", "this is not a Kustomization")
	}
	if key, _ := root.Lookup("spec"); key != nil {
		return key.Word().Errorf("this is a Kustomization resource, as Flux has, and not a kustomization.yaml; copy the entries into its spec.patches")
	}
	var d decoder
	_, patches := d.field(root, nil, "patches")
	d.expect(patches, fieldPath([]string{"patches"}), tree.Array)
	if len(d.faults) > 0 {
		return d.faults[0].error()
	}
	return nil
}

func withEntries(root *tree.Node, entries []wantedEntry) *tree.Node {
	old := root.At("patches")
	patches := old
	ours := map[string]int{}
	obsolete := map[*tree.Node]bool{}
	for i, entry := range old.Items() {
		if id, ok := entryID(entry); ok {
			ours[id] = i
		}
	}
	for _, e := range entries {
		entry := e.patchEntry(e.set, asText)
		id, _ := entryID(e.patchEntry([]part{{path: append(slices.Clip(e.site.Path), tolerationsField), value: tree.NewNull()}}, asText))
		switch i, ok := ours[id]; {
		case len(e.set) == 0 && ok:
			obsolete[patches.Kids[i]] = true
		case len(e.set) == 0:
		case !ok:
			ours[id] = len(patches.Items())
			patches = patches.Append(entry)
		case !tree.Equal(patchOf(patches.Kids[i]), patchOf(entry)):
			patches = patches.With([]string{strconv.Itoa(i), "patch"}, entry.At("patch"))
		}
	}
	if len(obsolete) > 0 {
		patches = patches.Without(obsolete)
	}
	if patches == old {
		return root
	}
	return root.With([]string{"patches"}, patches)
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
		if slices.Contains(placementNames, key.Text) {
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
