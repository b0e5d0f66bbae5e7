package source

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Position is a place in the bytes that were given.
type Position struct {
	Offset       int // in those bytes, from 0
	Line, Column int // from 1; Column counts runes
}

// Piece is a stretch of decoded text that knows where it starts.
type Piece struct {
	Text  string
	Start int // the offset of Text in the whole decoded text

	origin Position
	wide   bool // the bytes are UTF-16
}

// End is the offset just past p in the whole decoded text.
func (p Piece) End() int { return p.Start + len(p.Text) }

// Cut splits p at an offset.
func (p Piece) Cut(at int) (head, rest Piece) {
	head = p
	head.Text = p.Text[:at]
	return head, Piece{p.Text[at:], p.Start + at, p.after(p.origin, 0, at), p.wide}
}

// Locate gives an error in p its position.
func (p Piece) Locate(e *Error) *Located {
	at := p.after(p.origin, 0, min(e.At, len(p.Text)))
	return &Located{at.Offset, at.Line, at.Column, e.Token, e.Suggestion, e.Err}
}

// Positions returns the position of each offset, in one pass over the text.
func (p Piece) Positions(offsets []int) []Position {
	order := make([]int, len(offsets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	positions := make([]Position, len(offsets))
	position := p.origin
	from := 0
	for _, i := range order {
		position = p.after(position, from, offsets[i])
		positions[i] = position
		from = offsets[i]
	}
	return positions
}

// after returns the position of the offset to, given that of from.
func (p Piece) after(at Position, from, to int) Position {
	passed := p.Text[from:to]
	at.Offset += p.encodedLen(passed)
	// A "\r" that a "\n" follows is no break of its own.
	if strings.HasPrefix(p.Text[to:], "\n") {
		passed = strings.TrimSuffix(passed, "\r")
	}
	if breaks := strings.Count(passed, "\n") + strings.Count(passed, "\r") - strings.Count(passed, "\r\n"); breaks > 0 {
		at.Line += breaks
		at.Column = 1
		passed = passed[LineStart(passed, len(passed)):]
	}
	at.Column += utf8.RuneCountInString(passed)
	return at
}

func (p Piece) encodedLen(text string) int {
	if !p.wide {
		return len(text)
	}
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return 2 * units
}
