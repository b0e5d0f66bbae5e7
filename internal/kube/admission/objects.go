package admission

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Namespace is what a Namespace's annotations say of its pods.
type Namespace struct {
	Name     string
	Defaults codec.Placement
	// Allowed, if it is not empty, has the only tolerations that a pod may have.
	Allowed toleration.List
	// Restricts is set if an annotation shows that PodTolerationRestriction is on.
	Restricts bool
	// Broken says why no pod is admitted, if an annotation is invalid.
	Broken string
}

// openShiftSelector is a project's node selector, which acts as PodNodeSelector's does.
const openShiftSelector = "openshift.io/node-selector"

// ReadNamespace reads a Namespace. The server stores one whatever its annotations
// say, so a bad annotation is no error here: it refuses the Namespace's pods.
func ReadNamespace(o manifest.Object) *Namespace {
	var d codec.Decoder
	annotations := o.Root.At("metadata", "annotations")

	n := &Namespace{
		Name:     o.Name,
		Defaults: d.NamespaceDefaults(o.Root, codec.EveryFeature()),
		Allowed:  d.NamespaceAllowed(o.Root),
	}
	for _, name := range []string{wellknown.NamespaceTolerations, wellknown.NamespaceAllowed} {
		if annotations.At(name) != nil {
			n.Restricts = true
		}
	}

	for _, f := range d.Faults {
		if f.Fatal || f.Code == finding.Invalid {
			n.Broken = f.Field + ": " + f.Text()
		}
	}

	// OpenShift leaves a project alone that has Kubernetes' own annotation, even an empty one.
	if annotations.At(wellknown.NamespaceSelector) == nil {
		n.readProjectSelector(annotations.At(openShiftSelector))
	}

	return n
}

func (n *Namespace) readProjectSelector(annotation *tree.Node) {
	if annotation.TextAt() == "" || codec.HasVariable(annotation) {
		return
	}

	selector, err := labels.ConvertSelectorToLabelsMap(strings.Clone(annotation.Text))
	if err != nil {
		n.Broken = "metadata.annotations[" + openShiftSelector + "]: " + err.Error()
		return
	}
	n.Defaults.NodeSelector = nodeselector.Labels(selector)
}

// RuntimeClass is what a RuntimeClass adds to the pods that name it.
type RuntimeClass struct {
	Name       string
	Scheduling *codec.Placement // nil if it has none
}

// ReadRuntimeClass reads a RuntimeClass, and notes in d what is wrong with it.
func ReadRuntimeClass(d *codec.Decoder, o manifest.Object) *RuntimeClass {
	class := &RuntimeClass{Name: o.Name}

	for _, at := range site.Locate(o.Root, site.Kind{}, []site.Site{site.RuntimeClassScheduling()}, &d.Faults) {
		if at.Node.IsNull() {
			continue
		}

		scheduling := d.Placement(&at)
		d.Validate(&at, scheduling, codec.EveryFeature())
		class.Scheduling = &scheduling
	}

	return class
}
