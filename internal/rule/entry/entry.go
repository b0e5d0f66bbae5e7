// Package entry builds one toleration or taint from the words that spell it.
// Every notation ends here, so that all of them forgive the same slips.
//
// A parser fills an [Entry] with words, each of which knows its place in the
// text. For "key=drain,effect=no_execute,toleration_seconds=5m" it calls
// [Entry.Set] three times, and for a YAML map it calls [FromNode]. [Entry.Read]
// then gives the key "drain", the effect NoExecute and 300 seconds, or an error
// that points at the word that it cannot read.
//
// Whether the API server would accept the result is for the caller to judge.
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

// NoRemoval is the message for text that ends as a removal does in "kubectl taint".
const NoRemoval = `a trailing "-" is a removal in kubectl, and has no meaning here`

// Entry is a toleration or a taint as it was written. The word of an omitted
// field is empty.
type Entry struct {
	// Whole is where an error points if no single field is at fault.
	Whole lex.Word

	Key, Operator, Value, Effect, Seconds, Time lex.Word

	// Given has the names of the fields that Set has filled in.
	Given []string
}

// Set fills in a field by its name as written, in any letter case and with or
// without underscores. An unknown or repeated name is an error.
func (e *Entry) Set(kind Kind, name, value lex.Word) *source.Error {
	field, isKnown := spell.Find(name.Text, kind.Fields())
	if !isKnown {
		return unknownField(kind, name)
	}
	if slices.Contains(e.Given, field) {
		return name.Errorf("the field %q is given twice in one %s", field, kind)
	}

	e.Given = append(e.Given, field)
	*e.Field(field) = value

	return nil
}

func unknownField(kind Kind, name lex.Word) *source.Error {
	if meant := kind.GuessField(name.Text); meant != "" {
		return name.Errorf("unknown field %q", name).Suggest(meant)
	}

	return name.Errorf("unknown field %q; a %s has %s", name, kind, spell.Or(kind.Fields()))
}

// Field returns the word of a field. The name must be one of [Kind.Fields].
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
	default:
		return &e.Time
	}
}
