package object

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Only the fields that changed are copied back into the caller's object. A round
// trip of the whole would lose hidden fields, and round times to the second.

// Store makes the fields at some paths in obj what they are in next, which is a
// revision of its tree. On an error obj is untouched.
func Store(obj runtime.Object, next *tree.Node, fields [][]string) error {
	if u, ok := obj.(runtime.Unstructured); ok {
		content := u.UnstructuredContent()
		for _, path := range fields {
			graftValue(content, next, path)
		}
		u.SetUnstructuredContent(content)
		return nil
	}
	revised, err := retype(obj, next, fields)
	if err != nil {
		return err
	}
	for _, path := range fields {
		graftTyped(reflect.ValueOf(obj), reflect.ValueOf(revised), path)
	}
	return nil
}

// CanStore returns the error that Store would.
func CanStore(obj runtime.Object, next *tree.Node, fields [][]string) error {
	if _, ok := obj.(runtime.Unstructured); ok {
		return nil
	}
	_, err := retype(obj, next, fields)
	return err
}

// graftValue makes the field at path in content what it is in next.
func graftValue(content map[string]any, next *tree.Node, path []string) {
	name := path[0]
	next = next.At(name)
	child := content[name]
	if items, ok := child.([]any); ok && len(path) > 2 {
		i, _ := strconv.Atoi(path[1])
		if item, ok := items[i].(map[string]any); ok && item != nil {
			graftValue(item, next.At(path[1]), path[2:])
			return
		}
	}
	switch m, _ := child.(map[string]any); {
	case next == nil:
		delete(content, name)
	case m != nil && len(path) > 1:
		graftValue(m, next, path[1:])
	default:
		content[name] = next.Value()
	}
}

// retype returns next as an object of obj's type, or an error if that type would
// drop one of the fields.
func retype(obj runtime.Object, next *tree.Node, fields [][]string) (runtime.Object, error) {
	revised, _ := reflect.New(reflect.TypeOf(obj).Elem()).Interface().(runtime.Object)
	if err := json.Unmarshal([]byte(next.JSON()), revised); err != nil {
		return nil, fmt.Errorf("storing the placement in a %T: %w", obj, err)
	}
	stored, err := Tree(revised)
	if err != nil {
		return nil, err
	}
	for _, path := range fields {
		if want := next.At(path...); want != nil && !holds(stored.At(path...), want) {
			return nil, source.Unsupported("a %T cannot hold %s", obj, tree.PathString(path))
		}
	}
	return revised, nil
}

// holds allows for the zero values that a Go type adds, or leaves out.
func holds(stored, want *tree.Node) bool {
	for key, value := range want.Pairs() {
		if !holds(stored.At(key.Name()), value) {
			return false
		}
	}
	for i, item := range want.Items() {
		if !holds(stored.At(strconv.Itoa(i)), item) {
			return false
		}
	}
	return want.Kind != tree.Scalar || stored.TextAt() == want.TextAt()
}

// graftTyped makes the field at a JSON path in dst what it is in src.
func graftTyped(dst, src reflect.Value, path []string) {
	if len(path) > 0 {
		if d, s := child(dst, path[0]), child(src, path[0]); d.CanSet() && s.IsValid() {
			graftTyped(d, s, path[1:])
			return
		}
	}
	if !dst.CanSet() {
		dst = dst.Elem()
		src = src.Elem()
	}
	dst.Set(src)
}

// child returns a struct's field by its JSON name, or a slice's item. It is the
// zero Value where a nil pointer, a map or a custom encoding is in the way.
func child(v reflect.Value, step string) reflect.Value {
	v = reflect.Indirect(v)
	switch v.Kind() {
	case reflect.Slice:
		if i, err := strconv.Atoi(step); err == nil && i < v.Len() {
			return v.Index(i)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			f := v.Type().Field(i)
			if JSONName(f) == step {
				return v.Field(i)
			}
			if f.Anonymous && JSONName(f) == "" {
				if inner := child(v.Field(i), step); inner.IsValid() {
					return inner
				}
			}
		}
	}
	return reflect.Value{}
}

// JSONName returns the name that a field has in JSON, or "" if its tag gives none.
func JSONName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}
