package kustomization

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/site"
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
			"may be lost; give the output of %s, unless the manifests are that already", d.what, d.why, m.buildCommand())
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
