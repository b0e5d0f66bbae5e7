package kustomization

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// A release's patches are those of a kustomization that its controller makes up.
// So each is read as that kustomization, and only written back elsewhere.

func (h *host) openRelease(all []release.Release, text Host) error {
	r, err := release.Pick(all, text.Release)
	if err != nil {
		return err
	}
	h.isRelease = true
	h.doc = r.Document
	h.base = r.Document.Root
	h.id = r.ID
	h.notes = r.Doubts()
	h.files = files{read: text.ReadFile}
	switch {
	case r.IsHelmRelease():
		err = h.openPostRenderers(r)
	case r.IsKustomization():
		h.folder = r.Root.TextAt("spec", "path")
		err = h.openSettings(r, []string{"spec"}, "targetNamespace")
	default:
		err = h.openApplication(r)
	}
	h.mayMove = true
	return err
}

// openSettings reads the map that has a kustomization's own fields.
func (h *host) openSettings(r release.Release, steps []string, namespace string) error {
	if err := r.Expect(append(slices.Clip(steps), "patches"), tree.Array); err != nil {
		return err
	}
	settings := r.Root.At(steps...)
	root := tree.NewMap().Add("namespace", settings.At(namespace))
	for _, name := range []string{"namePrefix", "nameSuffix", "patches"} {
		root.Add(name, settings.At(name))
	}
	h.path = slices.Concat(r.Path, steps, []string{"patches"})
	repository := h.files
	h.layer = readLayer(root, files{})
	h.files = repository
	h.components = settings.At("components")
	return nil
}

// openPostRenderers takes the last one for ours, since each sees the output of the one before.
func (h *host) openPostRenderers(r release.Release) error {
	steps := []string{"spec", "postRenderers"}
	if err := r.Expect(steps, tree.Array); err != nil {
		return err
	}
	renderers := r.Root.At(steps...)
	last := max(len(renderers.Items())-1, 0)
	if renderers.IsEmpty() {
		h.base = h.base.With(slices.Concat(r.Path, steps), tree.NewList(tree.NewMap()))
	}
	if err := h.openSettings(r, append(steps, strconv.Itoa(last), "kustomize"), ""); err != nil {
		return err
	}
	var earlier []*patch
	for i, renderer := range renderers.Items()[:last] {
		for j, n := range renderer.At("kustomize", "patches").Items() {
			p := readPatch(n, fmt.Sprintf("postRenderers[%d].kustomize.patches[%d]", i, j), files{})
			p.ours = false
			earlier = append(earlier, p)
		}
	}
	h.patches = append(earlier, h.patches...)
	if strategy := r.Root.At("spec", "postRenderStrategy"); strategy.TextAt() == "nohooks" {
		h.notes.Warn(strategy, nil, finding.NoHooks, "with postRenderStrategy nohooks, the chart's hooks are not patched; place those by its values")
	}
	return nil
}

func (h *host) openApplication(r release.Release) error {
	s, others, err := r.SourceFor("kustomize", "")
	if err != nil {
		return err
	}
	h.notes = append(h.notes, others...)
	h.folder = s.TextAt("path")
	if s.Tool() == "" {
		if err := h.checkFolder(r, s); err != nil {
			return err
		}
	}
	return h.openSettings(r, append(s.Steps, "kustomize"), "namespace")
}

// checkFolder is for a source whose files decide which tool Argo CD uses.
func (h *host) checkFolder(r release.Release, s release.Source) error {
	isPlain := false
	for folder := range h.folders() {
		if _, isChart := folder.documents("Chart.yaml"); isChart {
			return r.WrongTool(s, "helm")
		}
		if folder.kustomization() != nil {
			return nil
		}
		isPlain = isPlain || folder.exists() && path.Clean(h.folder) != "."
	}
	if isPlain {
		return r.Errorf(s.Node, errors.ErrUnsupported, "%s has no kustomization.yaml, so patches would break its sync; place its own files, "+
			`or if it is another repository's folder that is meant, add "kustomize: {}" to the source`, h.folder)
	}
	h.notes.Warn(s.Node, nil, finding.NoResources, "patches need a kustomization.yaml in %s, and none was found; without one, take them out and place its files or values", h.folder)
	return nil
}

// folders yields where the release's folder would be, for each place above the
// host where the top of the repository may be.
func (h *host) folders() iter.Seq[files] {
	const mostLevels = 8
	return func(yield func(files) bool) {
		if !fs.ValidPath(path.Clean(strings.TrimPrefix(h.folder, "/"))) || h.folder == "" {
			return
		}
		for up := range mostLevels {
			if !yield(files{h.files.read, path.Join(strings.Repeat("../", up), "./"+h.folder)}) {
				return
			}
		}
	}
}

// follow puts the release's settings on top of its folder's kustomization, as its
// controller does, if that folder can be found and has some of the given objects.
func (h *host) follow(given []manifest.Object, kinds map[string]bool) {
	own := h.layer
	for folder := range h.folders() {
		root := folder.kustomization()
		if root == nil {
			continue
		}
		h.layer = h.onTopOf(own, root, folder)
		if _, found := h.take(slices.Clone(given), kinds); hasSource(found) {
			return
		}
	}
	h.layer = own
}

func hasSource(found map[*tree.Node][]*resource) bool {
	for _, resources := range found {
		if len(resources) > 0 && resources[0].source != nil {
			return true
		}
	}
	return false
}

func (h *host) onTopOf(own layer, root *tree.Node, folder files) layer {
	components := tree.NewList(slices.Concat(root.At("components").Items(), h.components.Items())...)
	l := readLayer(root.With([]string{"components"}, components), folder)
	l.mayMove = true
	l.namespace = cmp.Or(own.namespace, l.namespace)
	l.prefix = cmp.Or(own.prefix, l.prefix)
	l.suffix = cmp.Or(own.suffix, l.suffix)
	early := 0
	for _, p := range l.patches {
		// They are in another file, so they cannot be edited or pointed at.
		p.ours = false
		p.node = h.doc.Root
		p.name += " of " + h.folder
		if !p.late {
			early++
		}
	}
	l.patches = slices.Insert(l.patches, early, own.patches...)
	return l
}

// Releases returns the releases in a text, or none if it cannot be read.
func Releases(text []byte) (ids []manifest.ID) {
	file, err := workload.Open(text)
	if err != nil {
		return nil
	}
	all, _, _ := release.All(file)
	for _, r := range all {
		ids = append(ids, r.ID)
	}
	return ids
}
