package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Error has the fields of toleration.ParseError, so that one converts to the
// other. Until [File.Locate] has seen it, Offset refers to [File.Text].
type Error struct {
	Offset       int
	Line, Column int
	Token        string
	Suggestion   string
	Err          error
}

// Errorf returns an error about the token at an offset.
func Errorf(at int, token, format string, args ...any) *Error {
	return &Error{Offset: at, Token: Clip(token), Err: fmt.Errorf(format, args...)}
}

// Suggest sets the spelling that was probably meant, and returns e.
func (e *Error) Suggest(spelling string) *Error {
	e.Suggestion = spelling
	return e
}

// Message is the error without its position.
func (e *Error) Message() string {
	msg := "invalid input"
	if e.Err != nil {
		msg = e.Err.Error()
	}
	if e.Suggestion != "" {
		msg += "; did you mean " + strconv.Quote(e.Suggestion) + "?"
	}
	return msg
}

// Tagged returns an error with the given text that errors.Is and errors.As see
// through to cause, for causes whose own text would only clutter the message.
func Tagged(cause error, format string, args ...any) error {
	return tagged{fmt.Sprintf(format, args...), cause}
}

// Unsupported returns an errors.ErrUnsupported with the given text.
func Unsupported(format string, args ...any) error {
	return Tagged(errors.ErrUnsupported, format, args...)
}

type tagged struct {
	text  string
	cause error
}

func (t tagged) Error() string { return t.text }
func (t tagged) Unwrap() error { return t.cause }

// Clip shortens a token to a size that suits a message.
func Clip(s string) string {
	most := 100
	if len(s) <= most {
		return s
	}
	for most > 0 && !utf8.RuneStart(s[most]) {
		most--
	}
	return s[:most] + "…"
}

// Locate fills in the line and column of e, and makes its offset refer to the
// bytes that were decoded.
func (f File) Locate(e *Error) *Error {
	at := 0
	for n := f.skipped + utf8.RuneCountInString(f.Text[:min(e.Offset, len(f.Text))]); n > 0; n-- {
		_, size := utf8.DecodeRuneInString(f.decoded[at:])
		at += size
	}
	p := Positions(f.decoded, []int{at})[0]
	e.Line = p.Line
	e.Column = p.Column
	switch {
	case f.utf16 != nil:
		e.Offset = 2
		for _, r := range f.decoded[:at] {
			e.Offset += 2 * utf16.RuneLen(r)
		}
	case f.bom:
		e.Offset = at + len(BOM)
	default:
		e.Offset = at
	}
	return e
}

// Position is a line and a column, in runes, both from 1.
type Position struct{ Line, Column int }

// Positions returns the position of each offset, in one pass over the text.
func Positions(text string, offsets []int) []Position {
	order := make([]int, len(offsets))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return offsets[a] - offsets[b] })
	positions := make([]Position, len(offsets))
	at := 0
	p := Position{1, 1}
	for _, i := range order {
		for ; at < offsets[i]; at++ {
			switch b := text[at]; {
			case b == '\n', b == '\r' && !strings.HasPrefix(text[at+1:], "\n"):
				p = Position{p.Line + 1, 1}
			case utf8.RuneStart(b):
				p.Column++
			}
		}
		positions[i] = p
	}
	return positions
}
