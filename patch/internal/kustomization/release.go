package kustomization

import (
	"fmt"
	"slices"
	"strconv"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// Releases returns the releases in a text. A text that cannot be read has none,
// and whoever goes on to edit it gets the error.
func Releases(text []byte) []manifest.ID {
	file, err := workload.Open(text)
	if err != nil {
		return nil
	}
	all, _, err := release.All(file)
	if err != nil {
		return nil
	}

	var ids []manifest.ID
	for _, r := range all {
		ids = append(ids, r.ID)
	}
	return ids
}

// openRelease reads the release with a name, or the only one.
//
// A release's patches are those of a kustomization that its controller makes up.
// So each is read as that kustomization, and is only written back elsewhere.
func (h *host) openRelease(all []release.Release, name string) error {
	r, err := release.Pick(all, name)
	if err != nil {
		return err
	}

	h.isRelease = true
	h.doc = r.Document
	h.base = r.Document.Root
	h.id = r.ID
	h.warnings = r.Doubts()

	switch {
	case r.IsHelmRelease():
		return h.openPostRenderers(r)
	case r.IsKustomization():
		h.sourcePath = r.Root.TextAt("spec", "path")
		err := h.openSettings(r, []string{"spec"}, "targetNamespace")
		h.noteDeprecatedLists("spec", r.Root.At("spec"))
		return err
	}
	return h.openApplication(r)
}

// openSettings reads the map at some steps, which has a kustomization's own
// fields. Each controller has its own name for the namespace among them.
func (h *host) openSettings(r release.Release, steps []string, namespaceField string) error {
	patchesPath := slices.Concat(steps, []string{"patches"})
	if err := r.Expect(patchesPath, tree.Array); err != nil {
		return err
	}

	settings := r.Root.At(steps...)
	root := tree.NewMap().Add("namespace", settings.At(namespaceField))
	for _, name := range []string{"namePrefix", "nameSuffix", "patches"} {
		root.Add(name, settings.At(name))
	}

	// A path among these patches would not start from the host's folder, so none is read.
	l := readLayer(root, folder{})
	l.folder = h.folder
	l.mayMove = true

	h.layer = l
	h.path = slices.Concat(r.Path, patchesPath)
	h.components = settings.At("components")
	return nil
}

// openPostRenderers reads a HelmRelease. Our entries go into its last
// post-renderer, since each sees the output of the one before.
func (h *host) openPostRenderers(r release.Release) error {
	steps := []string{"spec", "postRenderers"}
	if err := r.Expect(steps, tree.Array); err != nil {
		return err
	}

	renderers := r.Root.At(steps...).Items()
	if len(renderers) == 0 {
		renderers = []*tree.Node{tree.NewMap()}
		h.base = h.base.With(slices.Concat(r.Path, steps), tree.NewList(renderers...))
	}
	last := len(renderers) - 1
	if err := h.openSettings(r, append(steps, strconv.Itoa(last), "kustomize"), ""); err != nil {
		return err
	}

	var earlier []*patch
	for i, renderer := range renderers[:last] {
		for j, n := range renderer.At("kustomize", "patches").Items() {
			name := fmt.Sprintf("postRenderers[%d].kustomize.patches[%d]", i, j)
			earlier = append(earlier, readPatch(n, name, folder{}))
		}
	}
	h.patches = append(earlier, h.patches...)

	for i, renderer := range renderers {
		h.noteDeprecatedLists(fmt.Sprintf("postRenderers[%d].kustomize", i), renderer.At("kustomize"))
	}

	if strategy := r.Root.At("spec", "postRenderStrategy"); strategy.TextAt() == "nohooks" {
		h.warnings.Warn(strategy, nil, finding.NoHooks,
			"with postRenderStrategy nohooks, the chart's hooks are not patched; place them through its values")
	} else if strategy.IsNull() {
		h.hooksInDoubt = r.Root
	}
	return nil
}

// openApplication reads the source of an Application that kustomize builds.
func (h *host) openApplication(r release.Release) error {
	s, otherSources, err := r.SourceFor("kustomize", "")
	if err != nil {
		return err
	}
	h.warnings = append(h.warnings, otherSources...)
	h.sourcePath = s.TextAt("path")

	if s.Tool() == "" {
		if err := h.checkSourceFolder(r, s); err != nil {
			return err
		}
	}
	return h.openSettings(r, append(s.Steps, "kustomize"), "namespace")
}

// noteDeprecatedLists notes the two lists of patches that Flux's beta APIs had too. They are not followed.
func (h *host) noteDeprecatedLists(where string, settings *tree.Node) {
	const why = "it sets a placement in a deprecated list, and belongs in patches"

	for _, list := range []string{"patchesStrategicMerge", "patchesJson6902"} {
		if patches := settings.At(list); patches != nil && mentionsPlacement(patches) {
			h.unfollowed = append(h.unfollowed, doubt{code: finding.OtherPatch, what: where + "." + list, why: why})
		}
	}
}
