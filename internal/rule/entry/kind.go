package entry

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/spell"
)

// Kind says whether an entry is a toleration or a taint. It is also the noun that messages use.
type Kind string

// The kinds of entry.
const (
	Toleration Kind = "toleration"
	Taint      Kind = "taint"
)

// The fields are in the order of core/v1's structs, in which Go prints them without names.
var (
	tolerationFields = []string{Key, Operator, Value, Effect, Seconds}
	taintFields      = []string{Key, Value, Effect, TimeAdded}
)

// Plural returns "tolerations" or "taints", which is also the key of the list in a manifest.
func (k Kind) Plural() string {
	if k == Taint {
		return "taints"
	}

	return "tolerations"
}

// Fields returns the names of the fields that this kind has. The caller must not change them.
func (k Kind) Fields() []string {
	if k == Taint {
		return taintFields
	}

	return tolerationFields
}

// GuessField returns the field that a name probably stands for, or "".
func (k Kind) GuessField(name string) string {
	if meant := synonymOf(name); slices.Contains(k.Fields(), meant) {
		return meant
	}

	return spell.Nearest(name, k.Fields())
}

// synonymOf returns the field for a name that people use in its place, or "".
func synonymOf(name string) string {
	switch strings.ToLower(name) {
	case "name":
		return Key
	case "op":
		return Operator
	case "values":
		return Value
	case "seconds":
		return Seconds
	default:
		return ""
	}
}
