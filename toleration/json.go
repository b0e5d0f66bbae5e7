package toleration

import (
	"bytes"
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// MarshalJSON encodes t as a corev1.Toleration is encoded.
func (t Toleration) MarshalJSON() ([]byte, error) {
	return json.Marshal(t.Core())
}

// UnmarshalJSON reads either a string, which it passes to [Parse], or an object with the
// fields of a corev1.Toleration.
//
// The object is not validated. But an unknown or repeated field is an error, because
// ignoring a mistyped "key" would make the toleration match more taints.
func (t *Toleration) UnmarshalJSON(b []byte) error {
	b = bytes.TrimSpace(b)

	// By the convention of encoding/json, null leaves a value as it is.
	if string(b) == "null" {
		return nil
	}

	if bytes.HasPrefix(b, []byte(`"`)) {
		var text string
		if err := json.Unmarshal(b, &text); err != nil {
			return err
		}
		return t.UnmarshalText([]byte(text))
	}

	var stored corev1.Toleration
	if err := json.Unmarshal(b, &stored); err != nil {
		return err
	}
	if refusal := checkJSONObject(string(b)); refusal != nil {
		return (*ParseError)(refusal)
	}

	*t = From(stored)

	return nil
}

// checkJSONObject reads a valid JSON object again, for the fields that
// encoding/json drops or overwrites in silence.
func checkJSONObject(object string) *source.Located {
	file, refusal := source.Decode(object)
	if refusal != nil {
		return refusal
	}

	document, fault := tree.Parse(file.Text)
	if fault != nil {
		return file.Locate(fault)
	}

	var e entry.Entry
	for key, value := range document.Root.Pairs() {
		name := key.Word()
		if fault := e.Set(entry.Toleration, name, value.Word()); fault != nil {
			return file.Locate(fault)
		}

		// Set forgives the underscores of "toleration_seconds", but encoding/json has dropped that field.
		known := entry.Toleration.GuessField(name.Text)
		if !strings.EqualFold(known, name.Text) {
			return file.Locate(name.Errorf("unknown field %q", name).Suggest(known))
		}
	}

	return nil
}
