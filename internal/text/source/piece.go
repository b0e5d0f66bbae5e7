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

	origin  Position // where Text starts in the bytes
	isUTF16 bool     // the bytes are UTF-16, and not UTF-8
}

// End is the offset just past p in the whole decoded text.
func (p Piece) End() int { return p.Start + len(p.Text) }

// Cut splits p at an offset in its text.
func (p Piece) Cut(at int) (head, rest Piece) {
	head = p
	head.Text = p.Text[:at]

	rest = Piece{
		Text:    p.Text[at:],
		Start:   p.Start + at,
		origin:  p.advance(p.origin, 0, at),
		isUTF16: p.isUTF16,
	}
	return head, rest
}

// Locate gives an error in p its position.
func (p Piece) Locate(e *Error) *Located {
	position := p.advance(p.origin, 0, min(e.At, len(p.Text)))

	return &Located{
		Offset:     position.Offset,
		Line:       position.Line,
		Column:     position.Column,
		Token:      e.Token,
		Suggestion: e.Suggestion,
		Err:        e.Err,
	}
}

// Positions returns the position of each offset. The offsets may be in any
// order, and still take only one pass over the text.
func (p Piece) Positions(offsets []int) []Position {
	order := make([]int, len(offsets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })

	positions := make([]Position, len(offsets))
	position, from := p.origin, 0
	for _, i := range order {
		position = p.advance(position, from, offsets[i])
		positions[i] = position
		from = offsets[i]
	}
	return positions
}

// advance returns the position of the offset to, given that of the offset from.
func (p Piece) advance(position Position, from, to int) Position {
	passed := p.Text[from:to]
	position.Offset += p.encodedLen(passed)

	// A "\r" that a "\n" follows is no break of its own.
	if strings.HasPrefix(p.Text[to:], "\n") {
		passed = strings.TrimSuffix(passed, "\r")
	}

	breaks := strings.Count(passed, "\n") + strings.Count(passed, "\r") - strings.Count(passed, "\r\n")
	if breaks > 0 {
		position.Line += breaks
		position.Column = 1
		passed = passed[LineStart(passed, len(passed)):]
	}

	position.Column += utf8.RuneCountInString(passed)
	return position
}

// encodedLen returns how many of the given bytes a part of the text took.
func (p Piece) encodedLen(text string) int {
	if !p.isUTF16 {
		return len(text)
	}

	units := 0
	for _, c := range text {
		units += utf16.RuneLen(c)
	}
	return 2 * units
}
