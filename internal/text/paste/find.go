package paste

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Field is what to look for in a document.
type Field struct {
	// Name is the key, in any letter case.
	Name string
	// Variant accepts other names, which count only if no key has Name itself.
	Variant func(key string, value *tree.Node) bool
	// Ambiguous is wrapped by the error for several such keys.
	Ambiguous error
}

// Find returns the value of the only such field, at any depth, or nil.
func (f Field) Find(roots []*tree.Node) (*tree.Node, *source.Error) {
	value, err := f.findOnly(roots, f.hasName)
	if value != nil || err != nil {
		return value, err
	}
	return f.findOnly(roots, f.Variant)
}

// mostUnread is how many paths Unread returns. Each may be as long as the text.
const mostUnread = 10

// Unread returns the paths of the variants that hold something, other than the value that Find has returned.
func (f Field) Unread(roots []*tree.Node, found *tree.Node) (paths []string) {
	visit := func(parent []string, key, value *tree.Node) bool {
		if len(paths) == mostUnread || value == found {
			return false
		}
		if !f.Variant(key.Text, value) || isLabel(parent, value) {
			return true
		}

		isBlank := value.Type() == tree.Text && tree.IsBlank(value.Text)
		if !value.IsEmpty() && !isBlank {
			paths = append(paths, source.Clip(tree.PathString(append(parent, key.Text))))
		}
		return false
	}
	for _, root := range roots {
		root.Walk(visit)
	}
	return paths
}

func (f Field) hasName(key string, _ *tree.Node) bool { return strings.EqualFold(key, f.Name) }

// mostListed is how many places an error names. The search may stop there, since
// two are enough to refuse the text.
const mostListed = 5

// findOnly returns the value of the field that matches. It does not look inside one that does.
func (f Field) findOnly(roots []*tree.Node, matches func(string, *tree.Node) bool) (*tree.Node, *source.Error) {
	var found *tree.Node
	var keys []*tree.Node
	var paths []string

	visit := func(parent []string, key, value *tree.Node) bool {
		if len(keys) == mostListed {
			return false
		}
		if !matches(key.Text, value) || isLabel(parent, value) {
			return true
		}

		found = value
		keys = append(keys, key)
		paths = append(paths, source.Clip(tree.PathString(append(parent, key.Text))))
		return false
	}
	for _, root := range roots {
		root.Walk(visit)
	}

	if len(keys) > 1 {
		return nil, keys[1].Word().Errorf("%w: there are several %s keys (%s); give only the part that is meant",
			f.Ambiguous, f.Name, strings.Join(paths, ", "))
	}
	return found, nil
}

// isLabel reports whether a field is a label. Users name those freely, so one
// that is called "tolerations" holds none.
func isLabel(parent []string, value *tree.Node) bool {
	if len(parent) == 0 || value.Type() != tree.Text {
		return false
	}

	switch parent[len(parent)-1] {
	case "labels", "matchLabels", "nodeSelector":
		return true
	}
	return false
}

// EndsIn reports whether name, which is in lower case, is the last word of a longer
// key. So "taints" ends "startupTaints" and "node_taints", but not "restaints".
func EndsIn(key, name string) bool {
	at := len(key) - len(name)
	if at <= 0 || !strings.EqualFold(key[at:], name) {
		return false
	}

	isCapitalised := key[at] != name[0]
	return isCapitalised || key[at-1] == '_' || key[at-1] == '-'
}
