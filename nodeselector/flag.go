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
	// The value is behind get and put if NewFlag made the flag, and otherwise in own.
	own Labels
	get func() Labels
	put func(Labels)

	fed entry.Feeder // what gave the flag its present value
	// madeBy is the flag that made the map, and so may change it in place. A copy of
	// the flag shares the map, but has another address.
	madeBy *Flag
}

// NewFlag returns a flag that stores into dst, which may point to a PodSpec's
// NodeSelector. The value that dst already holds is the default.
func NewFlag[M ~map[string]string](dst *M) *Flag {
	if dst == nil {
		return &Flag{fed: entry.FedNowhere}
	}

	return &Flag{
		get: func() Labels { return Labels(*dst) },
		put: func(l Labels) { *dst = M(l) },
	}
}

// Set reads one argument of the flag with [Parse]. The first argument replaces the
// default. Later arguments are added with [Labels.Intersect], so two values for one key
// are an error. After an error the value is unchanged.
func (f *Flag) Set(text string) error { return f.feed(text, entry.FedByArgument) }

// UnmarshalText is like [Flag.Set], for text from an environment variable or a file. The
// next call of Set replaces the value, so that an argument overrides the environment.
func (f *Flag) UnmarshalText(b []byte) error { return f.feed(string(b), entry.FedByText) }

// feed adds the labels of a text to the value, or replaces a value that came from another feeder.
func (f *Flag) feed(text string, by entry.Feeder) error {
	if f == nil || f.fed == entry.FedNowhere {
		return errors.New("nodeselector.Flag has no destination")
	}

	labels, err := Parse(text)
	if err != nil {
		return err
	}
	if f.fed == by {
		labels, err = f.valueWith(labels)
		if err != nil {
			return err
		}
	}

	if f.put != nil {
		f.put(labels)
	} else {
		f.own = labels
	}
	f.fed = by
	f.madeBy = f
	return nil
}

// valueWith returns the value with more labels. Where it may, it adds them in
// place, so that each use of the flag costs its own length and not that of the whole.
func (f *Flag) valueWith(more Labels) (Labels, error) {
	// The destination's owner may have set it to nil since the last use.
	have := f.value()
	if f.madeBy != f || have == nil {
		return have.Intersect(more)
	}

	if err := have.firstConflict(more); err != nil {
		return nil, err
	}
	maps.Copy(have, more)
	return have, nil
}

// value returns the labels, without copying them. A nil flag has none.
func (f *Flag) value() Labels {
	switch {
	case f == nil:
		return nil
	case f.get != nil:
		return f.get()
	default:
		return f.own
	}
}

// Labels returns a copy of the value.
func (f *Flag) Labels() Labels { return maps.Clone(f.value()) }

// Get returns [Flag.Labels], for flag.Getter and urfave/cli.
func (f *Flag) Get() any { return f.Labels() }

// String prints the value as Set would take it.
func (f *Flag) String() string { return f.value().String() }

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "labels" }
