package check

import (
	"errors"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/tree"
)

// mostLocated is how many faults in one string get a position of their own, each of which costs a
// pass over the string. The rest are reported at its start.
const mostLocated = 100

// errNestedTooDeep is for a string in so many others that it is not parsed.
var errNestedTooDeep = errors.New("strings are nested too deep")

// checkEmbedded looks into a field that holds YAML as text: values, or a kustomize patch. parent is
// the map that has the field, and steps lead to its value.
func (c *checker) checkEmbedded(parent *tree.Node, name string, value *tree.Node, steps []string) {
	switch {
	case name == "patch":
		c.checkPatch(value, parent.At("target"))
	case name == "patchesStrategicMerge":
		for _, item := range value.Items() {
			c.checkPatch(item, nil)
		}
	case holdsValues(name):
		c.checkString(value, func(inner *checker, root *tree.Node) {
			inner.searchLoose(root, slices.Clip(steps), nil)
		})
	}
}

// holdsValues reports whether a key is one under which Argo CD, k3s or a ConfigMap has a chart's values.
func holdsValues(name string) bool {
	return name == "values" || name == "valuesContent" || strings.HasSuffix(name, "values.yaml")
}

// checkString is inString for a node that may be a string of YAML. It names a string that it
// cannot read.
func (c *checker) checkString(n *tree.Node, check func(inner *checker, root *tree.Node)) {
	if n.Type() != tree.Text {
		return
	}

	if err := c.inString(n, check); err != nil {
		c.passOverUnparsed(n, err)
	}
}

// inString calls check for each document in a string, and moves what that finds to the string's
// place in the text. The error says why the rest of the string could not be read.
func (c *checker) inString(n *tree.Node, check func(inner *checker, root *tree.Node)) error {
	if c.text.Depth == paste.MaxStrings {
		return errNestedTooDeep
	}

	inner := checker{
		features: c.features,
		catalog:  c.catalog,
		text:     paste.Text{Source: n.Text, Depth: c.text.Depth + 1},
	}

	var unread error
	for d, err := range tree.Documents(n.Text) {
		if err != nil {
			unread = err.Err

			break
		}

		check(&inner, d.Root)
	}

	c.adopt(&inner, n)

	return unread
}

// adopt takes over what another checker has found in the string n.
func (c *checker) adopt(inner *checker, n *tree.Node) {
	for _, f := range inner.unjudged {
		c.passOver(n, f.Code, f.Message)
	}

	for i, f := range inner.Faults {
		if opensAction(f.Node) {
			c.passOver(n, finding.Variable, filledInLater)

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
