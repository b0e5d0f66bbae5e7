package manifest

import (
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// ID names an object.
type ID struct {
	APIVersion string
	Kind       string
	Namespace  string
	Name       string
}

// Is reports whether id is of this group and kind. An object without an API version counts as one of the core group.
func (id ID) Is(group, kind string) bool {
	return id.Kind == kind && Group(id.APIVersion) == group
}

// Group returns the group of an API version, which is "" for the core group.
// A name with a dot and no version, such as "batch.volcano.sh", is taken for a group.
func Group(apiVersion string) string {
	group, _, hasVersion := strings.Cut(apiVersion, "/")
	if !hasVersion && !strings.Contains(group, ".") {
		return ""
	}
	return group
}

// Object is one Kubernetes object, or a map without a kind, such as a chart's values.
type Object struct {
	ID
	Root *tree.Node
	Path []string // from the root of its document

	// Owners are the objects that this one counts under, such as a Pod's Deployment. This package leaves them empty.
	// A caller may set them, so that whatever selects an owner selects this object too.
	Owners []ID
}

// ObjectOf returns the object whose tree is root. Its ID is a copy, so keeping it does not keep the text in memory.
func ObjectOf(root *tree.Node) Object {
	metadata := root.At("metadata")
	id := ID{
		APIVersion: strings.Clone(root.TextAt("apiVersion")),
		Kind:       strings.Clone(root.TextAt("kind")),
		Namespace:  strings.Clone(metadata.TextAt("namespace")),
		Name:       strings.Clone(metadata.TextAt("name")),
	}
	return Object{ID: id, Root: root}
}

// IsLive reports whether an API server has stored the object.
func (o Object) IsLive() bool {
	return o.Root.TextAt("metadata", "resourceVersion") != "" || o.Root.TextAt("metadata", "uid") != ""
}

// Strings returns a copy of a map of strings in the object, such as its labels. It checks no types: a number or a
// boolean is given as it is spelt, and any other value as "".
func (o Object) Strings(path ...string) map[string]string {
	values := map[string]string{}
	for key, value := range o.Root.At(path...).Pairs() {
		values[strings.Clone(key.Name())] = strings.Clone(value.TextAt())
	}
	return values
}

// IsFreeForm reports whether the keys below a field are chosen by users or by the server. A key such as "tolerations"
// means nothing there, so a search for placements stays out.
func IsFreeForm(name string) bool {
	switch name {
	case "labels", "annotations", "managedFields", "status", "selector", "matchLabels", "data", "stringData":
		return true
	}
	return false
}
