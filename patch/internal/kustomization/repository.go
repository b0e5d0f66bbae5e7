package kustomization

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// mostLevels is how many folders are tried as the top of a release's repository, the host's own included.
const mostLevels = 8

// sourceFolders returns the places where the folder that a release builds may
// be, the nearest first. Its path starts from the top of the repository, which
// may be any folder above the host.
func (h *host) sourceFolders() []folder {
	inRepository := path.Clean(strings.TrimPrefix(h.sourcePath, "/"))
	if h.sourcePath == "" || !fs.ValidPath(inRepository) {
		return nil
	}

	var folders []folder
	for up := range mostLevels {
		folders = append(folders, h.folder.sub(strings.Repeat("../", up)+inRepository))
	}
	return folders
}

// checkSourceFolder is for a source whose files decide which tool Argo CD uses.
// Patches force it to use kustomize, and so break a source of any other sort.
func (h *host) checkSourceFolder(r release.Release, s release.Source) error {
	isPlain := false
	for _, f := range h.sourceFolders() {
		if f.has("Chart.yaml") {
			return r.WrongTool(s, "helm")
		}
		if slices.ContainsFunc(fileNames(), f.has) {
			return nil
		}
		if _, err := f.kustomization(); errors.Is(err, errNotFound) && f.exists() {
			isPlain = true
		}
	}

	// The path "." leads to a folder from anywhere, so finding one proves nothing.
	if isPlain && path.Clean(h.sourcePath) != "." {
		return r.Errorf(s.Node, errors.ErrUnsupported,
			"%s has no kustomization.yaml, so patches would break its sync; edit its files instead, "+
				`or, if that folder is in another repository, add "kustomize: {}" to the source`,
			h.sourcePath)
	}

	h.unseenSource = s.Node
	return nil
}

// warnIfSourceUnseen says so if an Application may not take patches. The advice, if any, ends the line.
func (h *host) warnIfSourceUnseen(advice string) {
	if h.unseenSource != nil {
		h.warnings.Warn(h.unseenSource, nil, finding.NoResources, "patches need a kustomization.yaml in %s, "+
			"and none was found; if there is none, remove the patches and edit its files or values%s", h.sourcePath, advice)
	}
}

// findGiven finds the given objects of some kinds in the host's build.
//
// For a release it looks for the folder that is built, and knows that by a
// kustomization which leads to some of the objects. The host's layer is then that
// kustomization, with the release's settings on top.
func (h *host) findGiven(given []manifest.Object, kinds map[string]bool) *inventory {
	own := h.layer
	why := "no kustomization was found there"
	for _, f := range h.sourceFolders() {
		root, err := f.kustomization()
		if errors.Is(err, errNotFound) {
			continue
		}
		if err != nil {
			why = err.Error()
			continue
		}

		h.layer = h.combine(own, root, f)
		if in := h.takeInventory(given, kinds); in.hasGivenSource() {
			// Only a workload without a source gets this doubt.
			if in.sawAll {
				in.gaps = append(in.gaps, h.sourceFolderDoubt("the kustomization there lacks some of these workloads"))
			}
			return in
		}
		why = "the kustomization there leads to no file with these workloads"
	}

	h.layer = own
	in := h.takeInventory(given, kinds)
	if h.needsFolderWarning() {
		in.gaps = append(in.gaps, h.sourceFolderDoubt(why))
	}
	return in
}

func (h *host) sourceFolderDoubt(why string) doubt {
	if h.sourcePath == "" {
		return doubt{
			code: finding.NoResources,
			what: "the top of its repository",
			why:  "the release has no path to find it by",
		}
	}
	return doubt{code: finding.NoResources, what: h.sourcePath, why: why}
}

// needsFolderWarning reports whether it is worth a warning that the folder of a release was not followed.
func (h *host) needsFolderWarning() bool {
	// A HelmRelease has no folder: its post-renderers get just what the chart renders.
	buildsFolder := h.isRelease && site.ReleaseOf(h.id) != site.FluxHelmRelease
	isWarnedOf := h.unseenSource != nil
	return buildsFolder && h.hasFiles() && !isWarnedOf
}

// combine returns the kustomization in a folder as a release's controller builds
// it. The release's own names win, and its components and patches come last.
func (h *host) combine(own layer, root *tree.Node, f folder) layer {
	components := slices.Concat(root.At("components").Items(), h.components.Items())
	l := readLayer(root.With([]string{"components"}, tree.NewList(components...)), f)
	l.mayMove = true
	l.unfollowed = append(l.unfollowed, own.unfollowed...)
	l.namespace = cmp.Or(own.namespace, l.namespace)
	l.prefix = cmp.Or(own.prefix, l.prefix)
	l.suffix = cmp.Or(own.suffix, l.suffix)

	for _, p := range l.patches {
		// They are in another file, so they cannot be edited or pointed at.
		p.ours = false
		p.node = h.doc.Root
		p.name += " of " + h.sourcePath
	}

	early, late := l.splitPatches()
	l.patches = slices.Concat(early, own.patches, late)
	return l
}
