package object

import (
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// Selection is some parts of an object, as a tree of steps. The step "*" is every item or field, and a nil Selection
// is all that is below. So {"spec": {"jobs": {"*": {"name": nil}}}} is the name of each job.
type Selection map[string]Selection

// Add selects all that is at a path, which must not be empty.
func (s Selection) Add(path ...string) {
	step := path[0]
	if len(path) == 1 {
		s[step] = nil
		return
	}

	inner, isSelected := s[step]
	if !isSelected {
		inner = Selection{}
		s[step] = inner
	}
	if inner != nil { // otherwise all that is below is selected already
		inner.Add(path[1:]...)
	}
}

// Excerpt returns a tree with at least the selected parts of obj, at a cost that does not depend on the rest.
func Excerpt(obj runtime.Object, s Selection) (*tree.Node, error) {
	return s.excerpt(reflect.ValueOf(contentOf(obj)))
}

// excerpt goes into a value only where that is simple. Anywhere else it takes the whole, which is never wrong.
func (s Selection) excerpt(v reflect.Value) (*tree.Node, error) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		return tree.NewNull(), nil
	}

	inner := reflect.Indirect(v)
	if s == nil || !inner.IsValid() || encodesItself(inner.Type()) {
		return whole(v)
	}

	if ofEach, hasWildcard := s[site.Wildcard]; hasWildcard {
		if inner.Kind() == reflect.Slice && len(s) == 1 {
			return ofEach.items(inner)
		}
		return whole(v)
	}

	if inner.Kind() == reflect.Struct || inner.Type() == reflect.TypeFor[map[string]any]() {
		return s.fields(inner)
	}
	return whole(v)
}

func whole(v reflect.Value) (*tree.Node, error) {
	// A MarshalJSON method may be on the pointer.
	if v.CanAddr() && v.Kind() == reflect.Struct {
		v = v.Addr()
	}
	return tree.FromValue(v.Interface())
}

// encodesItself reports whether a type has its own JSON, whose fields may differ from those in Go.
func encodesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

// items returns a list with the selected parts of each item.
func (s Selection) items(slice reflect.Value) (*tree.Node, error) {
	list := tree.NewList()
	for i := range slice.Len() {
		item, err := s.excerpt(slice.Index(i))
		if err != nil {
			return nil, err
		}
		list.Kids = append(list.Kids, item)
	}
	return list, nil
}

// fields returns the selected fields of a struct or of an unstructured map.
func (s Selection) fields(v reflect.Value) (*tree.Node, error) {
	fields := tree.NewMap()
	for name, inner := range s {
		var field reflect.Value
		if v.Kind() == reflect.Map {
			field = v.MapIndex(reflect.ValueOf(name))
		} else {
			field = child(v, name)
		}

		// The object lacks the field, or hides it, so that it can be neither read nor set from here.
		if !field.IsValid() || !field.CanInterface() {
			continue
		}

		value, err := inner.excerpt(field)
		if err != nil {
			return nil, err
		}
		fields.Add(name, value)
	}
	return fields, nil
}
