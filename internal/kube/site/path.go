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
	if isTopLevel(steps) {
		return Path{}
	}

	path := make(Path, len(steps))
	for i, name := range steps {
		switch {
		case name == Wildcard:
			path[i] = Step{Kind: Every}
		case tree.IsIndex(name):
			path[i] = Step{Kind: Index, Name: name}
		default:
			path[i] = Step{Kind: Key, Name: name}
		}
	}

	return path
}

func isTopLevel(steps []string) bool {
	return len(steps) == 0 || slices.Equal(steps, []string{TopLevel})
}

// Spell returns the steps to a place as the API spells a path.
func Spell(steps []string) []string {
	if len(steps) == 0 {
		return []string{TopLevel}
	}

	return slices.Clone(steps)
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
	if isTopLevel(steps) {
		return "the top level"
	}

	return tree.PathString(steps)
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

// Covers reports whether every place that q names is one of p's.
func (p Path) Covers(q Path) bool {
	return slices.EqualFunc(p, q, Step.covers)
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

// then returns a copy of p with one more step.
func (p Path) then(step Step) Path {
	return append(slices.Clip(p), step)
}

func (s Step) isWildcard() bool {
	return s.Kind == EveryItem || s.Kind == Every
}

func (s Step) covers(other Step) bool {
	switch s.Kind {
	case Every:
		return true
	case EveryItem:
		// A user's "*" stands for a list's items too.
		return other.Kind != Key
	default:
		return s == other
	}
}

// goesInto returns the type that n must have for the step to go into it.
func (s Step) goesInto(n *tree.Node) tree.Type {
	switch {
	case s.Kind == Key:
		return tree.Object
	case s.Kind != EveryItem && n.Is(tree.Map):
		return tree.Object
	default:
		return tree.Array
	}
}
