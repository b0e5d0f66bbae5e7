package kustomization

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// doubt is a part of a build that was not followed, and that may place a workload.
// An entry that is made from the workload's source would undo that.
type doubt struct {
	code string // of the warning
	what string // such as "../base"
	why  string // such as "it was not found"
}

// doubtsAbout returns what may have placed a workload unseen. None of it matters
// if the manifest is built output, which has the effect of all of it.
func (m *merger) doubtsAbout(t *trace) []doubt {
	switch {
	case t.fromSource:
		return slices.Concat(t.resource.doubts, t.doubts)
	case t.resource.source != nil:
		// Its source was found, and this is not it.
		return nil
	case t.looksBuilt():
		return nil
	}
	return slices.Concat(m.inventory.gaps, t.doubts)
}

// looksBuilt reports whether the manifest has been through the host: it bears
// the host's prefix or suffix, or it has the effect of an earlier entry.
func (t *trace) looksBuilt() bool {
	bearsAffix := t.resource.guessed && t.resource.original.Name != t.given.Name
	return bearsAffix || len(t.shown) > 0
}

// warnOfDoubts names each doubt once, however many workloads it is about.
func (m *merger) warnOfDoubts(t *trace) {
	for _, d := range m.doubtsAbout(t) {
		if m.namedDoubts[d] {
			continue
		}
		m.namedDoubts[d] = true
		m.warnings.Warn(m.doc.Root, nil, d.code, "could not follow %s (%s), so a placement that is set there "+
			"may be lost; give the output of %s as the manifests, if you have not already", d.what, d.why, m.buildCommand())
	}
}

// buildCommand returns the command that prints the host's built output.
func (h *host) buildCommand() string {
	if site.ReleaseOf(h.id) == site.FluxKustomization {
		return "flux build kustomization"
	}
	return "kustomize build"
}

// doubt returns a doubt about the patch.
func (p *patch) doubt(why error) doubt {
	return doubt{code: finding.OtherPatch, what: p.name, why: why.Error()}
}

// targetErr returns what is wrong with the target of a patch that may place something, or nil.
func (p *patch) targetErr() error {
	if p.target == nil || !p.mayPlace() {
		return nil
	}
	return p.target.err
}

// mayPlace reports whether the patch may change the placement of whatever it applies to.
func (p *patch) mayPlace() bool {
	return p.readErr != nil || slices.ContainsFunc(p.bodies, mentionsPlacement)
}

// readErrFor returns why the patch could not be read, if it may be for a resource, or else nil.
func (p *patch) readErrFor(r *resource) error {
	if p.target == nil || p.target.selects(r, r.root) {
		return p.readErr
	}
	return nil
}

// unfollowedSteps returns the layer's transformers, and its replacements in files, but for those
// that are seen to leave placements alone.
func (l *layer) unfollowedSteps() []doubt {
	var doubts []doubt
	note := func(list string, i int, why error) {
		if why != nil && !errors.Is(why, errNoFiles) {
			what := fmt.Sprintf("%s[%d] of %s", list, i, path.Join(l.folder.path, "kustomization.yaml"))
			doubts = append(doubts, doubt{code: finding.OtherPatch, what: what, why: why.Error()})
		}
	}

	for i, item := range l.root.At("transformers").Items() {
		note("transformers", i, l.whyStepMayPlace(item.TextAt()))
	}
	for i, item := range l.root.At("replacements").Items() {
		if file := item.TextAt("path"); file != "" {
			note("replacements", i, l.whyStepMayPlace(file))
		}
	}
	return doubts
}

// whyStepMayPlace returns nil if a transformer or a replacement, given as a path or as text, is harmless.
func (l *layer) whyStepMayPlace(step string) error {
	roots, err := parseAll([]byte(step))
	if !strings.ContainsAny(step, "\n{") {
		roots, err = l.folder.documents(step)
	}
	if err != nil {
		return err
	}

	for _, root := range roots {
		hasFile := func(n *tree.Node) bool { return n.At("path") != nil || n.At("paths") != nil }
		switch {
		case mentionsPlacement(root):
			return errors.New("it names a field of the placement")
		case root.At("kind") != nil && root.TextAt("apiVersion") != "builtin":
			return errors.New("it is a plugin")
		case hasFile(root) || slices.ContainsFunc(root.At("replacements").Items(), hasFile):
			return errors.New("it reads another file")
		}
	}
	return nil
}

// warnOfUnfollowed names the host's own steps that are not followed. Built output does not help
// with these, since they may apply after an entry.
func (h *host) warnOfUnfollowed() {
	for _, d := range h.unfollowed {
		h.warnings.Warn(h.doc.Root, nil, d.code, "could not follow %s (%s), so it may conflict with the new patches; "+
			"give the built output, and build again to see the result", d.what, d.why)
	}
}
