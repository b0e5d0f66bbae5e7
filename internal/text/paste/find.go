package paste

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Field is what to look for in a document.
type Field struct {
	Name string // in any letter case
	// Variant accepts other names, which count only if no key has Name itself.
	Variant func(key string, value *tree.Node) bool
	// Ambiguous is wrapped by the error for several such keys.
	Ambiguous error
}

// Find returns the value of the only such field, at any depth, or nil.
func (f Field) Find(roots []*tree.Node) (*tree.Node, *source.Error) {
	value, err := f.only(roots, func(key string, _ *tree.Node) bool { return strings.EqualFold(key, f.Name) })
	if value != nil || err != nil {
		return value, err
	}
	return f.only(roots, f.Variant)
}

const mostListed = 5

func (f Field) only(roots []*tree.Node, matches func(string, *tree.Node) bool) (*tree.Node, *source.Error) {
	var paths []string
	var keys []*tree.Node
	var found *tree.Node
	for _, root := range roots {
		root.Walk(func(parent []string, key, value *tree.Node) bool {
			if len(paths) == mostListed {
				return false
			}
			if !matches(key.Text, value) || isLabel(parent, value) {
				return true
			}
			found = value
			keys = append(keys, key)
			paths = append(paths, source.Clip(tree.PathString(append(parent, key.Text))))
			return false
		})
	}
	if len(keys) > 1 {
		return nil, keys[1].Word().Errorf("%w: there are several %s keys (%s); give only the part that is meant",
			f.Ambiguous, f.Name, strings.Join(paths, ", "))
	}
	return found, nil
}

// isLabel reports whether a field is a label, whose name means nothing here.
func isLabel(parent []string, value *tree.Node) bool {
	return value.Type() == tree.Text && len(parent) > 0 &&
		slices.Contains([]string{"labels", "matchLabels", "nodeSelector"}, parent[len(parent)-1])
}

// EndsIn reports whether name is the last word of a longer key, as "taints" is
// of "startupTaints" and "node_taints".
func EndsIn(key, name string) bool {
	at := len(key) - len(name)
	return at > 0 && strings.EqualFold(key[at:], name) && (key[at] != name[0] || key[at-1] == '_' || key[at-1] == '-')
}
