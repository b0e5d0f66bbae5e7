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
	syntax Syntax
	fed    entry.Feeder

	// The value is in own, unless get and put lead to the caller's variable.
	own List
	get func() List
	put func(List)

	// The merger is kept between arguments, so that each costs only its own length.
	merger   merger
	mergerOf *Flag // the flag that made the merger, which a copy must not share
}

// NewFlag returns a flag that reads the notation s and stores into dst, which may point to
// a PodSpec's Tolerations. The value that dst already holds is the default.
//
// Like the parsers, the flag accepts Gt and Lt. Use [List.Validate] to find out whether a
// cluster accepts them.
func NewFlag[L ~[]corev1.Toleration](dst *L, s Syntax) *Flag {
	if dst == nil {
		return &Flag{fed: entry.FedNowhere}
	}

	return &Flag{
		syntax: s,
		get:    func() List { return List(*dst) },
		put:    func(l List) { *dst = L(l) },
	}
}

// Set parses one argument of the flag. The first argument replaces the default. Later
// arguments are added with [List.Merge], so the seconds of a later argument win. After an
// error the value is unchanged.
func (f *Flag) Set(text string) error {
	return f.feed(text, entry.FedByArgument)
}

// UnmarshalText is like [Flag.Set], for text from an environment variable or a file. The
// next call of Set replaces the value, so that an argument overrides the environment.
func (f *Flag) UnmarshalText(b []byte) error {
	return f.feed(string(b), entry.FedByText)
}

// feed merges a text into the value if both come from the same feeder, and
// otherwise replaces the value.
func (f *Flag) feed(text string, by entry.Feeder) error {
	if f == nil || f.fed == entry.FedNowhere {
		return errors.New("toleration.Flag has no destination")
	}

	l, err := f.syntax.Parse(text)
	if err != nil {
		return err
	}
	if f.fed == by {
		l = f.mergedWith(l)
	}

	f.store(l)
	f.fed = by

	return nil
}

// mergedWith returns the value with more entries merged into it.
func (f *Flag) mergedWith(more List) List {
	// Since the last argument, the flag may have been copied or its variable assigned to.
	if f.mergerOf != f || !f.merger.holds(f.value()) {
		f.merger = newMerger(f.value())
		f.mergerOf = f
	}
	f.merger.merge(more)

	// The spare capacity is the merger's, so the caller's append must not reach it.
	return slices.Clip(f.merger.list)
}

func (f *Flag) store(l List) {
	if f.put != nil {
		f.put(l)
		return
	}

	f.own = l
}

// value returns the list itself. Package flag may call String on a nil flag.
func (f *Flag) value() List {
	switch {
	case f == nil:
		return nil
	case f.get != nil:
		return f.get()
	default:
		return f.own
	}
}

// List returns a copy of the value.
func (f *Flag) List() List {
	return f.value().Clone()
}

// Get returns [Flag.List], for flag.Getter and urfave/cli.
func (f *Flag) Get() any {
	return f.List()
}

// String prints the value in a form that [Flag.Set] accepts. If the flag's notation cannot
// express the default, String prints it as [List.String] does.
func (f *Flag) String() string {
	l := f.value()
	if len(l) == 0 {
		return ""
	}

	// A help text has one line for the default, and JSON is YAML on one line.
	syntax := f.syntax
	if syntax == YAML {
		syntax = JSON
	}

	text, err := syntax.Format(l)
	if err != nil {
		// String cannot fail, and List.String can show any list.
		return l.String()
	}

	return text
}

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "tolerations" }
