package source

import (
	"iter"
	"strings"
)

// Sets of separators for [Word.Split].
const (
	Breaks = "\r\n"
	Blanks = " \t"
	Groups = ";" + Breaks
	Items  = "," + Groups
)

// None is how kubectl prints an empty list.
const None = "<none>"

// Word is a piece of text that knows where it came from.
type Word struct {
	Text string
	At   int
}

// Errorf returns an error about w.
func (w Word) Errorf(format string, args ...any) *Error {
	return Errorf(w.At, w.Text, format, args...)
}

// String is the text, cut to a size that suits a message.
func (w Word) String() string { return Clip(w.Text) }

// End is the offset just past w.
func (w Word) End() int { return w.At + len(w.Text) }

// Slice returns w.Text[from:to], trimmed.
func (w Word) Slice(from, to int) Word {
	for from < to && IsSpace(w.Text[from]) {
		from++
	}
	for from < to && IsSpace(w.Text[to-1]) {
		to--
	}
	return Word{w.Text[from:to], w.At + from}
}

// From returns w.Text[i:], trimmed.
func (w Word) From(i int) Word { return w.Slice(i, len(w.Text)) }

// Trim drops the white space around w.
func (w Word) Trim() Word { return w.From(0) }

// Cut splits w at the first of the given bytes, and trims both sides. The
// separator is zero if there is none. Separators come before "@" in ASCII, so
// that a set of them fits one word.
func (w Word) Cut(separators string) (before Word, separator byte, after Word) {
	var set uint64
	for i := range len(separators) {
		set |= 1 << separators[i]
	}
	for i := range len(w.Text) {
		if c := w.Text[i]; c < '@' && set>>c&1 != 0 {
			return w.Slice(0, i), c, w.From(i + 1)
		}
	}
	return w.Trim(), 0, Word{At: w.End()}
}

// Split yields the trimmed pieces between separators, leaving out empty ones.
func (w Word) Split(separators string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for rest := w; rest.Text != ""; {
			var piece Word
			piece, _, rest = rest.Cut(separators)
			if piece.Text != "" && !yield(piece) {
				return
			}
		}
	}
}

// IsSpace reports whether b is a blank or a line break.
func IsSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\r' }

// LineStart returns the offset at which the line holding at starts.
func LineStart(text string, at int) int {
	for at > 0 && text[at-1] != '\n' && text[at-1] != '\r' {
		at--
	}
	return at
}

// LineEnd returns the offset of the break that ends the line holding at.
func LineEnd(text string, at int) int {
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		at++
	}
	return at
}

// NextLine returns the offset at which the line after the one holding at starts.
func NextLine(text string, at int) int {
	at = LineEnd(text, at)
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}
