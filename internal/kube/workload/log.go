package workload

import (
	"fmt"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Finding is a fault with its object and its position.
type Finding struct {
	manifest.Fault
	source.Position
	Target Target
}

// Log keeps what a pass has to say, and the error that ended it.
type Log struct {
	// Err is what ended the pass early, as a *toleration.ParseError.
	Err error

	changed    []Target
	findings   findingList
	passedOver findingList
}

// Fail ends the pass with an error about an object.
func (l *Log) Fail(d *manifest.Document, id manifest.ID, e *source.Error) {
	if id.Kind != "" {
		e.Err = fmt.Errorf("%s: %w", TargetOf(id), e.Err)
	}

	l.Err = (*toleration.ParseError)(d.Locate(e))
}

// Note records faults of an object in the current document.
func (l *Log) Note(id manifest.ID, faults ...manifest.Fault) {
	l.findings.add(id, faults)
}

// NoteChange records that an object, or a patch to it, has been altered.
func (l *Log) NoteChange(id manifest.ID) {
	l.changed = append(l.changed, TargetOf(id))
}

// NoteIn is Note for an object in some other text.
func (l *Log) NoteIn(text source.Piece, id manifest.ID, faults ...manifest.Fault) {
	l.Note(id, faults...)
	l.locateIn(text)
}

// PassOver records that an object in the current document, or some of it, is left alone.
func (l *Log) PassOver(id manifest.ID, why ...manifest.Fault) {
	l.passedOver.add(id, why)
}

// locateIn gives their positions in a text to the findings that lack one.
func (l *Log) locateIn(text source.Piece) {
	l.findings.locateIn(text)
	l.passedOver.locateIn(text)
}

// findingList is findings in the order in which they were made. Counting lines takes a pass over
// the text, so all the findings of a document get their positions at once.
type findingList struct {
	all     []Finding
	located int // how many have their positions
}

func (l *findingList) add(id manifest.ID, faults []manifest.Fault) {
	for _, fault := range faults {
		l.all = append(l.all, Finding{Fault: fault, Target: TargetOf(id)})
	}
}

func (l *findingList) locateIn(text source.Piece) {
	fresh := l.all[l.located:]
	if len(fresh) == 0 {
		return
	}

	offsets := make([]int, len(fresh))
	for i, f := range fresh {
		offsets[i] = f.Node.Start
	}

	for i, position := range text.Positions(offsets) {
		fresh[i].Position = position
		fresh[i].Node = nil // A node would keep its whole document in memory.
	}

	l.located = len(l.all)
}
