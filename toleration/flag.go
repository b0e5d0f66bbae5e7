package toleration

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
)

// Flag is a repeatable command-line flag, for package flag, pflag, cobra and
// urfave/cli. It takes each argument whole, whereas pflag's slices cut them at commas.
//
// The zero Flag holds its own value, which [Flag.List] returns, so it can be a
// field of a struct that kong, caarlos0/env or viper fills.
type Flag struct {
	own    List
	get    func() List // nil if the value is own
	put    func(List)
	syntax Syntax

	fed      entry.Feeder
	merger   merger // of what was last stored
	mergerOf *Flag  // a copy of the flag must not share it
}

// NewFlag returns a flag that stores into dst, which may be a PodSpec's
// Tolerations. What dst holds is the default. Like the parsers, it accepts Gt
// and Lt; [List.Validate] says whether a cluster does.
func NewFlag[L ~[]corev1.Toleration](dst *L, s Syntax) *Flag {
	if dst == nil {
		return &Flag{fed: entry.FedNowhere}
	}
	return &Flag{get: func() List { return List(*dst) }, put: func(l List) { *dst = L(l) }, syntax: s}
}

// Set parses an argument. The first replaces the default, and later ones go
// through [List.Merge], so their seconds win. On an error the value is unchanged.
func (f *Flag) Set(text string) error { return f.feed(text, entry.FedByArgument) }

// UnmarshalText is [Flag.Set] for text from a variable or a file. The first Set
// after it replaces its value, so that an argument overrides the environment.
func (f *Flag) UnmarshalText(b []byte) error { return f.feed(string(b), entry.FedByText) }

func (f *Flag) feed(text string, by entry.Feeder) error {
	if f == nil || f.fed == entry.FedNowhere {
		return errors.New("toleration.Flag has no destination")
	}
	l, err := f.syntax.Parse(text)
	if err != nil {
		return err
	}
	if f.fed == by {
		if f.mergerOf != f || !f.merger.holds(f.value()) {
			f.merger = newMerger(f.value())
			f.mergerOf = f
		}
		f.merger.merge(l)
		l = slices.Clip(f.merger.list)
	}
	if f.put != nil {
		f.put(l)
	} else {
		f.own = l
	}
	f.fed = by
	return nil
}

func (f *Flag) value() List {
	switch {
	case f == nil:
		return nil
	case f.get != nil:
		return f.get()
	}
	return f.own
}

// List returns a copy of the value.
func (f *Flag) List() List { return f.value().Clone() }

// Get returns [Flag.List], for flag.Getter and urfave/cli.
func (f *Flag) Get() any { return f.List() }

// String prints the value as Set would take it.
func (f *Flag) String() string {
	l := f.value()
	if len(l) == 0 {
		return ""
	}
	syntax := f.syntax
	if syntax == YAML {
		syntax = JSON
	}
	if text, err := syntax.Format(l); err == nil {
		return text
	}
	return l.String()
}

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "tolerations" }
