package entry

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/spell"
)

// Kind is what an entry is, as a noun for messages.
type Kind string

// The kinds of entry.
const (
	Toleration Kind = "toleration"
	Taint      Kind = "taint"
)

var (
	tolerationFields = []string{Key, Operator, Value, Effect, Seconds}
	taintFields      = []string{Key, Value, Effect, TimeAdded}
	operators        = wellknown.Operators()
	effects          = wellknown.Effects()
)

// Fields returns the names of the fields that this kind has, for reading only.
func (s Kind) Fields() []string {
	if s == Taint {
		return taintFields
	}
	return tolerationFields
}

// GuessField returns the field that an unknown name probably stands for, or "".
func (s Kind) GuessField(name string) string {
	meant := map[string]string{"name": Key, "op": Operator, "values": Value, "seconds": Seconds}[strings.ToLower(name)]
	if slices.Contains(s.Fields(), meant) {
		return meant
	}
	return spell.Nearest(name, s.Fields())
}
