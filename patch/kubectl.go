package patch

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

// renderOne renders a patch, which must come out the same for every target.
func renderOne(ts []Target, body func(a aim) (*tree.Node, error)) (string, error) {
	var text string
	for i, t := range ts {
		a, err := aimAt(t)
		if err != nil {
			return "", err
		}
		n, err := body(a)
		if err != nil {
			return "", err
		}
		if i > 0 && text != n.JSON() {
			return "", source.Unsupported("one patch cannot serve both %s and %s, whose paths differ", ts[0], t)
		}
		text = n.JSON()
	}
	return text + "\n", nil
}

func renderMerge(p Placement, ts []Target) (string, error) {
	return renderOne(ts, func(a aim) (*tree.Node, error) { return fill(nil, a.site, p) })
}

func renderStrategic(p Placement, ts []Target) (string, error) {
	return renderOne(ts, func(a aim) (*tree.Node, error) {
		if !a.builtin && a.Kind != "" {
			return nil, errStrategic
		}
		return fill(nil, a.site, p)
	})
}

// renderJSONPatch is limited by "add", which fails under a parent that is
// missing, and erases what is in a parent that it sets.
func renderJSONPatch(p Placement, ts []Target) (string, error) {
	return renderOne(ts, func(a aim) (*tree.Node, error) {
		set, err := given(a.site, p)
		if err != nil {
			return nil, err
		}
		// A site that is not a spec is often absent, but may be set whole if p says all that it holds.
		mayBeAbsent := len(a.Path) == 0 && a.site.Path[len(a.site.Path)-1] != "spec"
		if mayBeAbsent && a.site.Affinity == nil && len(set) == 2 {
			whole, err := fill(nil, a.site, p)
			return tree.NewList(operation("add", a.site.Path, whole.At(a.site.Path...))), err
		}
		ops := tree.NewList()
		for _, part := range set {
			if parent := part.path[:len(part.path)-1]; mayBeAbsent || len(parent) > len(a.site.Path) {
				return nil, source.Unsupported("a blind JSON patch cannot set %s, since %s may or may not exist; use a merge patch, or give the current object",
					part.name, tree.PathString(parent))
			}
			ops.Kids = append(ops.Kids, operation("add", part.path, part.value))
		}
		return ops, nil
	})
}

func renderApply(p Placement, ts []Target) (string, error) {
	var docs []string
	for _, t := range ts {
		a, err := aimAt(t)
		switch {
		case err != nil:
			return "", err
		case a.Name == "" || a.Kind == "" || a.APIVersion == "":
			return "", errors.New("a manifest to apply needs a name and a kind, and an API version if the kind is unknown")
		case a.LabelSelector != "":
			return "", source.Unsupported("a manifest to apply names one object, and cannot hold a label selector")
		}
		metadata := tree.NewMap().Add("name", tree.String(a.Name)).Add("namespace", optional(a.Namespace))
		doc, err := fill(header(a.APIVersion, a.Kind, metadata), a.site, p)
		if err != nil {
			return "", err
		}
		docs = append(docs, doc.YAML())
	}
	return strings.Join(docs, "---\n"), nil
}

func renderNamespace(p Placement, ts []Target) (string, error) {
	if p.NodeAffinity != nil {
		return "", source.Unsupported("a Namespace's annotations cannot hold node affinity; use a node selector instead")
	}
	annotations := tree.NewMap()
	if len(p.Tolerations) > 0 {
		annotations.Add(wellknown.NamespaceTolerations, tree.String(shape.Tolerations(p.Tolerations).JSON()))
	}
	annotations.Add(wellknown.NamespaceSelector, optional(p.NodeSelector.String()))
	var docs []string
	for _, t := range ts {
		name := t.Namespace
		if name == "" && (t.Kind == "" || strings.EqualFold(t.Kind, "Namespace")) {
			name = t.Name
		}
		if name == "" {
			return "", errors.New("the namespace format needs a target with a namespace")
		}
		if msgs := validation.IsDNS1123Label(name); len(msgs) > 0 {
			return "", fmt.Errorf("invalid namespace %q: %s", name, msgs[0])
		}
		docs = append(docs, header("v1", "Namespace", tree.NewMap().Add("name", tree.String(name)).Add("annotations", annotations)).YAML())
	}
	return strings.Join(docs, "---\n"), nil
}
