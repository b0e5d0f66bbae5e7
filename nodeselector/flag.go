package nodeselector

import (
	"errors"
	"maps"

	"tolerate.example/tolerate/internal/rule/entry"
)

// Flag is a repeatable command-line flag, for package flag, pflag, cobra and urfave/cli.
//
// The zero Flag holds its own value, which [Flag.Labels] returns, so it can be a
// field of a struct that kong, caarlos0/env or viper fills.
type Flag struct {
	own Labels
	get func() Labels // nil if the value is own
	put func(Labels)

	fed    entry.Feeder
	madeBy *Flag // the one flag that may change the map in place, and not a copy of it
}

// NewFlag returns a flag that stores into dst, which may be a PodSpec's
// NodeSelector. What dst holds is the default.
func NewFlag[M ~map[string]string](dst *M) *Flag {
	if dst == nil {
		return &Flag{fed: entry.FedNowhere}
	}
	return &Flag{get: func() Labels { return Labels(*dst) }, put: func(l Labels) { *dst = M(l) }}
}

// Set reads an argument with [Parse]. The first replaces the default, and later
// ones go through [Labels.Intersect]. On an error the value is unchanged.
func (f *Flag) Set(text string) error { return f.feed(text, entry.FedByArgument) }

// UnmarshalText is [Flag.Set] for text from a variable or a file. The first Set
// after it replaces its value, so that an argument overrides the environment.
func (f *Flag) UnmarshalText(b []byte) error { return f.feed(string(b), entry.FedByText) }

func (f *Flag) feed(text string, by entry.Feeder) error {
	if f == nil || f.fed == entry.FedNowhere {
		return errors.New("nodeselector.Flag has no destination")
	}
	l, err := Parse(text)
	if err != nil {
		return err
	}
	if have := f.value(); f.fed == by && have != nil {
		if err := have.conflict(l); err != nil {
			return err
		}
		// In place where it may be, so that each use costs its own length and not the whole.
		if f.madeBy != f {
			have = maps.Clone(have)
		}
		maps.Copy(have, l)
		l = have
	}
	if f.put != nil {
		f.put(l)
	} else {
		f.own = l
	}
	f.fed = by
	f.madeBy = f
	return nil
}

func (f *Flag) value() Labels {
	switch {
	case f == nil:
		return nil
	case f.get != nil:
		return f.get()
	}
	return f.own
}

// Labels returns a copy of the value.
func (f *Flag) Labels() Labels { return maps.Clone(f.value()) }

// Get returns [Flag.Labels], for flag.Getter and urfave/cli.
func (f *Flag) Get() any { return f.Labels() }

// String prints the value as Set would take it.
func (f *Flag) String() string { return f.value().String() }

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "labels" }
