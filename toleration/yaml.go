package toleration

import (
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
)

// UnmarshalYAML reads what [Toleration.UnmarshalJSON] does, for the go-yaml
// libraries, which would otherwise drop tolerationSeconds.
func (t *Toleration) UnmarshalYAML(unmarshal func(any) error) error {
	var text string
	if unmarshal(&text) == nil {
		return t.UnmarshalText([]byte(text))
	}
	var fields map[string]string
	if err := unmarshal(&fields); err != nil {
		return err
	}
	var e entry.Entry
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if fault := e.Set(entry.Toleration, lex.Word{Text: name}, lex.Word{Text: fields[name]}); fault != nil {
			return errors.New(fault.Message())
		}
	}
	read, fault := readEntry(&e)
	if fault != nil {
		return errors.New(fault.Message())
	}
	*t = read
	return nil
}

// UnmarshalYAML reads a list of what [Toleration.UnmarshalYAML] does.
func (l *List) UnmarshalYAML(unmarshal func(any) error) error {
	var ts []Toleration
	if err := unmarshal(&ts); err != nil {
		return err
	}
	*l = append(List{}, ListOf(ts...)...)
	return nil
}
