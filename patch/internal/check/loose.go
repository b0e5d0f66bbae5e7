package check

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// A loose field is one outside any known site: in a chart's values, or in a kind that is unknown.
// Whether it reaches a pod cannot be known. So what would be an error is a warning, and what is
// only a matter of taste is left out.

// checkLoose judges the lists and selectors that are neither at a place nor an error already.
func (c *checker) checkLoose(kind site.Kind, places []site.Place) {
	// In a kind of Kubernetes itself, any other such field is a misplaced one.
	if kind.Builtin || c.Is("", "Node") {
		return
	}

	if site.IsForDevicesOrClusters(c.ID) {
		c.passOverNotForPods(c.Root)

		return
	}

	// A ResourceFlavor makes no pods, but Kueue gives its lists to pods and compares them with nodes.
	if site.MakesNoPods(c.ID) && !c.Is("kueue.x-k8s.io", "ResourceFlavor") {
		return
	}

	// In a file that is a JSON patch, each operation arrives here as an object.
	if c.Kind == "" && c.Root.At("op") != nil {
		c.checkOperation(c.Root, manifest.ID{})

		return
	}

	judged := map[*tree.Node]bool{}
	for _, f := range c.Faults {
		if !f.Warning {
			judged[f.Node] = true
		}
	}

	for _, at := range places {
		for _, steps := range at.Fields {
			judged[at.Node.At(steps[0])] = true
		}
	}

	c.searchLoose(c.Root, nil, judged)
}

// searchLoose judges the loose fields at and below n, less the keys and values that are judged.
func (c *checker) searchLoose(n *tree.Node, steps []string, judged map[*tree.Node]bool) {
	for i, item := range n.Items() {
		c.searchLoose(item, append(steps, strconv.Itoa(i)), judged)
	}

	if !n.Is(tree.Map) {
		return
	}

	if site.IsNotForNodes(n) {
		c.passOverNotForPods(n)

		return
	}

	for key, value := range n.Pairs() {
		// Charts write "nothing" as any empty collection, and their templates skip it.
		if judged[key] || judged[value] || value.IsEmpty() {
			continue
		}

		stepsToValue := append(steps, key.Text)
		f, _, inner := site.FieldNamed(key.Text)

		switch {
		case key.Text == string(site.Tolerations) && isNumberOrSwitch(value):
			c.asWarnings(func() { c.Expect(value, manifest.FieldPath(stepsToValue), tree.Array) })
		case looksLike(f, value.At(inner...)):
			c.asWarnings(func() { c.checkLooseField(f, value.At(inner...), slices.Concat(stepsToValue, inner)) })
		case mayHoldFields(key.Text):
			c.checkEmbedded(n, key.Text, value, stepsToValue)
			c.searchLoose(value, stepsToValue, judged)
		}
	}
}

func isNumberOrSwitch(n *tree.Node) bool {
	return n.Kind == tree.Scalar && n.Type() != tree.Text
}

// mayHoldFields reports whether placements are looked for below a key. The properties of a schema
// only describe them. The data of a ConfigMap is free-form, but often holds a chart's values.
func mayHoldFields(key string) bool {
	if key == "properties" {
		return false
	}

	return key == "data" || !manifest.IsFreeForm(key)
}

// asWarnings runs a check, and turns the faults that it finds into warnings. A value that is filled
// in later is passed over instead.
func (c *checker) asWarnings(check func()) {
	earlier := len(c.Faults)
	check()

	found := slices.Clone(c.Faults[earlier:])
	c.Faults = c.Faults[:earlier]

	for _, f := range found {
		if opensAction(f.Node) || f.Code == finding.Variable {
			c.passOver(f.Node, finding.Variable, filledInLater)

			continue
		}

		f.Warning = true
		c.Faults = append(c.Faults, f)
	}
}

// checkLooseField judges the value n of a field, which steps lead to.
func (c *checker) checkLooseField(f site.Field, n *tree.Node, steps []string) {
	if n.Type() == tree.Text {
		c.checkListAsText(f, n, steps)

		return
	}

	path := manifest.FieldPath(steps)
	if f == site.Taints {
		c.checkLooseTaints(n, path)

		return
	}

	value := n
	if f == site.Tolerations && n.Is(tree.List) {
		value = c.withoutNotations(n, path)
	}

	// The decoder reads places, so the field gets one to itself.
	last := len(steps) - 1
	c.validatePlaces([]site.Place{{
		Site:  site.Site{Fields: site.Fields{f: steps[last:]}},
		Steps: steps[:last],
		Node:  mapOf(tree.String(steps[last]), value),
		Near:  n,
	}})
}

// withoutNotations judges the entries of a list that are text, such as "gpu:NoSchedule". It
// returns the list with a valid entry in the place of each, so that the others keep their indexes.
func (c *checker) withoutNotations(list *tree.Node, path *field.Path) *tree.Node {
	items := slices.Clone(list.Kids)
	for i, item := range items {
		if item.Type() == tree.Text {
			c.checkNotation(site.Tolerations, item, path.Index(i))
			items[i] = shape.Toleration(corev1.Toleration{Operator: toleration.Exists})
		}
	}

	return list.WithItems(items)
}

// checkListAsText judges tolerations or taints in a string: a YAML list, or any other notation.
func (c *checker) checkListAsText(f site.Field, n *tree.Node, steps []string) {
	isList := false
	err := c.inString(n, func(inner *checker, root *tree.Node) {
		isList = root.Is(tree.List)
		if isList {
			inner.checkLooseField(f, root, steps)
		}
	})

	switch {
	case !isList:
		// Most notations are not YAML, so the verdict of their own parser counts, and not err.
		c.checkNotation(f, n, manifest.FieldPath(steps))
	case err != nil:
		c.passOver(n, finding.Invalid, notYAML)
	}
}

// checkNotation judges a string as the library's own parsers would read it.
func (c *checker) checkNotation(f site.Field, n *tree.Node, path *field.Path) {
	if codec.HasVariable(n) {
		c.passOver(n, finding.Variable, filledInLater)

		return
	}

	var err error
	if f == site.Taints {
		_, err = toleration.ParseTaints(n.Text)
	} else {
		_, err = toleration.ParseList(n.Text)
	}

	// The parsers return no other type of error.
	var refusal *toleration.ParseError
	if errors.As(err, &refusal) {
		c.Note(n, path, finding.Invalid, "%v", refusal.Err).Suggestion = refusal.Suggestion
	}
}

// checkLooseTaints judges taints, but allows for the clouds' APIs, which have fields and spellings
// of their own.
func (c *checker) checkLooseTaints(n *tree.Node, path *field.Path) {
	// A map of taints by their keys is fine, but one taint without a list around it is not.
	if n.At(entry.Key) != nil {
		c.Expect(n, path, tree.Array)

		return
	}

	var decoder codec.Decoder
	decoder.ValidTaints(n, path)

	for _, f := range decoder.Faults {
		isCloudsField := f.Code == finding.UnknownField && f.Suggestion == ""
		if !isCloudsField && !isCloudsEffect(f.Node.Text) {
			c.Faults = append(c.Faults, f)
		}
	}
}

// isCloudsEffect reports whether text spells an effect as NO_SCHEDULE or no-schedule does.
func isCloudsEffect(text string) bool {
	return strings.ContainsAny(text, "_-") && wellknown.IsEffect(strings.ReplaceAll(text, "-", "_"))
}
