package site

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// Path is a pattern for places in an object. The empty path is the top level.
type Path []Step

// Step is one step of a path.
type Step struct {
	Kind StepKind
	Name string // of a Key or an Index
}

// StepKind says what a step goes into.
type StepKind int

// The kinds of step. Only a Key can be created.
const (
	Key       StepKind = iota // one field of a map
	Index                     // one item of a list, or the field of a map that has this number as its name
	EveryItem                 // each item of a list
	Every                     // each item of a list, or each field of a map with free keys
)

// The API spells a path as strings. These are its two special ones.
const (
	Wildcard = "*"
	TopLevel = "." // as the only step
)

// ParsePath reads a path as the API spells it.
func ParsePath(steps []string) Path {
	if slices.Equal(steps, []string{TopLevel}) {
		return Path{}
	}
	p := make(Path, len(steps))
	for i, name := range steps {
		switch {
		case name == Wildcard:
			p[i] = Step{Kind: Every}
		case tree.IsIndex(name):
			p[i] = Step{Index, name}
		default:
			p[i] = Step{Key, name}
		}
	}
	return p
}

// Spell returns the steps to a place as the API spells a path.
func Spell(steps []string) []string {
	if len(steps) == 0 {
		return []string{TopLevel}
	}
	return slices.Clone(steps)
}

// Names returns the steps of p, with "*" for those that go into everything.
func (p Path) Names() []string {
	names := make([]string, len(p))
	for i, step := range p {
		names[i] = step.Name
		if step.isWildcard() {
			names[i] = Wildcard
		}
	}
	return names
}

// Dotted writes steps as the command's --path takes them.
func Dotted(steps []string) string {
	if len(steps) == 0 {
		return TopLevel
	}
	escaped := make([]string, len(steps))
	for i, step := range steps {
		escaped[i] = strings.ReplaceAll(step, ".", `\.`)
	}
	return strings.Join(escaped, ".")
}

// Describe writes steps for a message.
func Describe(steps []string) string {
	if len(steps) == 0 || slices.Equal(steps, []string{TopLevel}) {
		return "the top level"
	}
	return tree.PathString(steps)
}

// Covers reports whether every place that q names is one of p's.
func (p Path) Covers(q Path) bool {
	return slices.EqualFunc(p, q, func(a, b Step) bool {
		return a == b || a.Kind == Every || a.Kind == EveryItem && b.Kind != Key
	})
}

// Fixed returns how many steps there are up to the last that cannot be created.
func (p Path) Fixed() int {
	for i, step := range slices.Backward(p) {
		if step.Kind != Key {
			return i + 1
		}
	}
	return 0
}

func (s Step) isWildcard() bool { return s.Kind == EveryItem || s.Kind == Every }
