package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// checkStrings looks into a field that holds YAML as text: values, or a kustomize patch.
func (c *checker) checkStrings(parent *tree.Node, name string, value *tree.Node, steps []string) {
	switch {
	case name == "patch":
		c.checkPatch(value, parent.At("target"))
	case name == "patchesStrategicMerge":
		for _, item := range value.Items() {
			c.checkPatch(item, nil)
		}
	case name == "values" || name == "valuesContent" || strings.HasSuffix(name, "values.yaml"):
		c.inString(value, func(inner *checker, root *tree.Node) { inner.searchLoose(root, slices.Clip(steps), nil) })
	}
}

// mostLocated is how many faults in one string get a position of their own, each of which costs a pass over it.
const mostLocated = 100

// inString checks the documents in a string, and moves their faults to its place
// in the text. It reports whether the string is YAML, and a list.
func (c *checker) inString(n *tree.Node, check func(inner *checker, root *tree.Node)) (isList bool) {
	if n.Type() != tree.Text || c.text.Depth == paste.MaxStrings {
		return false
	}
	inner := checker{features: c.features, catalog: c.catalog, text: paste.Text{Source: n.Text, Depth: c.text.Depth + 1}}
	for d, err := range tree.Documents(n.Text) {
		if err != nil {
			break // it may be a template
		}
		isList = d.Root.Is(tree.List)
		check(&inner, d.Root)
	}
	for i, f := range inner.Faults {
		if strings.Contains(f.Node.Text, "{{") {
			continue
		}
		at := n.Start
		if i < mostLocated {
			at = n.Within(c.text.Source, f.Node.Start)
		}
		f.Node = tree.String(f.Node.Text).Between(at, at)
		c.Faults = append(c.Faults, f)
	}
	return isList
}

func (c *checker) checkPatch(text, target *tree.Node) {
	c.inString(text, func(inner *checker, root *tree.Node) {
		id := manifest.ObjectOf(root).ID
		if kind := target.TextAt("kind"); kind != "" && kind != id.Kind {
			id = manifest.ID{Kind: kind}
		}
		if group := target.TextAt("group"); group != "" {
			id.APIVersion = strings.ReplaceAll(group, `\`, "") + "/" + target.TextAt("version")
		}
		for _, operation := range root.Items() {
			inner.checkOperation(operation, id)
		}
		if root.Is(tree.Map) {
			inner.checkPart(root, id)
		}
	})
}

// checkOperation checks the value of a JSON patch's operation, as the part of an object that it becomes.
func (c *checker) checkOperation(operation *tree.Node, id manifest.ID) {
	value := operation.At("value")
	steps := tree.PointerSteps(operation.TextAt("path"))
	if value == nil || operation.TextAt("op") == "test" || len(steps) > tree.MaxDepth {
		return
	}
	// A part of an entry or of an affinity cannot be judged without the rest.
	entryAt := slices.Index(steps, string(site.Tolerations)) + 1
	isEffect := entryAt > 0 && len(steps) == entryAt+2 && steps[entryAt+1] == entry.Effect
	if entryAt > 0 && len(steps) > entryAt+1 && !isEffect || slices.Contains(steps[:max(len(steps)-1, 0)], string(site.NodeAffinity)) {
		return
	}
	start := value.Start
	for i, step := range slices.Backward(steps) {
		outer := tree.NewList(value)
		if step != "-" && !tree.IsIndex(step) {
			outer = tree.NewMap()
			outer.Kids = []*tree.Node{tree.String(step).Between(start, start), value}
		}
		if isEffect && i == len(steps)-1 {
			outer.Add(entry.Operator, tree.Keyword(string(toleration.Exists)))
		}
		value = outer.Between(start, start)
	}
	c.checkPart(value, id)
}

// checkPart checks what a patch puts into an object. At a known site it reaches a pod.
func (c *checker) checkPart(root *tree.Node, id manifest.ID) {
	part := checker{Object: manifest.Object{ID: id, Root: root}, features: c.features, catalog: c.catalog, text: c.text}
	kind, _ := c.catalog.Lookup(id.APIVersion, id.Kind)
	places := site.Locate(root, kind, kind.Sites, &part.Faults)
	for i := range places {
		part.Validate(&places[i], part.Placement(&places[i]), c.features)
	}
	part.checkMisplaced(kind, places)
	if root.At("op") == nil {
		part.checkLoose(kind, places)
	}
	c.Faults = append(c.Faults, slices.DeleteFunc(part.Faults, isAboutDirective)...)
}

// isAboutDirective reports whether a fault comes of "$patch", which kustomize takes out.
func isAboutDirective(f manifest.Fault) bool {
	return f.Node.Text == "$patch" || f.Node.At("$patch") != nil
}
