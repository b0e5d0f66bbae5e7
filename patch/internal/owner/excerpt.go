package owner

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// Excerpt returns a tree with enough of an object for [Request.Revise] to tell whether anything changes.
// Most reconciles change nothing, and so they need not pay for reading the containers.
func Excerpt(obj runtime.Object, kind site.Kind, sites []site.Site) (*tree.Node, error) {
	meta, hasMetadata := obj.(metav1.Object)
	if !hasMetadata {
		return object.Tree(obj)
	}

	parts := object.Selection{}
	for _, s := range sites {
		selectSite(parts, s)
		for _, outer := range s.Outer {
			selectSite(parts, kind.SiteAt(outer))
		}
	}
	root, err := object.Excerpt(obj, parts)
	if err != nil {
		return nil, err
	}

	// Only the records are taken, since another annotation may hold a copy of the whole object.
	draft := tree.Draft{Root: root}
	for key, text := range meta.GetAnnotations() {
		if !strings.HasSuffix(key, placementSuffix) {
			continue
		}

		// Any field of an item may be one of its marks.
		if strings.Contains(text, `"`+marksPrefix) {
			return object.Tree(obj)
		}
		draft.Set([]string{"metadata", "annotations", key}, tree.String(text))
	}
	return draft.Root, nil
}

// selectSite selects the fields of a site, and the names of the list items on the way to it.
//
// It leaves out the switch at s.Unless on purpose. Without it an OSD place of Rook counts as inheriting, as it did
// for earlier releases, so an idle reconcile leaves that place alone and an upgrade of the owner restarts no OSD.
// The place gets its own entries when the whole object is next read, which is when anything else has to change.
func selectSite(parts object.Selection, s site.Site) {
	path := s.Path.Names()
	for i, step := range s.Path {
		if step.Kind == site.Key {
			continue
		}

		// Even for one index all items are needed, to tell whether that item's name is unique.
		path[i] = site.Wildcard
		for _, name := range nameFields {
			parts.Add(append(slices.Clip(path[:i+1]), name)...)
		}
	}

	// The first step takes the whole of "affinity", since any affinity hides an inherited one.
	for _, fieldPath := range s.Fields {
		parts.Add(append(slices.Clip(path), fieldPath[0])...)
	}
}
