package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
// those, use [EditKustomizationFor].
func EditKustomization(src []byte, p Placement, ts ...Target) ([]byte, error) {
	var ws []Workload
	for _, t := range orAny(ts) {
		ws = append(ws, Workload{Target: t, Placement: p})
	}
	return EditKustomizationFor(src, ws)
}

// EditKustomizationFor is [EditKustomization] with a placement for each target.
// Given what [Find] returns after a change, it writes patches that lose nothing.
func EditKustomizationFor(src []byte, ws []Workload) ([]byte, error) {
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
	next, err := withEntries(root, ws)
	if err != nil {
		return nil, err
	}

	text := s.Text
	if doc == nil {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += next.YAML()
	} else if next != root {
		piece, fault := doc.Rewrite(next)
		if fault != nil {
			return nil, located(s.File, fault)
		}
		text = text[:doc.Start] + piece + text[doc.End:]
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
	if d.expect(patches, fieldPath([]string{"patches"}), tree.Array); len(d.faults) > 0 {
		return d.faults[0].error()
	}
	return nil
}

func withEntries(root *tree.Node, ws []Workload) (*tree.Node, error) {
	ours := map[string]int{}
	for i, entry := range root.At("patches").Items() {
		if id, ok := entryID(entry); ok {
			ours[id] = i
		}
	}
	// A target without a namespace matches in all, so it goes first, to be overridden.
	ws = slices.Clone(ws)
	slices.SortStableFunc(ws, func(a, b Workload) int {
		return cmp.Compare(min(len(a.Target.Namespace), 1), min(len(b.Target.Namespace), 1))
	})
	for _, w := range ws {
		p, err := w.Placement.renderable()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Target, err)
		}
		a, err := kustomizeAim(w.Target)
		if err != nil {
			return nil, err
		}
		entry, err := a.patchEntry(p, asText)
		if err != nil {
			return nil, err
		}
		id, _ := entryID(entry)
		if i, ok := ours[id]; !ok {
			ours[id] = len(root.At("patches").Items())
			root = root.With([]string{"patches"}, root.At("patches").Append(entry))
		} else if path := []string{"patches", strconv.Itoa(i), "patch"}; !tree.Equal(patchOf(root.At(path[:2]...)), patchOf(entry)) {
			root = root.With(path, entry.At("patch"))
		}
	}
	return root, nil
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
