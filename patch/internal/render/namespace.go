package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func blindNamespaces(jobs []Job) (string, error) {
	var docs []string
	for _, j := range jobs {
		name := j.Namespace
		if name == "" && (j.Kind == "" || strings.EqualFold(j.Kind, "Namespace")) {
			name = j.Name
		}
		doc, err := annotatedNamespace(name, j.Placement, codec.Placement{})
		if err != nil {
			return "", err
		}
		docs = append(docs, doc)
	}
	return strings.Join(docs, "---\n"), nil
}

// annotatedNamespace writes the annotations for p, and empties those that only old needs.
func annotatedNamespace(name string, p, old codec.Placement) (string, error) {
	if p.Has(site.NodeAffinity) {
		return "", source.Unsupported("a Namespace's annotations cannot hold node affinity; use a node selector instead")
	}
	if name == "" {
		return "", errors.New("the namespace format needs a target with a namespace")
	}
	if msgs := validation.IsDNS1123Label(name); len(msgs) > 0 {
		return "", fmt.Errorf("invalid namespace %q: %s", name, msgs[0])
	}
	annotations := tree.NewMap()
	if p.Has(site.Tolerations) || old.Has(site.Tolerations) {
		annotations.Add(wellknown.NamespaceTolerations, tree.String(tree.ListOf(p.Tolerations, shape.Toleration).JSON()))
	}
	if p.Has(site.NodeSelector) || old.Has(site.NodeSelector) {
		annotations.Add(wellknown.NamespaceSelector, tree.String(p.NodeSelector.String()))
	}
	return header("v1", "Namespace", tree.NewMap().Add("name", tree.String(name)).Add("annotations", annotations)).YAML(), nil
}

// mergedNamespaces prints the namespaces that the targets or else the objects
// name, starting from the defaults of those that are given. Both annotations are
// printed, since "kubectl apply" may delete one that is left out.
func mergedNamespaces(m merge) (string, error) {
	current, err := m.namespaces()
	if err != nil {
		return "", err
	}
	var names []string
	for _, t := range m.pass.Targets {
		if t.Namespace != "" && !slices.Contains(names, t.Namespace) {
			names = append(names, t.Namespace)
		}
	}
	if names == nil {
		names = slices.Sorted(maps.Keys(current))
	}
	if len(names) == 0 {
		return "", errors.New("the objects name no namespace, and nor does the target")
	}
	var docs []string
	for _, name := range names {
		out, err := m.change.Apply(current[name])
		if err != nil {
			return "", err
		}
		doc, err := annotatedNamespace(name, out.After, current[name])
		if err != nil {
			return "", err
		}
		docs = append(docs, doc)
	}
	return strings.Join(docs, "---\n"), nil
}

func (m merge) namespaces() (map[string]codec.Placement, error) {
	current := map[string]codec.Placement{}
	for d := range m.pass.Documents(m.file.Stream()) {
		for o := range d.Objects() {
			if o.Kind != "Namespace" {
				if _, seen := current[o.Namespace]; !seen {
					current[o.Namespace] = codec.Placement{}
				}
				continue
			}
			annotations := o.Root.At("metadata", "annotations")
			l, listErr := toleration.JSON.Parse(annotations.TextAt(wellknown.NamespaceTolerations))
			labels, labelsErr := nodeselector.Parse(annotations.TextAt(wellknown.NamespaceSelector))
			if err := cmp.Or(listErr, labelsErr); err != nil {
				m.pass.Fail(d, o.ID, &source.Error{At: annotations.Start, Err: err})
			}
			current[o.Name] = codec.Placement{Tolerations: l, NodeSelector: labels}
		}
	}
	delete(current, "")
	return current, m.pass.Err
}
