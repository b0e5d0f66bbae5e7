// Package lex cuts typed or pasted text into words that know where they came
// from, and forgives the slips of pasting.
//
// Every parser of text goes the same way:
//
//	in, refusal := lex.Clean(raw)    // decode, and blank what pasting added
//	for item := range (lex.Word{Text: in.Text}).Split(lex.Items) {
//		key, _, value := item.Cut("=")
//		err := value.Errorf("...")     // an error that points at the word
//		return in.Refuse(err, accepts) // the error, with its place in raw
//	}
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
	At   int // the offset of Text in the whole input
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
	return Word{Text: w.Text[from:to], At: w.At + from}
}

// From returns w.Text[i:], trimmed.
func (w Word) From(i int) Word { return w.Slice(i, len(w.Text)) }

// Trim drops the white space around w.
func (w Word) Trim() Word { return w.From(0) }

// Unquote drops a pair of quotes around a single word.
func (w Word) Unquote() Word {
	if !isQuoted(w.Text) || strings.ContainsAny(w.Text, Blanks) {
		return w
	}
	return w.Slice(1, len(w.Text)-1)
}

// isQuoted reports whether s starts with a quote, and ends with another of the same kind.
func isQuoted(s string) bool {
	if len(s) < 2 || s[0] != s[len(s)-1] {
		return false
	}
	return s[0] == '"' || s[0] == '\''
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
			if piece.Text == "" {
				continue
			}
			if !yield(piece) {
				return
			}
		}
	}
}

// Joined is a word, and the punctuation between it and the word before.
type Joined struct{ Joint, Text string }

// Words cuts w at everything that people use as a separator, for a parser that
// wants to put the words together again in the right way. A joint of blanks alone
// is empty, so "a = b c" gives a, then b joined by "=", and then c joined by "".
func (w Word) Words() []Joined {
	const separators = "=:|" + Items + Blanks

	var words []Joined
	for rest := w.Text; rest != ""; {
		fromWord := strings.TrimLeft(rest, separators)
		joint := strings.Trim(rest[:len(rest)-len(fromWord)], Blanks)

		end := strings.IndexAny(fromWord, separators)
		if end < 0 {
			end = len(fromWord)
		}

		words = append(words, Joined{Joint: joint, Text: fromWord[:end]})
		rest = fromWord[end:]
	}
	return words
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
