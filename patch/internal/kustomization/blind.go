package kustomization

import (
	"errors"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// Blind puts an entry for each target into the host, in place of an earlier one
// with the same target.
func Blind(given Host, pass *workload.Pass, p codec.Placement) ([]byte, error) {
	jobs, err := render.BlindJobs(pass.Scope, p)
	if err != nil {
		return nil, err
	}
	h, err := open(given)
	if err != nil {
		return nil, err
	}
	entries, err := distinctEntries(jobs)
	if err != nil {
		return nil, err
	}

	h.warnIfSourceUnseen("")

	// The build only serves to check the targets. Its gaps need no warning, since
	// a blind entry replaces a workload's list whatever has been done to it before.
	kinds := map[string]bool{}
	for _, e := range entries {
		kinds[e.Kind] = true
	}
	b := h.build(kinds)

	replaced := map[*patch]bool{}
	for _, e := range entries {
		old := h.putBlind(e)
		replaced[old] = true
		h.warnIfUnmatched(e, b)
	}

	h.warnOfUnfollowed()
	if p.Has(site.Tolerations) {
		h.warnOfOtherLists(replaced)
	}
	return h.write(pass)
}

// distinctEntries returns the entries of the jobs, less those that repeat an earlier one.
func distinctEntries(jobs []render.Job) ([]render.Entry, error) {
	var entries []render.Entry
	for _, j := range jobs {
		e, err := j.Entry()
		if err != nil {
			return nil, err
		}

		isRepeat := slices.ContainsFunc(entries, func(other render.Entry) bool {
			return tree.Equal(other.Selection(), e.Selection()) && tree.Equal(other.Body(), e.Body())
		})
		if !isRepeat {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// putBlind writes an entry, and returns the one that it replaces, or nil.
func (h *host) putBlind(e render.Entry) *patch {
	target := e.Selection()

	var old *patch
	overridden := false // by someone else's patch after old
	early, _ := h.splitPatches()
	for _, p := range early {
		switch {
		case p.writesAt(e.Steps, e.Site.Fields) && isSameTarget(p.node.At("target"), target):
			old = p
			overridden = false
		case !p.ours && p.setsTolerations():
			overridden = true
		}
	}

	if old != nil {
		target = old.node.At("target")
		h.warnIfReplaced(old, e.Body())
	}
	h.putEntry(old, target, e.Body(), overridden)
	return old
}

// isSameTarget compares two targets. It allows for a formatter, and for fields that are written out empty.
func isSameTarget(a, b *tree.Node) bool {
	fields := []string{"group", "version", "kind", "namespace", "name", "labelSelector", "annotationSelector"}
	for _, name := range fields {
		if a.TextAt(name) != b.TextAt(name) {
			return false
		}
	}
	return true
}

// warnIfUnmatched says so if an entry surely selects nothing, since kustomize does not.
func (h *host) warnIfUnmatched(e render.Entry, b *build) {
	// A part that was not followed may hold what the entry is for. And a build
	// without any workload may have yet to be filled, as Flux's is before its bootstrap.
	if !b.complete || len(b.resources) == 0 {
		return
	}

	target := newSelector(e.Selection())
	if !slices.ContainsFunc(b.resources, func(r *resource) bool { return target.selects(r, r.root) }) {
		h.warnings.Warn(h.doc.Root, nil, finding.NoMatch,
			"the target %s matches none of its resources; a patch sees them before this file renames them", e.Target)
	}
}

// warnOfOtherLists names the patches that set tolerations too, but for those that have just been replaced.
func (h *host) warnOfOtherLists(replaced map[*patch]bool) {
	for _, p := range h.patches {
		switch {
		case p.readErr != nil && !errors.Is(p.readErr, errNoFiles):
			h.warnings.Warn(p.node, nil, finding.OtherPatch, "%s cannot be read (%v); "+
				"if it also sets tolerations, only the later list survives", p.name, p.readErr)
		case !replaced[p] && p.setsTolerations():
			h.warnings.Warn(p.node, nil, finding.OtherPatch,
				"%s also sets tolerations; where both match a workload, only the later list survives", p.name)
		}
	}
}
