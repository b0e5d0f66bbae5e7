// Package object reads typed and unstructured objects as trees, and stores revisions back into them.
//
// [Tree] reads the whole of an object, and [Excerpt] only some parts. After the tree has been revised, [Store] copies
// back only the fields that changed. A round trip of the whole would lose hidden fields, and round times to the second.
package object

import (
	"errors"
	"path"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// Check refuses what cannot be read as a whole object. The other functions take only objects that have passed it.
func Check(obj runtime.Object) error {
	if v := reflect.ValueOf(obj); v.Kind() != reflect.Pointer || v.IsNil() {
		return errors.New("the object must be a pointer that is not nil")
	}
	if _, partial := obj.(*metav1.PartialObjectMetadata); partial {
		return errors.New("the object has only its metadata, so its placement is unknown")
	}
	return nil
}

// Tree returns the whole of an object.
// It reads a typed one as JSON, since apimachinery's converter panics on unexported fields.
func Tree(obj runtime.Object) (*tree.Node, error) {
	return tree.FromValue(contentOf(obj))
}

// contentOf returns the map of an unstructured object, and any other object itself.
func contentOf(obj runtime.Object) any {
	if u, ok := obj.(runtime.Unstructured); ok {
		return u.UnstructuredContent()
	}
	return obj
}

// KindOf returns an object's API version and kind. It falls back on the Go type, since clients leave TypeMeta empty.
func KindOf(obj runtime.Object, catalog *site.Catalog) (apiVersion, name string) {
	if u, ok := obj.(runtime.Unstructured); ok {
		// A field that is absent, or is no string, gives "", which the caller reports as an unknown kind.
		content := u.UnstructuredContent()
		apiVersion, _ = content["apiVersion"].(string)
		name, _ = content["kind"].(string)
		return apiVersion, name
	}

	goType := reflect.TypeOf(obj).Elem()
	if directory, builtin := strings.CutPrefix(goType.PkgPath(), "k8s.io/api/"); builtin {
		return builtinAPIVersion(directory), goType.Name()
	}
	if declared := obj.GetObjectKind().GroupVersionKind(); declared.Kind != "" {
		return declared.ToAPIVersionAndKind()
	}

	// Someone's own type is not the built-in kind whose name it shares, but it may be a custom kind. If that guess is
	// wrong, Store finds that the type lacks the fields.
	for _, kind := range catalog.Kinds() {
		if !kind.Builtin && kind.Name == goType.Name() {
			version := path.Base(goType.PkgPath())
			return manifest.Group(kind.APIVersion) + "/" + version, kind.Name
		}
	}
	return goType.PkgPath() + "/", goType.Name()
}

// builtinAPIVersion returns the API version for a directory of k8s.io/api, such as "node/v1".
// A directory is named for the first word of its group. The rule here holds for the groups that bear on where pods run.
func builtinAPIVersion(directory string) string {
	group, version, _ := strings.Cut(directory, "/")
	switch group {
	case "core":
		return version
	case "apps", "batch", "policy":
		return directory
	default:
		return group + ".k8s.io/" + version
	}
}
