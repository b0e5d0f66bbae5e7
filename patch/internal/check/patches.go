package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// checkPatch checks the text of a kustomize patch, which is a part of an object, or a list of
// JSON patch operations. target is nil if the patch has none.
func (c *checker) checkPatch(text, target *tree.Node) {
	c.checkString(text, func(inner *checker, root *tree.Node) {
		id := patchedObject(root, target)

		for _, operation := range root.Items() {
			inner.checkOperation(operation, id)
		}

		if root.Is(tree.Map) {
			inner.checkPart(root, id)
		}
	})
}

// patchedObject returns the kind that a patch is for. The target wins over what the patch says.
func patchedObject(patch, target *tree.Node) manifest.ID {
	id := manifest.ObjectOf(patch).ID

	if kind := target.TextAt("kind"); kind != "" && kind != id.Kind {
		id = manifest.ID{Kind: kind}
	}

	// A target's group is a regular expression, so its dots may be escaped.
	if group := target.TextAt("group"); group != "" {
		id.APIVersion = strings.ReplaceAll(group, `\`, "") + "/" + target.TextAt("version")
	}

	return id
}

// checkOperation checks the value of a JSON patch's operation, as the part of an object that it becomes.
func (c *checker) checkOperation(operation *tree.Node, id manifest.ID) {
	value := operation.At("value")
	if value == nil || operation.TextAt("op") == "test" {
		return
	}

	// No object that can be read is so deep, so such a path leads to no placement.
	steps := tree.PointerSteps(operation.TextAt("path"))
	if len(steps) > tree.MaxDepth {
		return
	}

	if isInsideAffinity(steps) {
		return
	}

	// One field of an entry can be judged only with the others, which the patched object has.
	// The effect is the exception, if it is put into an entry that is otherwise valid.
	inEntry := stepsInEntry(steps)

	switch {
	case slices.Equal(inEntry, []string{entry.Effect}):
		value = nestAt(inEntry, value).Add(entry.Operator, tree.Keyword(string(toleration.Exists)))
		steps = steps[:len(steps)-1]
	case len(inEntry) > 0:
		return
	}

	c.checkPart(nestAt(steps, value), id)
}

// isInsideAffinity reports whether a path leads to a piece of a node affinity. Like a field of an
// entry, such a piece is valid or not only together with the rest.
func isInsideAffinity(steps []string) bool {
	parent := steps[:max(len(steps)-1, 0)]

	return slices.Contains(parent, string(site.NodeAffinity))
}

// stepsInEntry returns the rest of a path that leads into one toleration, or none.
func stepsInEntry(steps []string) []string {
	list := slices.Index(steps, string(site.Tolerations))
	if list < 0 {
		return nil
	}

	return steps[min(list+2, len(steps)):]
}

// nestAt returns the least tree that has a value at a path. All of it stands where the value does.
func nestAt(steps []string, value *tree.Node) *tree.Node {
	start := value.Start

	for _, step := range slices.Backward(steps) {
		if step == "-" || tree.IsIndex(step) {
			value = tree.NewList(value)
		} else {
			value = mapOf(tree.String(step).Between(start, start), value)
		}

		value = value.Between(start, start)
	}

	return value
}

// mapOf returns a map with one field.
func mapOf(key, value *tree.Node) *tree.Node {
	n := tree.NewMap()
	n.Kids = []*tree.Node{key, value}

	return n
}

// checkPart checks what a patch puts into an object. At a known site it reaches a pod, so its
// faults are errors. It gets no warnings about meaning, which depends on the rest of the object.
func (c *checker) checkPart(root *tree.Node, id manifest.ID) {
	part := checker{
		Object:   manifest.Object{ID: id, Root: root},
		features: c.features,
		catalog:  c.catalog,
		text:     c.text,
	}

	kind, _ := c.catalog.Lookup(id.APIVersion, id.Kind)
	places := site.Locate(root, kind, kind.Sites, &part.Faults)
	shared := site.Locate(root, kind, kind.Shared, &part.Faults)
	all := slices.Concat(places, shared)

	part.validatePlaces(all)
	part.checkMisplaced(kind, places, shared)

	// The loose check would take a part with an "op" for an operation, and might never end.
	if root.At("op") == nil {
		part.checkLoose(kind, all)
	}

	c.Faults = append(c.Faults, slices.DeleteFunc(part.Faults, isAboutDirective)...)

	for _, f := range part.unjudged {
		c.passOver(f.Node, f.Code, f.Message)
	}
}

// validatePlaces notes what the API server would refuse at some places, and no more.
func (c *checker) validatePlaces(places []site.Place) {
	for i := range places {
		c.Validate(&places[i], c.Placement(&places[i]), c.features)
	}
}

// isAboutDirective reports whether a fault comes of "$patch", which kustomize takes out.
func isAboutDirective(f manifest.Fault) bool {
	return f.Node.Text == "$patch" || f.Node.At("$patch") != nil
}
