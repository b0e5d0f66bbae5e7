package kustomization

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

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

// host is a Host that has been read, and is being edited.
type host struct {
	layer
	file source.File
	doc  *manifest.Document
	id   manifest.ID
	path []string // from the document's root to the list of patches
	// base is the document's root, with any list on that path that has yet to be created.
	base *tree.Node

	isRelease bool
	// sourcePath is the folder that a release builds, from the top of its repository.
	sourcePath string
	components *tree.Node // that a release adds to those of that folder
	// unseenSource is an Application's source that may not take patches, since its folder was not found.
	unseenSource *tree.Node
	// hooksInDoubt is a HelmRelease that does not say whether its hooks are patched.
	hooksInDoubt *tree.Node

	items    []*tree.Node // of the list of patches, as they are to be; nil where one is deleted
	warnings manifest.Faults
}

// open reads a host, which is a release if it has any, and otherwise a kustomization.yaml.
func open(given Host) (*host, error) {
	file, err := workload.Open(given.Text)
	if err != nil {
		return nil, err
	}
	releases, first, err := release.All(file)
	if err != nil {
		return nil, err
	}

	h := &host{file: file}
	h.folder = folder{readFile: given.ReadFile}
	if len(releases) > 0 || given.Release != "" {
		err = h.openRelease(releases, given.Release)
	} else {
		err = h.openKustomization(first)
	}
	if err != nil {
		return nil, err
	}

	h.items = slices.Clone(h.base.At(h.path...).Items())
	return h, nil
}

// openKustomization reads a file's only document, or starts one if d is nil.
func (h *host) openKustomization(d *manifest.Document) error {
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
		return h.locate(fault)
	}

	h.layer = readLayer(d.Root, h.folder)
	return nil
}

// hasFiles reports whether the files that the host refers to can be read.
func (h *host) hasFiles() bool {
	return h.folder.readFile != nil
}

// locate gives an error its position in the host.
func (h *host) locate(e *source.Error) error {
	return (*toleration.ParseError)(h.doc.Locate(e))
}

// checkKustomization refuses a file that is something else, or whose lists cannot be read.
//
// A kustomization.yaml need not state its kind. One that does not may have only
// the known fields, since nothing else tells it from a chart's values.
func checkKustomization(root *tree.Node) *source.Error {
	kind := root.TextAt("kind")
	if !root.Is(tree.Map) || !slices.Contains([]string{"", "Kustomization", "Component"}, kind) {
		return source.Errorf(root.Start, "", "this is not a Kustomization, a HelmRelease or an Application")
	}

	var faults manifest.Faults
	faults.Lookup(root, nil, "patches") // notes it if the field is given twice
	for key, value := range root.Pairs() {
		switch {
		case key.Text == "spec":
			return key.Word().Errorf(
				"a kustomization.yaml has no spec; if this is Flux's, its apiVersion is kustomize.toolkit.fluxcd.io/v1")
		case release.IsKustomizationList(key.Text):
			faults.Expect(value, field.NewPath(key.Text), tree.Array)
		case kind == "" && !release.IsKustomizationField(key.Text):
			return key.Word().Errorf(
				"this is not a Kustomization, which has no field %q; it may be a chart's values", key.Word())
		}
	}

	if len(faults) > 0 {
		return faults[0].AsError()
	}
	return nil
}

// PatchFiles returns the files that a kustomization.yaml applies as patches.
// Any other text has none, so what is wrong with it is not this function's to say.
func PatchFiles(given Host) []string {
	given.ReadFile = nil // only the names are wanted
	h, err := open(given)
	if err != nil || h.isRelease {
		return nil
	}

	var paths []string
	for _, p := range h.patches {
		if p.file != "" {
			paths = append(paths, p.file)
		}
	}
	return paths
}
