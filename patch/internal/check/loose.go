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
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// A loose list is one outside any known site: in a chart's values, or in a kind
// that is unknown. Whether it reaches a pod cannot be known, so what would be an
// error is a warning, and what is only a matter of taste is left out.

// checkLoose judges the lists and selectors that checkPlace and checkMisplaced have not.
func (c *checker) checkLoose(kind site.Kind, places []site.Place) {
	isFlavor := c.Is("kueue.x-k8s.io", "ResourceFlavor") // its lists are for nodes and pods, though it makes none
	if kind.Builtin || c.Is("", "Node") || site.MakesNoPods(c.ID) && !isFlavor {
		return
	}
	if c.Kind == "" && c.Root.At("op") != nil {
		c.checkOperation(c.Root, manifest.ID{})
		return
	}
	judged := map[*tree.Node]bool{}
	for _, f := range c.Faults {
		judged[f.Node] = !f.Warning
	}
	for _, at := range places {
		for _, steps := range at.Fields {
			judged[at.Node.At(steps[0])] = true
		}
	}
	c.searchLoose(c.Root, nil, judged)
}

func (c *checker) searchLoose(n *tree.Node, steps []string, judged map[*tree.Node]bool) {
	for i, item := range n.Items() {
		c.searchLoose(item, append(steps, strconv.Itoa(i)), judged)
	}
	if !n.Is(tree.Map) || site.IsNotForNodes(n) {
		return
	}
	for key, value := range n.Pairs() {
		f, _, inner := site.FieldNamed(key.Text)
		switch steps := append(steps, key.Text); {
		case judged[key] || judged[value] || value.IsEmpty():
		case key.Text == string(site.Tolerations) && value.Type() != tree.Text && value.Kind == tree.Scalar:
			c.doubt(func() { c.Expect(value, manifest.FieldPath(steps), tree.Array) })
		case f != "" && isPlacement(f, value.At(inner...)):
			c.doubt(func() { c.checkLooseField(f, value.At(inner...), slices.Concat(steps, inner)) })
		case key.Text == "properties" || manifest.IsFreeForm(key.Text) && key.Text != "data":
		default:
			c.checkStrings(n, key.Text, value, steps)
			c.searchLoose(value, steps, judged)
		}
	}
}

// isPlacement tells a field from a switch, a description or a selector of another shape that shares its name.
func isPlacement(f site.Field, n *tree.Node) bool {
	hasKeyLike := func(names ...string) bool {
		for key := range n.Pairs() {
			if spell.Nearest(key.Text, names) != "" {
				return true
			}
		}
		return false
	}
	switch {
	case f == site.NodeAffinity:
		return hasKeyLike(shape.Required, shape.Preferred)
	case f == site.NodeSelector:
		return n.Is(tree.Map) && !slices.ContainsFunc(n.Kids, func(kid *tree.Node) bool { return kid.Kind != tree.Scalar }) ||
			n.Is(tree.List) && !slices.ContainsFunc(n.Kids, func(kid *tree.Node) bool { return len(kid.Kids) != 2 || kid.Kids[1].Kind != tree.Scalar })
	case n.Is(tree.Map):
		return hasKeyLike(entry.Key, entry.Operator, entry.Effect) || f == site.Taints && strings.Contains(n.JSON(), ":No")
	}
	return n.Is(tree.List) || n.Type() == tree.Text
}

// doubt turns the faults that check finds into warnings, less those of a template.
func (c *checker) doubt(check func()) {
	first := len(c.Faults)
	check()
	found := slices.DeleteFunc(c.Faults[first:], func(f manifest.Fault) bool {
		return strings.Contains(f.Node.Text, "{{") || f.Code == finding.Variable
	})
	for i := range found {
		found[i].Warning = true
	}
	c.Faults = c.Faults[:first+len(found)]
}

func (c *checker) checkLooseField(f site.Field, n *tree.Node, steps []string) {
	path := manifest.FieldPath(steps)
	switch {
	case n.Type() == tree.Text:
		c.checkListAsText(f, n, steps)
	case f == site.Taints:
		c.checkLooseTaints(n, path)
	default:
		last := len(steps) - 1
		holder := tree.NewMap()
		holder.Kids = []*tree.Node{tree.String(steps[last]), c.withoutNotations(f, n, path)}
		at := site.Place{Site: site.Site{Fields: site.Fields{f: steps[last:]}}, Steps: steps[:last], Node: holder, Near: n}
		c.Validate(&at, c.Placement(&at), c.features)
	}
}

// withoutNotations judges the entries that are text, and leaves a valid one in the place of each.
func (c *checker) withoutNotations(f site.Field, n *tree.Node, path *field.Path) *tree.Node {
	if f != site.Tolerations || !n.Is(tree.List) {
		return n
	}
	items := slices.Clone(n.Kids)
	for i, item := range items {
		if item.Type() == tree.Text {
			c.checkNotation(f, item, path.Index(i))
			items[i] = shape.Toleration(corev1.Toleration{Operator: toleration.Exists})
		}
	}
	return n.WithItems(items)
}

func (c *checker) checkListAsText(f site.Field, n *tree.Node, steps []string) {
	isList := c.inString(n, func(inner *checker, root *tree.Node) {
		if root.Is(tree.List) {
			inner.checkLooseField(f, root, steps)
		}
	})
	if !isList {
		c.checkNotation(f, n, manifest.FieldPath(steps))
	}
}

func (c *checker) checkNotation(f site.Field, n *tree.Node, path *field.Path) {
	_, err := toleration.ParseList(n.Text)
	if f == site.Taints {
		_, err = toleration.ParseTaints(n.Text)
	}
	if refusal := new(toleration.ParseError); errors.As(err, &refusal) && !codec.HasVariable(n) {
		c.Note(n, path, finding.Invalid, "%v", refusal.Err).Suggestion = refusal.Suggestion
	}
}

// checkLooseTaints allows for the clouds' APIs, which have fields and spellings of their own.
func (c *checker) checkLooseTaints(n *tree.Node, path *field.Path) {
	if n.At(entry.Key) != nil {
		c.Expect(n, path, tree.Array)
		return
	}
	first := len(c.Faults)
	c.ValidTaints(n, path)
	found := slices.DeleteFunc(c.Faults[first:], func(f manifest.Fault) bool {
		isCloudsEffect := strings.ContainsAny(f.Node.Text, "_-") && wellknown.IsEffect(strings.ReplaceAll(f.Node.Text, "-", "_"))
		return isCloudsEffect || f.Code == finding.UnknownField && f.Suggestion == ""
	})
	c.Faults = c.Faults[:first+len(found)]
}
