// Package entry builds one toleration or taint from the words that spell it.
// Every notation ends here, so that all forgive the same slips.
package entry

import (
	"slices"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// The names of an entry's fields.
const (
	Key       = "key"
	Operator  = "operator"
	Value     = "value"
	Effect    = "effect"
	Seconds   = "tolerationSeconds"
	TimeAdded = "timeAdded"
)

// NoRemoval is for text that ends as a removal does.
const NoRemoval = `a trailing "-" is a removal in kubectl, and has no meaning here`

// Entry is a toleration or a taint as it was written.
type Entry struct {
	Whole                                       lex.Word
	Key, Operator, Value, Effect, Seconds, Time lex.Word
	Given                                       []string // the fields that Set has seen
}

// Set fills in a field by its name as written.
func (e *Entry) Set(s Kind, name, value lex.Word) *source.Error {
	known, ok := spell.Find(name.Text, s.Fields())
	if !ok {
		if meant := s.GuessField(name.Text); meant != "" {
			return name.Errorf("unknown field %q", name).Suggest(meant)
		}
		return name.Errorf("unknown field %q; a %s has %s", name, s, spell.Or(s.Fields()))
	}
	if slices.Contains(e.Given, known) {
		return name.Errorf("the field %q is given twice in one %s", known, s)
	}
	e.Given = append(e.Given, known)
	*e.Field(known) = value
	return nil
}

// Field returns the word for one of the names above.
func (e *Entry) Field(name string) *lex.Word {
	switch name {
	case Key:
		return &e.Key
	case Operator:
		return &e.Operator
	case Value:
		return &e.Value
	case Effect:
		return &e.Effect
	case Seconds:
		return &e.Seconds
	}
	return &e.Time
}
