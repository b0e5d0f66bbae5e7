package toleration

import (
	"errors"
	"fmt"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/source"
)

// ErrAmbiguous is wrapped by the error for input that has several plausible
// readings, or that is valid but almost surely a mistake.
var ErrAmbiguous = errors.New("ambiguous")

// ParseError says what is wrong with some text, where, and what to type.
type ParseError struct {
	Offset       int    // in bytes, from 0
	Line, Column int    // from 1; Column counts runes
	Token        string // the offending text, never a whole manifest, which may hold Secrets
	Suggestion   string // what was probably meant, if anything; also part of Error
	Err          error  // errors.As reaches a *field.Error through it, if validation failed
}

// Error returns the position, the cause and the suggestion. For an error on the first line
// it omits the line number, because most flag values have only one line.
func (e *ParseError) Error() string {
	message := e.Message()
	if e.Line > 1 {
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, message)
	}

	return fmt.Sprintf("column %d: %s", e.Column, message)
}

// Message is Error without the position, for a caller that prints the position
// in a form of its own, such as file:line:column.
func (e *ParseError) Message() string {
	return shell.Printable((*source.Located)(e).Message())
}

// Unwrap returns e.Err.
func (e *ParseError) Unwrap() error { return e.Err }
