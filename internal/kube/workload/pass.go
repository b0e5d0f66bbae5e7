package workload

import (
	"iter"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Pass is one reading of some manifests. It takes what its Picker picks through a change, and
// writes what comes of that into its Log.
type Pass struct {
	Picker
	Log
}

// Report is what a pass came across.
type Report struct {
	Picked       int
	Changed      []Target
	Findings     []Finding
	PassedOver   []Finding
	TargetErrors []error // for each target; nil if it picked something
}

// NewPass returns a pass, or an error if a target is invalid.
func NewPass(s Scope) (*Pass, error) {
	picker, err := newPicker(s)
	if err != nil {
		return nil, err
	}

	return &Pass{Picker: picker}, nil
}

// Report returns what the pass has come across so far.
func (p *Pass) Report() Report {
	return Report{
		Picked:       p.picked,
		Changed:      p.changed,
		Findings:     p.findings.all,
		PassedOver:   p.passedOver.all,
		TargetErrors: p.targetErrors(),
	}
}

// Documents yields the documents of a stream, until the pass has an error. What is noted while a
// document is current gets its position from that document.
//
// A named file without any document yields an empty map, so that values can be written into it.
func (p *Pass) Documents(in *source.Stream) iter.Seq[*manifest.Document] {
	return func(yield func(*manifest.Document) bool) {
		visit := func(d *manifest.Document) bool {
			wantsMore := yield(d)
			p.locateIn(d.Piece)

			return wantsMore && p.Err == nil
		}

		// Reading uses the stream up, so its text is taken first.
		text := in.Piece
		needsEmpty := in.Whole() && p.Origin == NamedFile

		for d, err := range manifest.Read(in) {
			if err != nil {
				p.Err = (*toleration.ParseError)(err)

				return
			}

			if !visit(d) {
				return
			}

			needsEmpty = false
		}

		if needsEmpty {
			visit(manifest.Empty(text))
		}
	}
}

// Pick returns the placements of an object that some target picks. There are none for an object
// that is no workload, or is out of scope. What seems to make pods, but has no place, is logged.
func (p *Pass) Pick(o manifest.Object) (Workload, *source.Error) {
	var decoder codec.Decoder
	kind, places := p.Places(o, &decoder.Faults)

	w, err := readPlaces(&decoder, o, kind, places)
	w.Fragment = isFragment(w, p.Origin)

	if p.LeavesToCatalog(o) {
		p.PassOver(o.ID, unplaced(o, kind, places, p.Catalog)...)
	}

	return w, err
}

// Workloads yields the workloads of a document that the scope picks, until the pass has an error.
func (p *Pass) Workloads(d *manifest.Document) iter.Seq[Workload] {
	return func(yield func(Workload) bool) {
		for o := range d.Objects() {
			w, err := p.Pick(o)
			if err != nil {
				p.Fail(d, o.ID, causeOf(d, err))
			}

			if p.Err != nil {
				return
			}

			if len(w.Readings) > 0 && !yield(w) {
				return
			}
		}
	}
}

// causeOf returns why a placement in a document cannot be read. SOPS turns every value into a
// string, so there the encryption is to blame, and not the value.
func causeOf(d *manifest.Document, err *source.Error) *source.Error {
	if !d.IsEncrypted() {
		return err
	}

	_, refusal := d.Rewrite(nil)

	return refusal
}

// Revisions yields what a change makes of the workloads of a document.
func (p *Pass) Revisions(d *manifest.Document, c Change) iter.Seq[Revision] {
	return func(yield func(Revision) bool) {
		for w := range p.Workloads(d) {
			revision, err := p.Revise(w, c)
			if err != nil {
				p.Fail(d, w.ID, err)

				return
			}

			if !yield(revision) {
				return
			}
		}
	}
}

// Revise applies a change to a workload, and logs what comes of it.
func (p *Pass) Revise(w Workload, c Change) (Revision, *source.Error) {
	c = p.ChangeFor(w.Object, c)

	revision, err := w.Revise(c)
	if err != nil {
		return revision, err
	}

	unreached, err := w.beyondReach(c)
	if err != nil {
		return revision, err
	}

	p.PassOver(w.ID, revision.Withheld...)
	p.PassOver(w.ID, unreached...)

	if revision.Changed() {
		p.Note(w.ID, revision.consequences()...)
		p.NoteChange(w.ID)
	}

	return revision, nil
}
