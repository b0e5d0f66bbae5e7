package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
)

// String prints t so that [Parse] reads it back: in the compact notation, or as
// fields for the rare entry that Auto would refuse or read otherwise. An invalid
// toleration prints as fields, which Parse refuses.
func (t Toleration) String() string {
	s, _ := t.text()
	return s
}

func (t Toleration) text() (s string, compact bool) {
	t.Operator = t.timeless().Operator
	if !t.Seconds.Set {
		t.Seconds = Seconds{}
	}
	// The parser alone knows the rules of Auto. Its errors call String, so it
	// is asked only about valid entries, and only for what it would refuse.
	s = t.compact()
	if len(t.Validate(nil, everyFeature)) == 0 {
		var p parser
		var e entry.Entry
		word := lex.Word{Text: s}
		if _, err := cutCompact(&e, word); err == nil && p.detect(s) == Auto && p.fieldIndex(word) < 0 && mistake(&e) == nil {
			return s, true
		}
	}
	return t.fields(), false
}

// String prints l so that [ParseList] reads it back. Entries are separated by
// ",", or by ";" if one of them prints as fields.
func (l List) String() string {
	texts := make([]string, len(l))
	separator := ","
	for i, t := range l.All() {
		var compact bool
		texts[i], compact = t.text()
		if !compact {
			separator = ";"
		}
	}
	return strings.Join(texts, separator)
}

// MarshalText returns [Toleration.String]. An invalid toleration is an error,
// since its text could not be read back.
func (t Toleration) MarshalText() ([]byte, error) {
	if errs := t.Validate(nil, everyFeature); len(errs) > 0 {
		return nil, errs[0]
	}
	return []byte(t.String()), nil
}

// UnmarshalText sets t to the result of [Parse].
func (t *Toleration) UnmarshalText(b []byte) error {
	parsed, err := Parse(string(b))
	if err == nil {
		*t = parsed
	}
	return err
}
