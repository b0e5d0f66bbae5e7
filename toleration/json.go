package toleration

import (
	"bytes"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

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
