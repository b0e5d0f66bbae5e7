package toleration

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Flag is a repeatable command-line flag, for package flag, pflag and cobra.
// It takes each argument whole, whereas pflag's slices cut them at commas.
type Flag struct {
	get    func() List
	put    func(List)
	syntax Syntax
	given  bool
	merger merger // of what was last stored
}

// NewFlag returns a flag that stores into dst, which may be a PodSpec's
// Tolerations. What dst holds is the default. Like the parsers, it accepts Gt
// and Lt; [List.Validate] says whether a cluster does.
func NewFlag[L ~[]corev1.Toleration](dst *L, s Syntax) *Flag {
	if dst == nil {
		return &Flag{}
	}
	return &Flag{get: func() List { return List(*dst) }, put: func(l List) { *dst = L(l) }, syntax: s}
}

// Set parses an argument. The first replaces the default, and later ones go
// through [List.Merge], so their seconds win. On an error the value is unchanged.
func (f *Flag) Set(text string) error {
	if f == nil || f.put == nil {
		return errors.New("toleration.Flag must come from NewFlag, with a destination")
	}
	l, err := f.syntax.Parse(text)
	if err != nil {
		return err
	}
	if f.given {
		if !f.merger.holds(f.get()) {
			f.merger = newMerger(f.get())
		}
		f.merger.merge(l)
		l = slices.Clip(f.merger.list)
	}
	f.put(l)
	f.given = true
	return nil
}

// String prints the value as Set would take it.
func (f *Flag) String() string {
	if f == nil || f.get == nil || len(f.get()) == 0 {
		return ""
	}
	syntax := f.syntax
	if syntax == YAML {
		syntax = JSON
	}
	if text, err := syntax.Format(f.get()); err == nil {
		return text
	}
	return f.get().String()
}

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "tolerations" }
