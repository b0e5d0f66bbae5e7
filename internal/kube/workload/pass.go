package workload

import (
	"fmt"
	"iter"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Scope says which workloads a pass is about.
type Scope struct {
	Catalog      *site.Catalog
	Targets      []Target // any of them; with none, every workload of a known kind
	ExcludeKinds []string
	Origin       Origin

	// PathsArePrefixes is set if the targets' paths are keys of a chart's values. They
	// then lead to a placement only in objects that the catalog does not know.
	PathsArePrefixes bool
	// TargetsAreDestinations is set if the targets say where to write, and so need match nothing.
	TargetsAreDestinations bool
}

// Origin is patch.Origin.
type Origin int

// The origins.
const (
	AnyOrigin Origin = iota
	NamedFile
	FoundFile
	PatchFile
)

// Finding is a fault with its object and its position.
type Finding struct {
	manifest.Fault
	source.Position
	Target Target
}

// Report is what a pass came across.
type Report struct {
	Picked       int
	Changed      []Target
	Findings     []Finding
	PassedOver   []Finding
	TargetErrors []error // for each target; nil if it picked something
}

// Pass is one reading of some manifests.
type Pass struct {
	Scope
	// Err is what ended the pass early, as a *toleration.ParseError.
	Err error

	matchers []matcher
	report   Report
	located  struct{ findings, passedOver int } // how many have their positions
}

// NewPass returns a pass, or an error if a target is invalid.
func NewPass(s Scope) (*Pass, error) {
	p := &Pass{Scope: s}
	targets := s.Targets
	if len(targets) == 0 {
		targets = []Target{{}}
	}
	for _, t := range targets {
		m, err := newMatcher(t)
		if err != nil {
			return nil, err
		}
		m.matched = s.TargetsAreDestinations
		p.matchers = append(p.matchers, m)
	}
	return p, nil
}

// Report returns what the pass has come across so far.
func (p *Pass) Report() Report {
	r := p.report
	for i := range p.Targets {
		r.TargetErrors = append(r.TargetErrors, p.matchers[i].unmatched(p.Catalog))
	}
	return r
}

// Documents yields the documents of a stream, until [Pass.Err] is set. What is
// noted while one is current gets its position from that one.
func (p *Pass) Documents(in *source.Stream) iter.Seq[*manifest.Document] {
	return func(yield func(*manifest.Document) bool) {
		text := in.Piece
		visit := func(d *manifest.Document) bool {
			more := yield(d)
			p.locateIn(d.Piece)
			return more && p.Err == nil
		}
		empty := in.Whole()
		for d, err := range manifest.Read(in) {
			if err != nil {
				p.Err = (*toleration.ParseError)(err)
			}
			if err != nil || !visit(d) {
				return
			}
			empty = false
		}
		if empty && p.Origin == NamedFile {
			visit(manifest.Empty(text))
		}
	}
}

// locateIn gives their positions to the findings that lack one.
func (p *Pass) locateIn(text source.Piece) {
	locate(text, p.report.Findings[p.located.findings:])
	locate(text, p.report.PassedOver[p.located.passedOver:])
	p.located.findings = len(p.report.Findings)
	p.located.passedOver = len(p.report.PassedOver)
}

func locate(text source.Piece, findings []Finding) {
	if len(findings) == 0 {
		return
	}
	offsets := make([]int, len(findings))
	for i, f := range findings {
		offsets[i] = f.Node.Start
	}
	for i, at := range text.Positions(offsets) {
		findings[i].Position = at
		findings[i].Node = nil // so that the document is let go
	}
}

// Fail ends the pass with an error about an object.
func (p *Pass) Fail(d *manifest.Document, id manifest.ID, e *source.Error) {
	if id.Kind != "" {
		e.Err = fmt.Errorf("%s: %w", TargetOf(id), e.Err)
	}
	p.Err = (*toleration.ParseError)(d.Locate(e))
}

// Note records faults of an object in the current document.
func (p *Pass) Note(id manifest.ID, faults ...manifest.Fault) {
	for _, f := range faults {
		p.report.Findings = append(p.report.Findings, Finding{Fault: f, Target: TargetOf(id)})
	}
}

// NoteIn is Note for an object in some other text.
func (p *Pass) NoteIn(text source.Piece, id manifest.ID, faults ...manifest.Fault) {
	p.Note(id, faults...)
	p.locateIn(text)
}

// PassOver records that an object in the current document, or some of it, is left alone.
func (p *Pass) PassOver(id manifest.ID, why ...manifest.Fault) {
	for _, f := range why {
		p.report.PassedOver = append(p.report.PassedOver, Finding{Fault: f, Target: TargetOf(id)})
	}
}

// Workloads yields the workloads of a document that the scope picks.
func (p *Pass) Workloads(d *manifest.Document) iter.Seq[Workload] {
	return func(yield func(Workload) bool) {
		for o := range d.Objects() {
			w, err := p.Pick(o)
			if err != nil && d.IsEncrypted() {
				_, err = d.Rewrite(nil) // the cause of what cannot be read
			}
			if err != nil {
				p.Fail(d, o.ID, err)
			}
			if p.Err != nil || len(w.Readings) > 0 && !yield(w) {
				return
			}
		}
	}
}

// Revisions yields what a change makes of the workloads of a document.
func (p *Pass) Revisions(d *manifest.Document, c Change) iter.Seq[Revision] {
	return func(yield func(Revision) bool) {
		for w := range p.Workloads(d) {
			rev, err := p.Revise(w, c)
			if err != nil {
				p.Fail(d, w.ID, err)
			}
			if err != nil || !yield(rev) {
				return
			}
		}
	}
}

// Revise applies a change to a workload, and records what comes of it.
func (p *Pass) Revise(w Workload, c Change) (Revision, *source.Error) {
	rev, err := w.Revise(c)
	if err != nil {
		return rev, err
	}
	p.PassOver(w.ID, rev.Withheld...)
	if rev.Changed() {
		p.Note(w.ID, rev.consequences()...)
		p.report.Changed = append(p.report.Changed, TargetOf(w.ID))
	}
	return rev, nil
}
