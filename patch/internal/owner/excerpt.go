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

// Excerpt returns a tree with all of an object that [Request.Revise] looks at.
func Excerpt(obj runtime.Object, k site.Kind, sites []site.Site) (*tree.Node, error) {
	meta, ok := obj.(metav1.Object)
	if !ok {
		return object.Tree(obj)
	}
	parts := object.Selection{}
	for _, s := range sites {
		selectSite(parts, s)
		for _, outer := range s.Outer {
			selectSite(parts, k.SiteAt(outer))
		}
	}
	root, err := object.Excerpt(obj, parts)
	if err != nil {
		return nil, err
	}
	// The other annotations may hold a copy of the whole object.
	draft := tree.Draft{Root: root}
	for key, text := range meta.GetAnnotations() {
		if strings.HasSuffix(key, placementSuffix) {
			draft.Set([]string{"metadata", "annotations", key}, tree.String(text))
		}
	}
	return draft.Root, nil
}

func selectSite(parts object.Selection, s site.Site) {
	path := s.Path.Names()
	for i, step := range s.Path {
		if step.Kind == site.Key {
			continue
		}
		path[i] = site.Wildcard
		for _, field := range nameFields {
			parts.Add(append(slices.Clip(path[:i+1]), field)...)
		}
	}
	for _, field := range s.Fields {
		parts.Add(append(slices.Clip(path), field[0])...)
	}
}
