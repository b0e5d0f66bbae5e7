package patch

import (
	"strings"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/shell"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// helmParts returns p under each target's prefix, in the shape that charts share
// with pod specs.
func helmParts(p Placement, ts []Target) (all []part, _ error) {
	for _, t := range ts {
		s := kinds.PodAt(t.Path)
		if s.Given > 0 {
			return nil, source.Unsupported("the prefix %s is inside a list, which Helm would replace", tree.PathString(t.Path))
		}
		set, err := given(s, p)
		if err != nil {
			return nil, err
		}
		all = append(all, set...)
	}
	return all, nil
}

func renderHelmValues(p Placement, ts []Target) (string, error) {
	set, err := helmParts(p, ts)
	return with(tree.NewMap(), set).YAML(), err
}

// renderHelmArgs uses --set-json, since --set would make a boolean of "true",
// and --set-string a string of the seconds.
func renderHelmArgs(p Placement, ts []Target) (string, error) {
	set, err := helmParts(p, ts)
	escape := strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`, "{", `\{`)
	var args []string
	for _, part := range set {
		for i, step := range part.path {
			part.path[i] = escape.Replace(step)
		}
		args = append(args, "--set-json "+shell.Quote(strings.Join(part.path, ".")+"="+part.value.JSON()))
	}
	return strings.Join(args, " ") + "\n", err
}
