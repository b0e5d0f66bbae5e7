// Package lex cuts typed or pasted text into words that know where they came
// from, and forgives the slips of pasting.
package lex

import (
	"iter"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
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

// Nil is how Go prints a nil pointer.
const Nil = "<nil>"

// Word is a piece of text that knows where it came from.
type Word struct {
	Text string
	At   int
}

// Errorf returns an error about w.
func (w Word) Errorf(format string, args ...any) *source.Error {
	return source.Errorf(w.At, w.Text, format, args...)
}

// String is the text, cut to a size that suits a message.
func (w Word) String() string { return source.Clip(w.Text) }

// End is the offset just past w.
func (w Word) End() int { return w.At + len(w.Text) }

// Slice returns w.Text[from:to], trimmed.
func (w Word) Slice(from, to int) Word {
	for from < to && source.IsSpace(w.Text[from]) {
		from++
	}
	for from < to && source.IsSpace(w.Text[to-1]) {
		to--
	}
	return Word{w.Text[from:to], w.At + from}
}

// From returns w.Text[i:], trimmed.
func (w Word) From(i int) Word { return w.Slice(i, len(w.Text)) }

// Trim drops the white space around w.
func (w Word) Trim() Word { return w.From(0) }

// Unquote drops a pair of quotes around a single word.
func (w Word) Unquote() Word {
	last := len(w.Text) - 1
	if last < 1 || w.Text[0] != w.Text[last] || w.Text[0] != '"' && w.Text[0] != '\'' || strings.ContainsAny(w.Text, Blanks) {
		return w
	}
	return w.Slice(1, last)
}

// Cut splits w at the first of the given ASCII bytes, and trims both sides. The
// separator is zero if there is none.
func (w Word) Cut(separators string) (before Word, separator byte, after Word) {
	i := strings.IndexAny(w.Text, separators)
	if i < 0 {
		return w.Trim(), 0, Word{At: w.End()}
	}
	return w.Slice(0, i), w.Text[i], w.From(i + 1)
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

// IsDigits reports whether s is one or more decimal digits.
func IsDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}
