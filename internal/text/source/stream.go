package source

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// Stream is text that is read as it is needed. Its Piece is what has been read
// and not yet taken.
type Stream struct {
	Piece
	// Err is why the text ended early, if it did.
	Err *Located

	r       io.Reader // nil once all is read
	checked int       // how much of Text is known to be text
}

// NewStream returns a stream that decodes r.
func NewStream(r io.Reader) *Stream {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len(BOM))
	s := &Stream{Piece: formOf(string(head)).start(""), r: transform.NewReader(buffered, decoder())}
	if err != nil && !errors.Is(err, io.EOF) {
		s.fail(&Error{Err: err})
	}
	return s
}

// Stream returns a stream that has all of its text already.
func (p Piece) Stream() *Stream { return &Stream{Piece: p} }

// Whole reports whether there is nothing more to read.
func (s *Stream) Whole() bool { return s.r == nil }

// More reads on, and reports whether there was more. It doubles the text, so a
// caller may scan it again from the start and still take linear time.
func (s *Stream) More() bool {
	if s.Whole() {
		return false
	}
	const least = 1 << 20
	wanted := min(max(least, len(s.Text)), MaxManifest+1-len(s.Text))
	var b strings.Builder
	b.Grow(len(s.Text) + wanted)
	b.WriteString(s.Text)
	n, err := io.CopyN(&b, s.r, int64(wanted))
	s.Text = b.String()

	complete := len(s.Text)
	switch {
	case errors.Is(err, io.EOF):
		s.r = nil
	case err != nil:
		return s.fail(&Error{At: len(s.Text), Err: err})
	case len(s.Text) > MaxManifest:
		return s.fail(&Error{Err: TooLong("128 MiB").Err})
	default:
		// The last rune may be cut short, so it waits for the next call.
		complete--
		for complete > len(s.Text)-utf8.UTFMax && !utf8.RuneStart(s.Text[complete]) {
			complete--
		}
	}
	if e := checkText(s.Text[:complete], s.checked); e != nil {
		return s.fail(e)
	}
	s.checked = complete
	return n > 0
}

func (s *Stream) fail(e *Error) bool {
	s.Err = s.Locate(e)
	s.r = nil
	return false
}

// Take cuts off the first n bytes of the text.
func (s *Stream) Take(n int) (head Piece) {
	head, s.Piece = s.Cut(n)
	s.checked = max(0, s.checked-n)
	return head
}
