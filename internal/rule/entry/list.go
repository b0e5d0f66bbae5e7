package entry

import (
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// FindList returns the value that holds a document's tolerations or taints, at
// any depth, or nil. A key such as "extraTolerations" or "node_taints" counts only
// if none has the plain name. The error for several lists wraps ambiguous.
func FindList(kind Kind, roots []*tree.Node, ambiguous error) (*tree.Node, *source.Error) {
	return listField(kind, ambiguous).Find(roots)
}

// UnreadLists returns the paths of the lists that FindList has passed over in favour of found.
func UnreadLists(kind Kind, roots []*tree.Node, found *tree.Node) []string {
	return listField(kind, nil).Unread(roots, found)
}

func listField(kind Kind, ambiguous error) paste.Field {
	name := kind.Plural()
	endsInName := func(key string, value *tree.Node) bool {
		// A boolean of such a name is a switch, as "addTolerations" is.
		return paste.EndsIn(key, name) && value.Type() != tree.Boolean
	}

	return paste.Field{Name: name, Variant: endsInName, Ambiguous: ambiguous}
}

// NamedItems returns the entries of a map that gives each a name of no meaning, as
// Terraform's modules and some charts do. It reports whether list is such a map.
func NamedItems(list *tree.Node) (items []*tree.Node, ok bool) {
	for _, value := range list.Entries() {
		if !value.Is(tree.Map) {
			return nil, false
		}
		items = append(items, value)
	}

	return items, list.Is(tree.Map)
}
