package object

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Store makes the fields at some paths in obj what they are in next, which is a revision of its tree.
// On an error obj is untouched.
func Store(obj runtime.Object, next *tree.Node, fields [][]string) error {
	if u, ok := obj.(runtime.Unstructured); ok {
		content := u.UnstructuredContent()
		for _, path := range fields {
			storeInMap(content, next, path)
		}
		u.SetUnstructuredContent(content)
		return nil
	}

	revised, err := decodeLike(obj, next, fields)
	if err != nil {
		return err
	}
	for _, path := range fields {
		copyField(reflect.ValueOf(obj), revised, path)
	}
	return nil
}

// CanStore returns the error that [Store] would.
func CanStore(obj runtime.Object, next *tree.Node, fields [][]string) error {
	if _, ok := obj.(runtime.Unstructured); ok {
		return nil
	}

	_, err := decodeLike(obj, next, fields)
	return err
}

// storeInMap makes the field at path in content what it is in next. It follows the path as far as both have it, and
// replaces or deletes what it finds there.
func storeInMap(content map[string]any, next *tree.Node, path []string) {
	name := path[0]
	value := next.At(name)
	if value == nil {
		delete(content, name)
		return
	}

	// The steps to the next map on the way are the name, and for an item of a list its index too.
	inner := content[name]
	steps := 1
	if items, isList := inner.([]any); isList && len(path) > 1 {
		if i, ok := indexOf(path[1], len(items)); ok {
			inner = items[i]
			steps = 2
		}
	}

	if innerMap, _ := inner.(map[string]any); innerMap != nil && len(path) > steps {
		storeInMap(innerMap, next.At(path[:steps]...), path[steps:])
		return
	}
	content[name] = value.Value()
}

// decodeLike returns next as a new object of obj's type, or an error if that type would drop one of the fields.
func decodeLike(obj runtime.Object, next *tree.Node, fields [][]string) (reflect.Value, error) {
	revised := reflect.New(reflect.TypeOf(obj).Elem())
	if err := json.Unmarshal([]byte(next.JSON()), revised.Interface()); err != nil {
		return reflect.Value{}, fmt.Errorf("storing the placement in a %T: %w", obj, err)
	}

	// Decoding drops unknown fields in silence, so encode the result again and look for them.
	stored, err := tree.FromValue(revised.Interface())
	if err != nil {
		return reflect.Value{}, err
	}
	for _, path := range fields {
		if want := next.At(path...); want != nil && !holds(stored.At(path...), want) {
			return reflect.Value{}, source.Unsupported("a %T cannot hold %s", obj, tree.PathString(path))
		}
	}
	return revised, nil
}

// holds reports whether stored has every scalar of want. It allows for the empty values that a Go type adds, or leaves
// out.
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

// copyField makes the field at a JSON path in one typed value what it is in another. It follows the path as far as it
// can in both, and copies the whole of what it finds there.
func copyField(to, from reflect.Value, path []string) {
	for _, step := range path {
		innerTo := child(to, step)
		innerFrom := child(from, step)
		if !innerTo.CanSet() || !innerFrom.IsValid() {
			break
		}
		to = innerTo
		from = innerFrom
	}

	// If not even one step could be followed, these are still the pointers to the objects.
	if !to.CanSet() {
		to = to.Elem()
		from = from.Elem()
	}
	to.Set(from)
}
