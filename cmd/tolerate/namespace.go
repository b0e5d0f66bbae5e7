package main

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// namespaces prints the namespaces that a file names, merged with the defaults
// of those that it holds. Admission merges with the pods' own placements.
func (j patchJob) namespaces(in input) error {
	current := map[string]patch.Placement{}
	err := objectsIn(in.text, nil, func(m tree.Manifest) error {
		metadata := m.Root.At("metadata")
		if m.Kind != "Namespace" {
			if _, seen := current[metadata.TextAt("namespace")]; !seen {
				current[metadata.TextAt("namespace")] = patch.Placement{}
			}
			return nil
		}
		l, listErr := toleration.JSON.Parse(metadata.TextAt("annotations", wellknown.NamespaceTolerations))
		labels, labelsErr := nodeselector.Parse(metadata.TextAt("annotations", wellknown.NamespaceSelector))
		current[metadata.TextAt("name")] = patch.Placement{Tolerations: l, NodeSelector: labels}
		return cmp.Or(listErr, labelsErr)
	})
	if err != nil {
		return in.blame(err)
	}
	delete(current, "")
	if name := j.target().Namespace; name != "" {
		current = map[string]patch.Placement{name: current[name]}
	}
	if len(current) == 0 {
		return in.blame(errors.New("it names no namespace; give one with -n"))
	}
	var docs [][]byte
	for _, name := range slices.Sorted(maps.Keys(current)) {
		p := current[name]
		// Both annotations are printed, since "kubectl apply" may delete one that is left out.
		if err := patch.Add(j.placement)(&p); err != nil {
			return err
		}
		doc, err := patch.Render(j.format, p, patch.Target{Namespace: name})
		if err != nil {
			return err
		}
		docs = append(docs, doc)
	}
	return j.output(bytes.Join(docs, []byte("---\n")), nil)
}
