package patch

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/toleration"
)

// Options adjust [Read], [EditObject] and [Diff]. A nil *Options means the defaults.
type Options struct {
	// Path leads to the map that holds the fields, as a pod spec does. A step
	// into a list is an index, or "*" for every item. By default the path is
	// found from the object's kind, or else its Go type.
	Path []string
	// NoLock leaves resourceVersion out of Diff's patch, which may then
	// overwrite a concurrent change.
	NoLock bool
}

// object is a runtime.Object as a tree, with its placements.
type object struct {
	root     *tree.Node
	kind     kinds.Kind
	readings []reading
}

func open(obj runtime.Object, o *Options) (object, error) {
	if v := reflect.ValueOf(obj); v.Kind() != reflect.Pointer || v.IsNil() {
		return object{}, errors.New("the object must be a pointer that is not nil")
	}
	if _, partial := obj.(*metav1.PartialObjectMetadata); partial {
		return object{}, errors.New("the object has only its metadata, so its placement is unknown")
	}
	root, err := treeOf(obj)
	if err != nil {
		return object{}, err
	}
	apiVersion, name := kindOf(obj, root)
	kind, known := kinds.Lookup(apiVersion, name)
	table := kind.Sites
	if o != nil && len(o.Path) > 0 {
		table = []kinds.Site{kind.At(o.Path)}
	} else if !known {
		return object{}, kinds.Unknown(apiVersion, name)
	}
	readings, fault := read(root, table)
	if fault != nil {
		return object{}, fault.Err
	}
	if len(readings) == 0 {
		return object{}, fmt.Errorf("%w: this %s has no %s", ErrNoMatch, name, tree.PathString(table[0].Path))
	}
	return object{root, kind, readings}, nil
}

// treeOf reads a typed object as JSON, since apimachinery's converter panics on
// unexported fields.
func treeOf(obj runtime.Object) (*tree.Node, error) {
	if u, ok := obj.(runtime.Unstructured); ok {
		return tree.FromValue(u.UnstructuredContent())
	}
	return tree.FromValue(obj)
}

// kindOf falls back on the Go type, since clients leave TypeMeta empty.
func kindOf(obj runtime.Object, root *tree.Node) (apiVersion, name string) {
	t := reflect.TypeOf(obj).Elem()
	if groupVersion, builtin := strings.CutPrefix(t.PkgPath(), "k8s.io/api/"); builtin {
		return strings.TrimPrefix(groupVersion, "core/"), t.Name()
	}
	apiVersion = root.TextAt("apiVersion")
	name = root.TextAt("kind")
	if _, untyped := obj.(runtime.Unstructured); untyped || name != "" {
		return apiVersion, name
	}
	// Someone's own type is not the built-in kind whose name it shares. If it is
	// not the custom kind either, retype finds that it lacks the fields.
	for _, k := range kinds.All() {
		if !k.Builtin && k.Name == t.Name() {
			return kinds.Group(k.APIVersion) + "/" + path.Base(t.PkgPath()), k.Name
		}
	}
	return t.PkgPath() + "/", t.Name()
}

// Read returns the placement of an object: typed, with or without TypeMeta, or
// unstructured. If the object has several that differ, the error wraps
// [toleration.ErrAmbiguous], and Options.Path picks one.
func Read(obj runtime.Object, o *Options) (Placement, error) {
	x, err := open(obj, o)
	if err != nil {
		return Placement{}, err
	}
	first := x.readings[0]
	for _, r := range x.readings[1:] {
		theirs := parts(r.Site, r.Placement)
		for i, p := range parts(first.Site, first.Placement) {
			if inherited := r.Overrides && theirs[i].value == nil; !inherited && !tree.Equal(p.value, theirs[i].value) {
				return Placement{}, fmt.Errorf("%w: the placements at %s and %s differ; give a path",
					toleration.ErrAmbiguous, tree.PathString(first.Path), tree.PathString(r.Path))
			}
		}
	}
	return first.Placement, nil
}

// EditSpec applies a change in place. On an error the spec is untouched.
func EditSpec(spec *corev1.PodSpec, c Change) (changed bool, err error) {
	if spec == nil {
		return false, errors.New("the pod spec is nil")
	}
	// Only these fields, so that the cost does not depend on the containers.
	pod := corev1.Pod{Spec: corev1.PodSpec{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity}}
	changed, err = EditObject(&pod, c, nil)
	if changed {
		spec.Tolerations = pod.Spec.Tolerations
		spec.NodeSelector = pod.Spec.NodeSelector
		spec.Affinity = pod.Spec.Affinity
	}
	return changed, err
}

// EditObject applies a change in place, at each of the object's placements. On
// an error the object is untouched.
func EditObject(obj runtime.Object, c Change, o *Options) (changed bool, err error) {
	x, err := open(obj, o)
	if err != nil {
		return false, err
	}
	next, fields, fault := revise(x.root, x.readings, c)
	if fault != nil {
		return false, fault.Err
	}
	if len(fields) == 0 {
		return false, nil
	}
	if u, ok := obj.(runtime.Unstructured); ok {
		content := u.UnstructuredContent()
		for _, field := range fields {
			graftValue(content, next, field)
		}
		u.SetUnstructuredContent(content)
		return true, nil
	}
	revised, err := retype(obj, next, fields)
	if err != nil {
		return false, err
	}
	for _, field := range fields {
		graftTyped(reflect.ValueOf(obj), reflect.ValueOf(revised), field)
	}
	return true, nil
}
