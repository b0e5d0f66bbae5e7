// Package object reads typed and unstructured objects as trees, and stores
// revisions back into them.
package object

import (
	"errors"
	"path"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// Check refuses what cannot be read as a whole object.
func Check(obj runtime.Object) error {
	if v := reflect.ValueOf(obj); v.Kind() != reflect.Pointer || v.IsNil() {
		return errors.New("the object must be a pointer that is not nil")
	}
	if _, partial := obj.(*metav1.PartialObjectMetadata); partial {
		return errors.New("the object has only its metadata, so its placement is unknown")
	}
	return nil
}

// Tree reads a typed object as JSON, since apimachinery's converter panics on
// unexported fields.
func Tree(obj runtime.Object) (*tree.Node, error) {
	if u, ok := obj.(runtime.Unstructured); ok {
		return tree.FromValue(u.UnstructuredContent())
	}
	return tree.FromValue(obj)
}

// KindOf falls back on the Go type, since clients leave TypeMeta empty.
func KindOf(obj runtime.Object, c *site.Catalog) (apiVersion, name string) {
	if u, ok := obj.(runtime.Unstructured); ok {
		apiVersion, _ = u.UnstructuredContent()["apiVersion"].(string)
		name, _ = u.UnstructuredContent()["kind"].(string)
		return apiVersion, name
	}
	t := reflect.TypeOf(obj).Elem()
	if groupVersion, builtin := strings.CutPrefix(t.PkgPath(), "k8s.io/api/"); builtin {
		// A package is named for the first word of its group.
		group, version, _ := strings.Cut(groupVersion, "/")
		if !slices.Contains([]string{"core", "apps", "batch"}, group) {
			group += ".k8s.io"
		}
		return strings.TrimPrefix(group+"/"+version, "core/"), t.Name()
	}
	if declared := obj.GetObjectKind().GroupVersionKind(); declared.Kind != "" {
		return declared.ToAPIVersionAndKind()
	}
	// Someone's own type is not the built-in kind whose name it shares. If it is
	// not the custom kind either, Store finds that it lacks the fields.
	for _, k := range c.Kinds() {
		if !k.Builtin && k.Name == t.Name() {
			return manifest.Group(k.APIVersion) + "/" + path.Base(t.PkgPath()), k.Name
		}
	}
	return t.PkgPath() + "/", t.Name()
}
