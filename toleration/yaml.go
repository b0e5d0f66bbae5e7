package toleration

import (
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// UnmarshalYAML reads the same forms as [Toleration.UnmarshalJSON]. It is for the go-yaml
// libraries, which would otherwise drop tolerationSeconds.
func (t *Toleration) UnmarshalYAML(unmarshal func(any) error) error {
	// The libraries tell a string from a map only by failing to decode it. If the
	// value is neither, the second attempt reports that.
	var text string
	if unmarshal(&text) == nil {
		return t.UnmarshalText([]byte(text))
	}

	var fields map[string]string
	if err := unmarshal(&fields); err != nil {
		return err
	}

	// The libraries give no positions here, so the error is not a ParseError.
	read, fault := readFieldMap(fields)
	if fault != nil {
		return errors.New(fault.Message())
	}

	*t = read

	return nil
}

// readFieldMap goes through the names in order, so that the same map always gives the same error.
func readFieldMap(fields map[string]string) (Toleration, *source.Error) {
	var e entry.Entry
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := e.Set(entry.Toleration, lex.Word{Text: name}, lex.Word{Text: fields[name]}); err != nil {
			return Toleration{}, err
		}
	}

	return readEntry(&e)
}

// UnmarshalYAML reads a YAML list. Each item is read by [Toleration.UnmarshalYAML].
func (l *List) UnmarshalYAML(unmarshal func(any) error) error {
	var ts []Toleration
	if err := unmarshal(&ts); err != nil {
		return err
	}

	// "[]" gives an empty list and not nil, as it does for any other slice.
	*l = append(List{}, ListOf(ts...)...)

	return nil
}
