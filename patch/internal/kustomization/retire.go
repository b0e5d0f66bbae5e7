package kustomization

import (
	"errors"
	"slices"
	"strconv"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// An entry holds a whole list: what its workload had, and what was added. Once that has been taken
// out again, the rest is a copy, which would hide each later edit of the source. But it may also
// hold what another run added, and only the workload can tell the two apart.

// retire returns an entry's new body less the fields that have no more to say, or nil if none is left.
func (e *editor) retire(p *patch, body *tree.Node, later []*tree.Node) *tree.Node {
	o := manifest.ObjectOf(body)
	kind, _ := e.pass.Catalog.Lookup(o.APIVersion, o.Kind)
	w, fault := workload.Read(o, kind, kind.Sites)
	if fault != nil {
		return body
	}

	isInDoubt := false
	for _, at := range w.Readings {
		for f := range at.Fields {
			steps := at.PathTo(f)
			old, value := p.bodies[0].At(steps...), body.At(steps...)
			if old == nil || contains(value, old) {
				continue
			}

			isNeeded := f == site.Tolerations && slices.ContainsFunc(later, appendsTolerations)
			if !value.IsEmpty() {
				isCopy, isSeen := e.isCopy(p, o.Kind, steps, value)
				isNeeded = !isCopy

				// A selector's keys merge, so an entry has no copies of those.
				isInDoubt = isInDoubt || !isSeen && f != site.NodeSelector && e.gains.IsEmpty()
			}
			if !isNeeded {
				body = site.Revise(body, []site.Edit{{Path: steps}})
			}
		}
	}

	if isInDoubt && p.isForOneWorkload() {
		var faults manifest.Faults
		faults.Warn(p.node, nil, finding.OtherPatch, "this patch stays, with the rest of its placement, "+
			"since its workload could not be followed; delete it if the workload itself has that placement")
		e.pass.Note(e.holder.ID, faults...)
	}
	if !setsAnything(body) {
		return nil
	}
	return body
}

// appendsTolerations reports whether an item of a list of patches needs a list of tolerations to be there.
func appendsTolerations(item *tree.Node) bool {
	p := readPatch(item, "", folder{})
	return p.onlyAppends() && p.setsTolerations()
}

// setsAnything reports whether a strategic merge patch has more than a header and empty maps.
func setsAnything(body *tree.Node) bool {
	rest := body.With([]string{"apiVersion"}, nil).With([]string{"kind"}, nil).With([]string{"metadata", "name"}, nil)

	found := false
	rest.Walk(func(_ []string, _, value *tree.Node) bool {
		found = found || !value.Is(tree.Map)
		return true
	})
	return found
}

// below is what reaches the patches of a holder.
type below struct {
	host      *host // nil if the holder cannot be followed
	resources map[string][]*resource
}

// isCopy reports whether each workload of an entry has a value without it, and whether that can be seen.
func (e *editor) isCopy(entry *patch, kind string, steps []string, value *tree.Node) (isCopy, isSeen bool) {
	// An entry for a kind or a label is also for the workloads that have yet to be written.
	if !entry.isForOneWorkload() {
		return false, false
	}

	for _, r := range e.resourcesOf(kind) {
		if !entry.target.selects(r, r.root) {
			continue
		}

		root := e.upTo(entry, r)
		if root == nil {
			return false, false
		}
		if own := root.At(steps...); !tree.Equal(own, strategicMerge(own, value)) {
			return false, true
		}
		isSeen = true
	}
	return isSeen, isSeen
}

// upTo returns a resource with the patches that come before an entry, or nil if it cannot be followed so far.
func (e *editor) upTo(entry *patch, r *resource) *tree.Node {
	if r.obscuredBy != "" || len(r.doubts) > 0 {
		return nil
	}

	root := r.root
	for _, p := range e.below.host.patches {
		if p.node == entry.node {
			return root
		}
		if bodies, isEdited := e.edited[p.node]; isEdited {
			p.bodies = bodies
		}

		var err error
		root, err = p.apply(r, root, false)
		if root == nil || err != nil || p.readErrFor(r) != nil {
			return nil
		}
	}
	return nil
}

// resourcesOf returns the resources of a kind that reach the holder's patches, as far as files show them.
func (e *editor) resourcesOf(kind string) []*resource {
	if e.below == nil {
		e.below = &below{host: e.openHolder(), resources: map[string][]*resource{}}
	}
	if e.below.host == nil {
		return nil
	}

	if _, isBuilt := e.below.resources[kind]; !isBuilt {
		e.below.resources[kind] = e.below.host.build(map[string]bool{kind: true}).resources
	}
	return e.below.resources[kind]
}

// openHolder returns the holder as a host. For a release, that is the nearest kustomization at its path.
func (e *editor) openHolder() *host {
	h := &host{}
	h.folder = folder{readFile: e.given.ReadFile}
	if isKustomization(e.holder) {
		h.layer = readLayer(e.holder.Root, h.folder)
		return h
	}

	// A release that cannot be opened has no workload to be seen, and its entry is named for that.
	if err := h.openRelease([]release.Release{{Object: e.holder, Document: e.doc}}, ""); err != nil {
		return nil
	}
	for _, f := range h.sourceFolders() {
		root, err := f.kustomization()
		if err == nil {
			h.layer = h.combine(h.layer, root, f)
			return h
		}
		if !errors.Is(err, errNotFound) {
			break
		}
	}
	return nil
}

// withoutEmpty deletes an empty list of patches, with the maps and the post-renderer that were made to hold it.
func withoutEmpty(root *tree.Node, steps []string) *tree.Node {
	for ; len(steps) > 0 && root.At(steps...).IsEmpty(); steps = steps[:len(steps)-1] {
		parent, last := steps[:len(steps)-1], steps[len(steps)-1]
		if last == "spec" {
			break
		}

		i, err := strconv.Atoi(last)
		if list := root.At(parent...); err == nil && list.Is(tree.List) {
			root = root.With(parent, list.WithItems(slices.Delete(slices.Clone(list.Items()), i, i+1)))
		} else {
			root = root.With(steps, nil)
		}
	}
	return root
}
