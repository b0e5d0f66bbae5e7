package kustomization

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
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
	// doubts are the steps on its way that may have done so.
	doubts []doubt
}

// isFrom reports whether a tree is the resource's very source.
func (r *resource) isFrom(root *tree.Node) bool {
	return tree.Equal(r.source, root)
}

// build follows the objects of some kinds through local files, up to the host's patches.
type build struct {
	kinds    map[string]bool
	hasFiles bool

	resources []*resource
	// complete is whether there are surely no other resources of those kinds.
	complete bool
	// gaps are the parts that may hold other resources, and place them in ways that are not seen.
	gaps []doubt

	foldersLeft int
	// unseenInputs counts the charts, plugins and remote files so far. Unlike a
	// gap, each gives its manifests as a user would, with no kustomization between.
	unseenInputs int
}

// build finds the objects of some kinds that reach the host's patches.
func (h *host) build(kinds map[string]bool) *build {
	// A component and a release get resources from elsewhere, and an empty kustomization has yet to list its own.
	listsAll := !h.isComponent() && !h.isRelease && !h.isEmpty()

	b := &build{kinds: kinds, hasFiles: h.hasFiles(), complete: listsAll, foldersLeft: mostFolders}
	b.resources = b.gather(&h.layer, nil)
	return b
}

// gather returns the resources that reach a layer's own patches. For a
// component, inherited is what the kustomization that lists it has so far.
func (b *build) gather(l *layer, inherited []*resource) []*resource {
	if l.generates() {
		b.noteUnseenInput()
	}

	all := inherited
	for _, input := range l.inputs() {
		all = append(all, b.read(l.folder, input.Text)...)
	}
	for _, component := range l.root.At("components").Items() {
		all = b.enter(l.folder, component.Text, all)
	}
	return all
}

// read returns the resources of a file or a folder that a kustomization lists.
func (b *build) read(from folder, name string) []*resource {
	text, err := from.read(name)
	switch {
	case errors.Is(err, errRemote) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)):
		b.noteUnseenInput()
		return nil
	case err != nil:
		// It may be a folder, whatever the error, since ReadFile is the caller's
		// own. If it is not, then the search for its kustomization leaves a gap.
		return b.enter(from, name, nil)
	}

	roots, err := parseAll(text)
	if err != nil {
		b.noteGap(from.sub(name).path, err, nil)
		return nil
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

// enter returns the output of the kustomization in a folder that another one lists.
func (b *build) enter(from folder, name string, inherited []*resource) []*resource {
	if site.IsRemote(name) {
		b.noteGap(name, errRemote, inherited)
		return inherited
	}
	if b.foldersLeft == 0 {
		b.noteGap("the whole build", fmt.Errorf("it enters more than %d folders", mostFolders), inherited)
		return inherited
	}

	f := from.sub(name)
	root, err := f.kustomization()
	if err != nil {
		b.noteGap(f.path, err, inherited)
		return inherited
	}
	b.foldersLeft--

	l := readLayer(root, f)
	for _, p := range l.patches {
		p.name += " of " + f.path
	}
	return b.run(&l, inherited)
}

// run returns the output of a layer below the host.
func (b *build) run(l *layer, inherited []*resource) []*resource {
	unseenElsewhere := b.unseenInputs
	if l.isComponent() {
		unseenElsewhere = 0 // it works on what came before it too
	}

	var output []*resource
	for _, r := range b.gather(l, inherited) {
		if l.transform(r) {
			output = append(output, r)
		}
	}

	if b.unseenInputs > unseenElsewhere && l.matters() {
		b.noteGap(l.folder.path, errors.New("it changes what a chart, a plugin or a remote file gives"), nil)
	}
	return output
}

func (b *build) noteUnseenInput() {
	b.complete = false
	b.unseenInputs++
}

// noteGap records a part that cannot be followed. If that is a component, passing
// has the resources that go through it.
func (b *build) noteGap(what string, why error, passing []*resource) {
	b.complete = false
	if !b.hasFiles {
		// The caller has chosen to have only inline patches taken into account.
		return
	}

	gap := doubt{code: finding.NoResources, what: what, why: why.Error()}
	b.gaps = append(b.gaps, gap)
	for _, r := range passing {
		r.doubts = append(r.doubts, gap)
	}
}
