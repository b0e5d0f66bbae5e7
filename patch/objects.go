package patch

import (
	"io"
	"iter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// Objects yields each object in a stream of YAML or JSON manifests. For a list, such as the
// output of kubectl get, it yields the items one by one. It stops after the first error.
//
// UTF-8 and UTF-16 input is read as a stream, so JSON may be of any length.
func Objects(r io.Reader) iter.Seq2[*unstructured.Unstructured, error] {
	return func(yield func(*unstructured.Unstructured, error) bool) {
		for d, refusal := range manifest.Read(source.NewStream(r)) {
			if refusal != nil {
				yield(nil, (*toleration.ParseError)(refusal))
				return
			}

			for o := range d.Objects() {
				if !yield(unstructuredOf(o), nil) {
					return
				}
			}
		}
	}
}

func unstructuredOf(o manifest.Object) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	if content, isMap := o.Root.Value().(map[string]any); isMap {
		u.Object = content
	}

	// The API server leaves the type out of the items of a list such as a PodList.
	if o.Kind != "" {
		u.SetAPIVersion(o.APIVersion)
		u.SetKind(o.Kind)
	}

	return u
}
