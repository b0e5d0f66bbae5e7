package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/tree"
)

// mostLocated is how many faults in one string get a position of their own, each of which costs a
// pass over the string. The rest are reported at its start.
const mostLocated = 100

// checkStrings looks into a field that holds YAML as text: values, or a kustomize patch. parent is
// the map that has the field, and steps lead to its value.
func (c *checker) checkStrings(parent *tree.Node, name string, value *tree.Node, steps []string) {
	switch {
	case name == "patch":
		c.checkPatch(value, parent.At("target"))
	case name == "patchesStrategicMerge":
		for _, item := range value.Items() {
			c.checkPatch(item, nil)
		}
	case holdsValues(name):
		c.inString(value, func(inner *checker, root *tree.Node) {
			inner.searchLoose(root, slices.Clip(steps), nil)
		})
	}
}

// holdsValues reports whether a key is one under which Argo CD, k3s or a ConfigMap has a chart's values.
func holdsValues(name string) bool {
	return name == "values" || name == "valuesContent" || strings.HasSuffix(name, "values.yaml")
}

// inString calls check for each document in a string, and moves the faults to the string's place
// in the text. It does nothing if n is no string.
func (c *checker) inString(n *tree.Node, check func(inner *checker, root *tree.Node)) {
	if n.Type() != tree.Text || c.text.Depth == paste.MaxStrings {
		return
	}

	inner := checker{
		features: c.features,
		catalog:  c.catalog,
		text:     paste.Text{Source: n.Text, Depth: c.text.Depth + 1},
	}

	for d, err := range tree.Documents(n.Text) {
		if err != nil {
			break
		}

		check(&inner, d.Root)
	}

	for i, f := range inner.Faults {
		if opensAction(f.Node) {
			continue
		}

		at := n.Start
		if i < mostLocated {
			at = n.Within(c.text.Source, f.Node.Start)
		}

		f.Node = tree.String(f.Node.Text).Between(at, at)
		c.Faults = append(c.Faults, f)
	}
}
