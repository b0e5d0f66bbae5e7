package kustomization

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/render"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/workload"
	"tolerate.example/tolerate/toleration"
)

// Host has the fields of patch.Host.
type Host struct {
	Text     []byte
	ReadFile func(path string) ([]byte, error)
}

// host is an open Host.
type host struct {
	layer
	file source.File
	doc  *manifest.Document
	id   manifest.ID
	path []string // from the document's root to the list of patches

	entries []*tree.Node // as they are to be; nil where one is deleted
	notes   manifest.Faults
}

func open(h Host) (*host, error) {
	file, err := workload.Open(h.Text)
	if err != nil {
		return nil, err
	}
	out := &host{file: file, doc: manifest.Empty(file.Piece), id: manifest.ID{Kind: "Kustomization"}, path: []string{"patches"}}
	out.doc.Root = render.NewKustomization()
	found := false
	for d, err := range manifest.Read(file.Stream()) {
		switch {
		case err != nil:
			return nil, (*toleration.ParseError)(err)
		case found:
			return nil, (*toleration.ParseError)(d.Locate(source.Errorf(d.Root.Start, "", "expected one document, but here is another")))
		}
		out.doc = d
		found = true
	}
	if fault := checkKustomization(out.doc.Root); fault != nil {
		return nil, out.errorAt(fault)
	}
	out.layer = readLayer(out.doc.Root, files{read: h.ReadFile})
	out.entries = slices.Clone(out.doc.Root.At(out.path...).Items())
	return out, nil
}

func (h *host) errorAt(e *source.Error) error { return (*toleration.ParseError)(h.doc.Locate(e)) }

// The fields of a kustomization.yaml, with their types.
var (
	listFields = strings.Fields(`resources bases components crds patches patchesStrategicMerge patchesJson6902 images imageTags replicas
		replacements labels vars configMapGenerator secretGenerator helmCharts helmChartInflationGenerator configurations generators
		transformers validators buildMetadata`)
	otherFields = strings.Fields(`apiVersion kind metadata namespace namePrefix nameSuffix commonLabels commonAnnotations
		generatorOptions helmGlobals openapi sortOptions`)
)

func checkKustomization(root *tree.Node) *source.Error {
	kind := root.TextAt("kind")
	if !root.Is(tree.Map) || kind != "" && kind != "Kustomization" && kind != "Component" {
		return source.Errorf(root.Start, "", "this is not a Kustomization")
	}
	var faults manifest.Faults
	faults.Lookup(root, nil, "patches")
	for key, value := range root.Pairs() {
		switch name := key.Text; {
		case name == "spec":
			return key.Word().Errorf("this is a Kustomization resource, as Flux has, and not a kustomization.yaml; copy the entries into its spec.patches")
		case slices.Contains(listFields, name):
			faults.Expect(value, field.NewPath(name), tree.Array)
		case kind == "" && !slices.Contains(otherFields, name):
			return key.Word().Errorf("this is not a Kustomization, which has no field %q; it may be a chart's values", key.Word())
		}
	}
	if len(faults) > 0 {
		return faults[0].AsError()
	}
	return nil
}

// PatchFiles returns the files that a kustomization applies as patches.
func PatchFiles(h Host) (paths []string) {
	h.ReadFile = nil
	opened, err := open(h)
	if err != nil {
		return nil
	}
	for _, p := range opened.patches {
		if p.file != "" {
			paths = append(paths, p.file)
		}
	}
	return paths
}

// put writes an entry in place of an old one, which may be nil. It goes last
// if it is new, or must follow a later patch.
func (h *host) put(old *patch, target, body *tree.Node, last bool) {
	if old == nil {
		h.entries = append(h.entries, tree.NewMap().Add("target", target).Add("patch", render.AsText(body)))
		return
	}
	entry := old.node
	if !tree.Equal(entry.At("target"), target) {
		entry = entry.With([]string{"target"}, target)
	}
	if !tree.Equal(old.bodies[0], body) {
		entry = entry.With([]string{"patch"}, render.AsText(body))
	}
	h.entries[old.index] = entry
	if last {
		h.entries[old.index] = nil
		h.put(nil, target, body, false)
	}
}

// write returns the host's text with its entries as they now are.
func (h *host) write(pass *workload.Pass) ([]byte, error) {
	if h.isEmpty() && h.files.read != nil {
		h.notes.Warn(h.doc.Root, nil, "no-resources", "it lists no resources, so there is nothing for the patch to apply to; add them")
	}
	pass.NoteIn(h.doc.Piece, h.id, h.notes...)
	old := h.doc.Root.At(h.path...)
	entries := slices.DeleteFunc(h.entries, func(n *tree.Node) bool { return n == nil })
	var rewrites []workload.Rewrite
	if !slices.Equal(entries, old.Items()) {
		rewrites = append(rewrites, workload.Rewrite{Document: h.doc, Next: h.doc.Root.With(h.path, old.WithItems(entries))})
	} else if h.doc.IsNew() {
		rewrites = append(rewrites, workload.Rewrite{Document: h.doc, Next: h.doc.Root})
	}
	return workload.Splice(h.file, slices.Values(rewrites))
}
