package tree

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Manifest is one Kubernetes object in a document.
type Manifest struct {
	Root             *Node
	Path             []string // from the document's root
	APIVersion, Kind string
}

// Manifests yields the objects of a document: its root, or the items of a list.
func (d *Document) Manifests() iter.Seq[Manifest] {
	return func(yield func(Manifest) bool) { manifests(d.Root, nil, d.List, yield) }
}

func manifests(n *Node, path []string, list *Node, yield func(Manifest) bool) bool {
	if n.IsList() {
		return manifests(n.At("items"), append(slices.Clip(path), "items"), n, yield)
	}
	for i, item := range n.Items() {
		if !manifests(item, append(slices.Clip(path), strconv.Itoa(i)), list, yield) {
			return false
		}
	}
	if !n.Is(Map) {
		return true
	}
	m := Manifest{n, path, n.TextAt("apiVersion"), n.TextAt("kind")}
	if m.Kind == "" {
		// The items of a typed list, such as a PodList, need not repeat their kind.
		m.APIVersion = cmp.Or(m.APIVersion, list.TextAt("apiVersion"))
		m.Kind = strings.TrimSuffix(list.TextAt("kind"), "List")
	}
	return yield(m)
}

// IsLive reports whether an object has been stored by an API server.
func (n *Node) IsLive() bool {
	return n.TextAt("metadata", "resourceVersion") != "" || n.TextAt("metadata", "uid") != ""
}
