package kustomization

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// Blind puts an entry for each target into the host, in place of an earlier one
// with the same target.
func Blind(text Host, pass *workload.Pass, p codec.Placement) ([]byte, error) {
	jobs, err := render.BlindJobs(pass.Scope, p)
	if err != nil {
		return nil, err
	}
	h, err := open(text)
	if err != nil {
		return nil, err
	}
	var entries []render.Entry
	kinds := map[string]bool{}
	for _, j := range jobs {
		e, err := j.Entry()
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(entries, func(other render.Entry) bool { return tree.Equal(other.Selection(), e.Selection()) && tree.Equal(other.Body(), e.Body()) }) {
			entries = append(entries, e)
			kinds[e.Kind] = true
		}
	}
	resources, complete := h.resources(kinds)
	replaced := map[*patch]bool{}
	for _, e := range entries {
		replaced[h.putBlind(e)] = true
		selected := func(r *resource) bool { return newSelector(e.Selection()).selects(r, r.root) }
		if complete && len(resources) > 0 && !slices.ContainsFunc(resources, selected) {
			h.notes.Warn(h.doc.Root, nil, finding.NoMatch,
				"the target %s matches none of its resources; a patch sees them before this file renames them", e.Target)
		}
	}
	for _, other := range h.patches {
		if !replaced[other] && p.Has(site.Tolerations) && other.setsTolerations() {
			h.notes.Warn(other.node, nil, finding.OtherPatch, "%s also sets tolerations; where both match a workload, only the later list survives", other.name)
		}
	}
	return h.write(pass)
}

// putBlind returns the entry that it replaces, or nil.
func (h *host) putBlind(e render.Entry) (old *patch) {
	overridden := false
	for _, p := range h.patches {
		if p.writesAt(e.Steps) && sameTarget(p.node.At("target"), e.Selection()) {
			old = p
			overridden = false
		} else if old != nil && !p.ours && !p.late && p.setsTolerations() {
			overridden = true
		}
	}
	target := e.Selection()
	if old != nil {
		target = old.node.At("target")
		h.warnIfReplaced(old, e.Body())
	}
	h.put(old, target, e.Body(), overridden)
	return old
}

// sameTarget allows for a formatter, and for fields that are written out empty.
func sameTarget(a, b *tree.Node) bool {
	names := []string{"group", "version", "kind", "namespace", "name", "labelSelector", "annotationSelector"}
	return !slices.ContainsFunc(names, func(name string) bool { return a.TextAt(name) != b.TextAt(name) })
}

func (p *patch) setsTolerations() bool {
	return slices.ContainsFunc(p.bodies, func(body *tree.Node) bool { return strings.Contains(body.JSON(), string(site.Tolerations)) })
}

// warnIfReplaced says so if an entry loses something to its new body, which may be nil.
func (h *host) warnIfReplaced(old *patch, body *tree.Node) {
	if !contains(body, old.bodies[0]) {
		h.notes.Warn(old.node, nil, finding.ReplacedPatch, "this replaces the patch of an earlier run, and does not add to it; give the whole placement each time")
	}
}

// contains reports whether n has every field and item of part.
func contains(n, part *tree.Node) bool {
	for key, value := range part.Pairs() {
		if !contains(n.At(key.Name()), value) {
			return false
		}
	}
	for _, item := range part.Items() {
		if !slices.ContainsFunc(n.Items(), func(other *tree.Node) bool { return tree.Equal(other, item) }) {
			return false
		}
	}
	return part.Kind != tree.Scalar || tree.Equal(n, part)
}
