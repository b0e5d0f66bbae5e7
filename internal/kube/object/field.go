package object

import (
	"reflect"
	"strconv"
	"strings"
)

// JSONName returns the name that a field has in JSON, or "" if its tag gives none.
func JSONName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// child returns a struct's field by its JSON name, or a slice's item by its index.
// It returns the zero Value if there is none, as for a nil pointer or a map.
func child(v reflect.Value, step string) reflect.Value {
	v = reflect.Indirect(v)
	switch v.Kind() {
	case reflect.Struct:
		return structField(v, step)
	case reflect.Slice:
		if i, ok := indexOf(step, v.Len()); ok {
			return v.Index(i)
		}
	}
	return reflect.Value{}
}

func structField(v reflect.Value, name string) reflect.Value {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		tagged := JSONName(field)
		if tagged == name {
			return v.Field(i)
		}

		// The fields of an embedded struct without a name are its parent's in JSON.
		if field.Anonymous && tagged == "" {
			if inner := child(v.Field(i), name); inner.IsValid() {
				return inner
			}
		}
	}
	return reflect.Value{}
}

// indexOf returns the index that a step spells, and reports whether a list of this length has it.
func indexOf(step string, length int) (int, bool) {
	i, err := strconv.Atoi(step)
	return i, err == nil && i < length
}
