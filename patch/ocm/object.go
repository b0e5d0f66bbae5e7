package ocm

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
)

// unstructuredCopy returns a typed or unstructured object as a new unstructured one.
func unstructuredCopy(obj runtime.Object) (*unstructured.Unstructured, error) {
	pointer := reflect.ValueOf(obj)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return nil, errors.New("an object must be a pointer that is not nil")
	}

	copied := &unstructured.Unstructured{}
	text, err := json.Marshal(obj)
	if err == nil {
		// Unlike encoding/json, this keeps whole numbers as int64.
		err = utiljson.Unmarshal(text, &copied.Object)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a %T: %w", obj, err)
	}

	// Clients leave TypeMeta empty. By convention the Go type is named for the kind,
	// and its package for the version.
	if copied.GetKind() == "" {
		goType := pointer.Type().Elem()
		copied.SetKind(goType.Name())
		copied.SetAPIVersion(groupOf(goType.Name()) + "/" + path.Base(goType.PkgPath()))
	}
	return copied, nil
}

// groupOf returns the API group of a kind. For an unknown kind it returns "",
// which the planner refuses.
func groupOf(kind string) string {
	switch kind {
	case hubAddOnKind, clusterAddOnKind:
		return addOnGroup
	case clusterKind:
		return "cluster.open-cluster-management.io"
	}

	// The other kinds have a placement of their own, so the built-in table has them.
	if known, ok := new(site.Catalog).Lookup("", kind); ok {
		return manifest.Group(known.APIVersion)
	}
	return ""
}

// lockedPatch returns body as a merge patch that fails if obj is stale, since the
// lists in it replace the server's.
func lockedPatch(obj *unstructured.Unstructured, body map[string]any) ([]byte, error) {
	locked := unstructured.Unstructured{Object: body}
	if version := obj.GetResourceVersion(); version != "" {
		locked.SetResourceVersion(version)
	}
	return json.Marshal(locked.Object)
}
