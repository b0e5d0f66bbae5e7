package kustomization

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
	"tolerate.example/tolerate/patch/internal/render"
	"tolerate.example/tolerate/toleration"
)

// Host has the fields of patch.Host.
type Host struct {
	Text     []byte
	ReadFile func(path string) ([]byte, error)
	Release  string
}

// host is an open Host.
type host struct {
	layer
	file source.File
	doc  *manifest.Document
	id   manifest.ID
	path []string // from the document's root to the list of patches
	// base is the document's root, with any list on that path that has yet to be created.
	base *tree.Node
	// folder is the path in its repository of what a release builds.
	folder     string
	components *tree.Node // that a release adds to those of its folder
	isRelease  bool

	entries []*tree.Node // as they are to be; nil where one is deleted
	notes   manifest.Faults
}

func open(h Host) (*host, error) {
	file, err := workload.Open(h.Text)
	if err != nil {
		return nil, err
	}
	releases, first, err := release.All(file)
	if err != nil {
		return nil, err
	}
	out := &host{file: file}
	if len(releases) > 0 || h.Release != "" {
		err = out.openRelease(releases, h)
	} else {
		err = out.openKustomization(first, h)
	}
	if err != nil {
		return nil, err
	}
	out.entries = slices.Clone(out.base.At(out.path...).Items())
	return out, nil
}

func (h *host) openKustomization(d *manifest.Document, text Host) error {
	if err := manifest.CheckAlone(h.file, d); err != nil {
		return (*toleration.ParseError)(err)
	}
	if d == nil {
		d = manifest.Empty(h.file.Piece)
		d.Root = render.NewKustomization()
	}
	h.doc = d
	h.base = d.Root
	h.id = manifest.ID{Kind: "Kustomization"}
	h.path = []string{"patches"}
	if fault := checkKustomization(d.Root); fault != nil {
		return h.errorAt(fault)
	}
	h.layer = readLayer(d.Root, files{read: text.ReadFile})
	return nil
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
		return source.Errorf(root.Start, "", "this is not a Kustomization, a HelmRelease or an Application")
	}
	var faults manifest.Faults
	faults.Lookup(root, nil, "patches")
	for key, value := range root.Pairs() {
		switch name := key.Text; {
		case name == "spec":
			return key.Word().Errorf("a kustomization.yaml has no spec; if this is Flux's, its apiVersion is kustomize.toolkit.fluxcd.io/v1")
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
	if err != nil || opened.isRelease {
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
	if !h.isRelease && h.isEmpty() && h.files.read != nil {
		h.notes.Warn(h.doc.Root, nil, finding.NoResources, "it lists no resources, so there is nothing for the patch to apply to; add them")
	}
	pass.NoteIn(h.doc.Piece, h.id, h.notes...)
	old := h.base.At(h.path...)
	entries := slices.DeleteFunc(h.entries, func(n *tree.Node) bool { return n == nil })
	var rewrites []workload.Rewrite
	if !slices.Equal(entries, old.Items()) {
		rewrites = append(rewrites, workload.Rewrite{Document: h.doc, Next: h.base.With(h.path, old.WithItems(entries))})
	} else if h.doc.IsNew() {
		rewrites = append(rewrites, workload.Rewrite{Document: h.doc, Next: h.doc.Root})
	}
	return workload.Splice(h.file, slices.Values(rewrites))
}
