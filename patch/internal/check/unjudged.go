package check

import (
	"errors"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// What cannot be judged is named among what was passed over, which leaves the verdict alone. The
// messages name no object, so that a caller can fold all with the same cause into one line.
const (
	notForPods = "has tolerations or taints for devices or clusters, which have rules of their own, " +
		"so they are not checked"
	filledInLater = "has a template or a variable where a placement may be, so that is not checked; " +
		"check the rendered text"
	notYAML = "has a string that may hold a placement, but cannot be read as YAML, so it is not checked; " +
		"fix its syntax"
	nestedTooDeep = "has a string that may hold a placement, but is nested in too many others, " +
		"so it is not checked; check it as a file of its own"
)

// passOver notes that something at a node is not judged. An object gets each message once.
func (c *checker) passOver(n *tree.Node, code, message string) {
	isSaid := slices.ContainsFunc(c.unjudged, func(f manifest.Fault) bool { return f.Message == message })
	if !isSaid {
		c.unjudged.Warn(n, nil, code, "%s", message)
	}
}

// passOverNotForPods names the first tolerations or taints below n, which is about devices or clusters.
func (c *checker) passOverNotForPods(n *tree.Node) {
	n.Walk(func(_ []string, key, value *tree.Node) bool {
		f, _, _ := site.FieldNamed(key.Text)

		// A DeviceTaintRule has a single taint.
		isTheirs := f == site.Tolerations || f == site.Taints || key.Text == "taint"
		if isTheirs && !value.IsEmpty() {
			c.passOver(key, finding.NotForPods, notForPods)
		}

		return !manifest.IsFreeForm(key.Text)
	})
}

// passOverUnparsed names a string that the YAML parser has refused with an error.
func (c *checker) passOverUnparsed(n *tree.Node, err error) {
	switch {
	case !mentionsPlacement(n.Text):
		// Whatever the string is, it has nothing to check.
	case errors.Is(err, tree.ErrTemplate):
		c.passOver(n, finding.Variable, filledInLater)
	case errors.Is(err, errNestedTooDeep):
		c.passOver(n, finding.Invalid, nestedTooDeep)
	default:
		c.passOver(n, finding.Invalid, notYAML)
	}
}

// mentionsPlacement reports whether a text has a field's name, even as the end of a longer key.
func mentionsPlacement(text string) bool {
	text = strings.ReplaceAll(strings.ToLower(text), "_", "")
	isInText := func(name string) bool { return strings.Contains(text, strings.ToLower(name)) }

	return isInText(string(site.Taints)) || slices.ContainsFunc(codec.Names(), isInText)
}
