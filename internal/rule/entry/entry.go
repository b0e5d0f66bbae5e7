// Package entry builds one toleration or taint from the words that spell it.
// Every notation ends here, so that all forgive the same slips.
package entry

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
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

// Read returns what the words say, and leaves validation to the caller.
func (e *Entry) Read() (t corev1.Toleration, err *source.Error) {
	t.Key = e.Key.Text
	t.Value = e.Value.Text
	t.Operator, err = vocabulary(e.Operator, Operator, operators)
	if err != nil {
		return t, err
	}
	if strings.HasSuffix(e.Effect.Text, "-") {
		return t, e.Effect.Errorf(NoRemoval)
	}
	t.Effect, err = vocabulary(e.Effect, Effect, effects)
	if err != nil || e.Seconds.Text == "" {
		return t, err
	}
	seconds, err := parseSeconds(e.Seconds)
	t.TolerationSeconds = &seconds
	return t, err
}

func vocabulary[W ~string](w lex.Word, noun string, words []W) (W, *source.Error) {
	known, ok := spell.Find(w.Trim().Text, words)
	if ok || w.Text == "" {
		return known, nil
	}
	if meant := spell.Nearest(w.Text, words); meant != "" {
		return "", w.Errorf("unknown %s %q", noun, w).Suggest(string(meant))
	}
	return "", w.Errorf("unknown %s %q; use %s", noun, w, spell.Or(words))
}

func parseSeconds(w lex.Word) (int64, *source.Error) {
	digits, negative := strings.CutPrefix(w.Text, "-")
	if len(digits) > 1 && digits[0] == '0' && lex.IsDigits(digits[1:2]) {
		meant := strings.TrimLeft(digits, "0")
		if meant == "" || !lex.IsDigits(meant[:1]) {
			meant = "0" + meant
		} else if negative {
			meant = "-" + meant
		}
		return 0, w.Errorf("the seconds %q have a leading zero, which the API server reads as octal", w).Suggest(source.Clip(meant))
	}
	if lex.IsDigits(strings.TrimSuffix(digits, "s")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(w.Text, "s"), 10, 64)
		if err != nil {
			return 0, w.Errorf("the seconds %q do not fit 64 bits; omit them to stay for ever", w)
		}
		return n, nil
	}
	d, err := time.ParseDuration(w.Text)
	if err != nil || d%time.Second != 0 {
		return 0, w.Errorf("%q is not a whole number of seconds, such as 300, 300s or 5m", w)
	}
	return int64(d / time.Second), nil
}
