package nodeselector

import (
	"errors"
	"maps"
)

// Flag is a repeatable command-line flag, for package flag, pflag and cobra.
type Flag struct {
	get   func() Labels
	put   func(Labels)
	given bool
}

// NewFlag returns a flag that stores into dst, which may be a PodSpec's
// NodeSelector. What dst holds is the default.
func NewFlag[M ~map[string]string](dst *M) *Flag {
	if dst == nil {
		return &Flag{}
	}
	return &Flag{get: func() Labels { return Labels(*dst) }, put: func(l Labels) { *dst = M(l) }}
}

// Set reads an argument with [Parse]. The first replaces the default, and later
// ones go through [Labels.Intersect]. On an error the value is unchanged.
func (f *Flag) Set(text string) error {
	if f == nil || f.put == nil {
		return errors.New("nodeselector.Flag must come from NewFlag, with a destination")
	}
	l, err := Parse(text)
	if err != nil {
		return err
	}
	if have := f.get(); f.given && have != nil {
		// In place, so that each use costs its own length and not the whole.
		if err := have.conflict(l); err != nil {
			return err
		}
		maps.Copy(have, l)
		return nil
	}
	f.put(l)
	f.given = true
	return nil
}

// String prints the value as Set would take it.
func (f *Flag) String() string {
	if f == nil || f.get == nil {
		return ""
	}
	return f.get().String()
}

// Type names the argument in pflag's help.
func (*Flag) Type() string { return "labels" }
