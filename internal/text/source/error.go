package source

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// Error is a fault in some text, which [Piece.Locate] turns into a [Located]. It
// is not an error in Go's sense, so that none can reach a user without a position.
type Error struct {
	At         int    // the offset in the text
	Token      string // the text at fault, if there is any to show
	Suggestion string // what was probably meant, or ""
	Whole      bool   // Suggestion stands alone, and not in place of Token
	Err        error  // what is wrong
}

// Errorf returns an error about the token at an offset.
func Errorf(at int, token, format string, args ...any) *Error {
	return &Error{At: at, Token: Clip(token), Err: fmt.Errorf(format, args...)}
}

// Suggest sets the spelling of the token that was probably meant, and returns e.
func (e *Error) Suggest(spelling string) *Error {
	e.Suggestion = spelling
	e.Whole = false
	return e
}

// SuggestWhole sets the entries that were probably meant, and returns e.
func (e *Error) SuggestWhole(entries string) *Error {
	e.Suggestion = entries
	e.Whole = true
	return e
}

// Advise replaces the suggestion with a clause of the message, and returns e.
func (e *Error) Advise(format string, args ...any) *Error {
	e.Err = fmt.Errorf("%w; %s", e.Err, fmt.Sprintf(format, args...))
	return e.Suggest("")
}

// Message is the error without its position.
func (e *Error) Message() string { return message(e.Err, e.Suggestion) }

// Located is a fault with its position in the bytes that were given. It has the
// fields of toleration.ParseError, so that one converts to the other.
type Located struct {
	Offset       int
	Line, Column int
	Token        string
	Suggestion   string
	Err          error
}

// Message is the error without its position.
func (e *Located) Message() string { return message(e.Err, e.Suggestion) }

func message(err error, suggestion string) string {
	text := "invalid input"
	if err != nil {
		text = err.Error()
	}

	if suggestion != "" {
		text += "; did you mean " + strconv.Quote(suggestion) + "?"
	}
	return text
}

// TooLong is the error for input that passes a limit on its size, such as "1 MiB".
func TooLong(limit string) *Located {
	return &Located{Line: 1, Column: 1, Err: fmt.Errorf("the input is longer than %s, which is the limit", limit)}
}

// Tagged returns an error with the given text that errors.Is and errors.As see
// through to cause, for causes whose own text would only clutter the message.
func Tagged(cause error, format string, args ...any) error {
	return tagged{text: fmt.Sprintf(format, args...), cause: cause}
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

// Clip shortens a token to a size that suits a message. It does not cut a character in two.
func Clip(s string) string {
	const longest = 100
	if len(s) <= longest {
		return s
	}

	end := longest
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}
