package kustomization

import (
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// mostFolders bounds the folders that one build enters, since they may refer to each other.
const mostFolders = 1000

// resource is an object on its way through a build.
type resource struct {
	source *tree.Node // as it is in its file; nil if that was not found
	root   *tree.Node // as it is now

	// A target may use the first name and namespace, or the current ones.
	original, current manifest.ID
	// guessed is set if original was worked back from what looks like built output.
	guessed bool
	// obscuredBy names a step that changes its placement in a way that is not followed.
	obscuredBy string
}

// isFrom reports whether a tree is the resource's very source.
func (r *resource) isFrom(root *tree.Node) bool {
	return tree.Equal(r.source, root)
}

// build follows the objects of some kinds through local files, up to the host's patches.
type build struct {
	kinds     map[string]bool
	resources []*resource
	// complete is whether there are surely no other resources of those kinds.
	complete    bool
	foldersLeft int
}

// build finds the objects of some kinds that reach the host's patches.
func (h *host) build(kinds map[string]bool) *build {
	// A component and a release get resources from elsewhere, and an empty kustomization has yet to list its own.
	listsAll := !h.isComponent() && !h.isRelease && !h.isEmpty()

	b := &build{kinds: kinds, complete: listsAll, foldersLeft: mostFolders}
	b.resources = b.gather(&h.layer, nil)
	return b
}

// gather returns the resources that reach a layer's own patches. For a
// component, inherited is what the kustomization that lists it has so far.
func (b *build) gather(l *layer, inherited []*resource) []*resource {
	if l.generates() {
		b.complete = false
	}

	all := inherited
	for _, input := range l.inputs() {
		all = append(all, b.read(l.folder, input.Text)...)
	}
	for _, component := range l.root.At("components").Items() {
		all = b.enter(l.folder.sub(component.Text), all)
	}
	return all
}

// read returns the resources of a file or a folder that a kustomization lists.
func (b *build) read(from folder, name string) []*resource {
	roots, err := from.documents(name)
	if err != nil {
		return b.enter(from.sub(name), nil)
	}

	var found []*resource
	for _, root := range roots {
		document := manifest.Document{Root: root}
		for o := range document.Objects() {
			if b.kinds[o.Kind] {
				found = append(found, &resource{source: o.Root, root: o.Root, original: o.ID, current: o.ID})
			}
		}
	}
	return found
}

// enter returns the output of the kustomization in a folder.
func (b *build) enter(f folder, inherited []*resource) []*resource {
	root, err := f.kustomization()
	if err != nil || b.foldersLeft == 0 {
		b.complete = false
		return inherited
	}
	b.foldersLeft--

	l := readLayer(root, f)
	var output []*resource
	for _, r := range b.gather(&l, inherited) {
		if l.transform(r) {
			output = append(output, r)
		}
	}
	return output
}
