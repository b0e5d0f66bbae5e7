package fleet

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/patch"
)

// Set adds objects, or replaces those of the same kind, namespace and name, as an
// informer's events for an addition and an update do. It takes what [Cluster.Add] does.
// A Pod that has finished is taken out. An error leaves the cluster as it was.
//
// An object that is replaced keeps its place in the order of the answers. A CRD is not
// remembered between calls, so teach custom kinds to the Scope's catalog.
func (c *Cluster) Set(objects ...runtime.Object) (patch.Report, error) {
	return c.fill(intake{what: Everything, replaces: true}, func(in *intake) error { return in.goObjects(objects) })
}

// Delete takes out the objects of the same kind, namespace and name, as an informer's
// event for a deletion does. Nothing else of them is read, and one that the cluster does
// not have is no error. An error leaves the cluster as it was.
func (c *Cluster) Delete(objects ...runtime.Object) error {
	_, err := c.fill(intake{}, func(in *intake) error {
		for _, obj := range objects {
			if err := in.deleteObject(obj); err != nil {
				return err
			}
		}

		return nil
	})

	return err
}

func (in *intake) deleteObject(obj runtime.Object) error {
	// Metadata alone is enough here, though it is not for reading an object.
	partial, isPartial := obj.(*metav1.PartialObjectMetadata)
	if isPartial && partial != nil {
		return in.vacate(manifest.ID{
			APIVersion: partial.APIVersion, Kind: partial.Kind, Namespace: partial.Namespace, Name: partial.Name,
		})
	}

	if err := object.Check(obj); err != nil {
		return err
	}
	if meta.IsListType(obj) {
		return meta.EachListItem(obj, in.deleteObject)
	}

	named, err := meta.Accessor(obj)
	if err != nil {
		return err
	}

	id := manifest.ID{Namespace: named.GetNamespace(), Name: named.GetName()}
	id.APIVersion, id.Kind = object.KindOf(obj, in.pass.Catalog)

	return in.vacate(id)
}

// vacate marks the object of a name for deletion. If the call then takes one of that name, it is replaced instead.
func (in *intake) vacate(id manifest.ID) error {
	switch {
	case id.Kind == "":
		return errNoKind(id)
	case id.Name == "":
		return fmt.Errorf("the %s has no name, so it cannot be told from any other", id.Kind)
	}

	in.taken.put(entry{id: idOf(id)})

	return nil
}

func errNoKind(id manifest.ID) error {
	return fmt.Errorf("the object %q has no kind", id.Name)
}
