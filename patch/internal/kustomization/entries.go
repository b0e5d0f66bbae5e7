package kustomization

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// putEntry writes an entry in place of an old one, which may be nil. It goes to
// the end of the list if it is new, or if mustBeLast is set.
//
// What does not change in an old entry keeps its node, and so its text.
func (h *host) putEntry(old *patch, target, body *tree.Node, mustBeLast bool) {
	if old == nil || mustBeLast {
		if old != nil {
			h.deleteEntry(old)
		}
		h.items = append(h.items, render.InlinePatch(target, render.AsText(body)))
		return
	}

	item := old.node
	if !tree.Equal(item.At("target"), target) {
		item = item.With([]string{"target"}, target)
	}
	if !tree.Equal(old.bodies[0], body) {
		item = item.With([]string{"patch"}, render.AsText(body))
	}
	h.items[old.index] = item
}

// deleteEntry leaves a gap, so that the other patches keep their indexes.
func (h *host) deleteEntry(old *patch) {
	h.items[old.index] = nil
}

// warnIfReplaced says so if an entry loses something to its new body, which may be nil.
func (h *host) warnIfReplaced(old *patch, body *tree.Node) {
	if !contains(body, old.bodies[0]) {
		h.warnings.Warn(old.node, nil, finding.ReplacedPatch,
			"this replaces the patch of an earlier run, and does not add to it; give the whole placement each time")
	}
}

// contains reports whether n has every field and item of part.
func contains(n, part *tree.Node) bool {
	if part.Is(tree.Scalar) {
		return tree.Equal(n, part)
	}

	for key, value := range part.Pairs() {
		if !contains(n.At(key.Name()), value) {
			return false
		}
	}
	for _, item := range part.Items() {
		if !hasItem(n, item) {
			return false
		}
	}
	return true
}

// write gives the warnings to the pass, and returns the host's text with its patches as they now are.
func (h *host) write(pass *workload.Pass) ([]byte, error) {
	// A caller that has no files to read may only want the patches, to put them somewhere else.
	if h.hasFiles() && !h.isRelease && h.isEmpty() {
		h.warnings.Warn(h.doc.Root, nil, finding.NoResources,
			"it lists no resources, so there is nothing for the patch to apply to; add them")
	}
	pass.NoteIn(h.doc.Piece, h.id, h.warnings...)

	old := h.base.At(h.path...)
	items := slices.DeleteFunc(h.items, func(n *tree.Node) bool { return n == nil })

	var rewrites []workload.Rewrite
	switch {
	case !slices.Equal(items, old.Items()):
		rewrites = []workload.Rewrite{{Document: h.doc, Next: h.base.With(h.path, old.WithItems(items))}}
	case h.doc.IsNew():
		rewrites = []workload.Rewrite{{Document: h.doc, Next: h.doc.Root}}
	}
	return workload.Splice(h.file, slices.Values(rewrites))
}
