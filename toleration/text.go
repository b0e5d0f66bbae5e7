package toleration

import (
	"bytes"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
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

// MarshalJSON returns the Kubernetes object.
func (t Toleration) MarshalJSON() ([]byte, error) { return json.Marshal(t.Core()) }

// UnmarshalJSON reads a string for [Parse], or the Kubernetes object. The object
// is not validated, but an unknown or repeated field is an error, since dropping
// a misspelt "key" would widen the toleration.
func (t *Toleration) UnmarshalJSON(b []byte) error {
	b = bytes.TrimSpace(b)
	switch {
	case string(b) == "null":
		return nil
	case bytes.HasPrefix(b, []byte(`"`)):
		var s string
		if err := json.Unmarshal(b, &s); err != nil {
			return err
		}
		return t.UnmarshalText([]byte(s))
	}
	var core corev1.Toleration
	if err := json.Unmarshal(b, &core); err != nil {
		return err
	}
	f, refusal := source.Decode(string(b))
	if refusal != nil {
		return (*ParseError)(refusal)
	}
	d, fault := tree.Parse(f.Text)
	if fault != nil {
		return (*ParseError)(f.Locate(fault))
	}
	var p parser
	var e entry.Entry
	for key, value := range d.Root.Pairs() {
		fault = e.Set(p.kind(), key.Word(), value.Word())
		if name, _ := spell.Find(key.Text, entry.Toleration.Fields()); fault == nil && !strings.EqualFold(name, key.Text) {
			fault = key.Word().Errorf("unknown field %q", key.Word()).Suggest(name)
		}
		if fault != nil {
			return (*ParseError)(f.Locate(fault))
		}
	}
	*t = From(core)
	return nil
}
