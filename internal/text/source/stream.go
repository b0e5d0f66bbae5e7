package source

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// leastRead is how much a stream reads at a time, at the least.
const leastRead = 1 << 20

// Stream is text that is read as it is needed. Its Piece is what has been read
// and not yet taken.
//
// Unlike Decode, it lets damaged UTF-16 through, with U+FFFD where the damage is.
// That changes no file, since a stream cannot be encoded again.
type Stream struct {
	Piece
	// Err is why the text ended early, if it did.
	Err *Located

	reader  io.Reader // nil once all is read
	checked int       // how much of Text has passed checkText
}

// NewStream returns a stream that decodes r.
func NewStream(r io.Reader) *Stream {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len(BOM))

	s := &Stream{
		Piece:  formOf(string(head)).firstPiece(""),
		reader: transform.NewReader(buffered, decoder()),
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.fail(&Error{Err: err})
	}
	return s
}

// Stream returns a stream that has all of its text already.
func (p Piece) Stream() *Stream { return &Stream{Piece: p} }

// Whole reports whether there is nothing more to read.
func (s *Stream) Whole() bool { return s.reader == nil }

// More reads on, and reports whether there was more. After false, Err says
// whether the text has ended or failed. More doubles the text, so a caller may
// scan it again from the start and still take linear time.
func (s *Stream) More() bool {
	if s.Whole() {
		return false
	}

	before := len(s.Text)
	if fault := s.read(); fault != nil {
		s.fail(fault)
		return false
	}
	return len(s.Text) > before
}

// read adds to the text, and checks what it added.
func (s *Stream) read() *Error {
	// One byte beyond the limit is enough to tell that the text passes it.
	wanted := min(max(leastRead, len(s.Text)), MaxManifest+1-len(s.Text))

	var b strings.Builder
	b.Grow(len(s.Text) + wanted)
	b.WriteString(s.Text)
	_, err := io.CopyN(&b, s.reader, int64(wanted))
	s.Text = b.String()

	complete := len(s.Text)
	switch {
	case errors.Is(err, io.EOF):
		s.reader = nil
	case err != nil:
		return &Error{At: len(s.Text), Err: err}
	case len(s.Text) > MaxManifest:
		return &Error{Err: manifestTooLong().Err}
	default:
		// The last rune may be cut short, so it waits for the next call.
		complete = lastRuneStart(s.Text)
	}

	if fault := checkText(s.Text[:complete], s.checked); fault != nil {
		return fault
	}
	s.checked = complete
	return nil
}

// lastRuneStart returns where the last rune of a text starts, looking no further
// back than a rune can be long.
func lastRuneStart(text string) int {
	at := len(text) - 1
	for at > len(text)-utf8.UTFMax && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

func (s *Stream) fail(e *Error) {
	s.Err = s.Locate(e)
	s.reader = nil
}

// Take cuts off the first n bytes of the text, and returns them.
func (s *Stream) Take(n int) Piece {
	head, rest := s.Cut(n)
	s.Piece = rest
	s.checked = max(0, s.checked-n)
	return head
}
