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

// unstructuredCopy takes the kind from the Go type where TypeMeta is empty, as
// clients leave it.
func unstructuredCopy(obj runtime.Object) (*unstructured.Unstructured, error) {
	v := reflect.ValueOf(obj)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return nil, errors.New("an object must be a pointer that is not nil")
	}
	u := &unstructured.Unstructured{}
	text, err := json.Marshal(obj)
	if err == nil {
		err = utiljson.Unmarshal(text, &u.Object)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a %T: %w", obj, err)
	}
	if t := v.Type().Elem(); u.GetKind() == "" {
		group := map[string]string{
			"ClusterManagementAddOn": addOnGroup, "ManagedClusterAddOn": addOnGroup, "ManagedCluster": "cluster.open-cluster-management.io",
		}[t.Name()]
		if kind, ok := new(site.Catalog).Lookup("", t.Name()); ok {
			group = manifest.Group(kind.APIVersion)
		}
		u.SetKind(t.Name())
		u.SetAPIVersion(group + "/" + path.Base(t.PkgPath()))
	}
	return u, nil
}

// lockedPatch returns body as a merge patch that fails if u is stale, since the
// lists in it replace the server's.
func lockedPatch(u *unstructured.Unstructured, body map[string]any) ([]byte, error) {
	if version := u.GetResourceVersion(); version != "" {
		if err := unstructured.SetNestedField(body, version, "metadata", "resourceVersion"); err != nil {
			return nil, err
		}
	}
	return json.Marshal(body)
}
