package object

import (
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// Selection is some parts of an object, as a tree of steps. "*" is every item or
// field, and a nil Selection is all that is below.
type Selection map[string]Selection

// Add selects all that is at a path.
func (s Selection) Add(path ...string) {
	inner, selected := s[path[0]]
	switch {
	case len(path) == 1:
		s[path[0]] = nil
	case !selected:
		s[path[0]] = Selection{}
		s[path[0]].Add(path[1:]...)
	case inner != nil:
		inner.Add(path[1:]...)
	}
}

// Excerpt returns a tree with at least the selected parts of obj, at a cost that
// does not depend on the rest.
func Excerpt(obj runtime.Object, s Selection) (*tree.Node, error) {
	if u, ok := obj.(runtime.Unstructured); ok {
		return s.excerpt(reflect.ValueOf(u.UnstructuredContent()))
	}
	return s.excerpt(reflect.ValueOf(obj))
}

func (s Selection) excerpt(v reflect.Value) (*tree.Node, error) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return tree.NewNull(), nil
	}
	inner := reflect.Indirect(v)
	_, everyField := s[site.Wildcard]
	switch {
	case s == nil || !inner.IsValid() || encodesItself(inner.Type()):
	case inner.Kind() == reflect.Slice && everyField && len(s) == 1:
		return s[site.Wildcard].items(inner)
	case inner.Kind() == reflect.Struct && !everyField, inner.Type() == reflect.TypeFor[map[string]any]() && !everyField:
		return s.fields(inner)
	}
	if v.CanAddr() && v.Kind() == reflect.Struct {
		v = v.Addr() // for a MarshalJSON on the pointer
	}
	return tree.FromValue(v.Interface())
}

func encodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

func (s Selection) items(list reflect.Value) (*tree.Node, error) {
	out := tree.NewList()
	for i := range list.Len() {
		item, err := s.excerpt(list.Index(i))
		if err != nil {
			return nil, err
		}
		out.Kids = append(out.Kids, item)
	}
	return out, nil
}

func (s Selection) fields(v reflect.Value) (*tree.Node, error) {
	out := tree.NewMap()
	for name, inner := range s {
		field := child(v, name)
		if v.Kind() == reflect.Map {
			field = v.MapIndex(reflect.ValueOf(name))
		}
		if !field.IsValid() || !field.CanInterface() {
			continue
		}
		value, err := inner.excerpt(field)
		if err != nil {
			return nil, err
		}
		out.Add(name, value)
	}
	return out, nil
}
