package site

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
)

// Learn adds the kind that a CustomResourceDefinition defines, in each of its
// versions. It ignores any other object.
func (c *Catalog) Learn(o manifest.Object) {
	if !o.Is("apiextensions.k8s.io", "CustomResourceDefinition") {
		return
	}
	spec := o.Root.At("spec")
	versions := spec.At("versions").Items()
	if len(versions) == 0 {
		versions = []*tree.Node{spec} // as v1beta1 may have it
	}
	for _, version := range versions {
		k := Kind{
			APIVersion: spec.TextAt("group") + "/" + cmp.Or(version.TextAt("name"), version.TextAt("version")),
			Name:       strings.Clone(spec.TextAt("names", "kind")),
		}
		if MakesNoPods(manifest.ID{APIVersion: k.APIVersion, Kind: k.Name}) {
			continue
		}
		k.search(cmp.Or(version.At("schema", "openAPIV3Schema"), spec.At("validation", "openAPIV3Schema")), nil, 0)
		k.forbidHiding()
		// A version without sites must not be read as its sibling is.
		if len(k.Sites)+len(k.Uneditable) > 0 || len(versions) > 1 {
			c.learned = k.putInto(c.learned)
		}
	}
}

// search finds the sites at and below a schema. required is how many steps of
// the path to it cannot be created.
func (k *Kind) search(schema *tree.Node, path Path, required int) {
	properties := schema.At("properties")
	if IsNotForNodes(properties) {
		return
	}
	k.addSite(schema, path, required)
	below := func(step Step) Path { return append(slices.Clip(path), step) }
	for key, inner := range properties.Pairs() {
		name := strings.Clone(key.Name())
		if len(path) == 0 && (name == "status" || name == "metadata") {
			continue
		}
		if isCreatableWith(schema, name) {
			k.search(inner, below(Step{Key, name}), required)
		} else {
			k.search(inner, below(Step{Key, name}), len(path))
		}
	}
	if items := schema.At("items"); items.Is(tree.Map) {
		k.search(items, below(Step{Kind: EveryItem}), len(path)+1)
	}
	if values := schema.At("additionalProperties"); values.Is(tree.Map) {
		k.search(values, below(Step{Kind: Every}), len(path)+1)
	}
}

// isCreatableWith reports whether a new map with one field is surely valid, and hides no default.
func isCreatableWith(schema *tree.Node, field string) bool {
	needsMore := slices.ContainsFunc(schema.At("required").Items(), func(name *tree.Node) bool { return name.Text != field })
	return !needsMore && !slices.ContainsFunc([]string{"default", "oneOf", "anyOf", "allOf", "minProperties", "x-kubernetes-validations"},
		func(rule string) bool { return !schema.At(rule).IsEmpty() })
}

// addSite adds the map that a schema describes, if it has a list of tolerations.
func (k *Kind) addSite(schema *tree.Node, path Path, required int) {
	properties := schema.At("properties")
	var lists []string
	for key, inner := range properties.Pairs() {
		name := strings.Clone(key.Name())
		switch f, _, _ := FieldNamed(name); {
		case f != Tolerations:
		case isTolerationList(inner):
			lists = append(lists, name)
		case inner.TextAt("type") == "string":
			k.Uneditable = append(k.Uneditable, append(slices.Clip(path), Step{Key, name}))
		}
	}
	if len(lists) == 0 {
		return
	}
	// A map is one site, which the list with the plainest name gets.
	slices.SortStableFunc(lists, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for _, name := range lists[1:] {
		k.Uneditable = append(k.Uneditable, append(slices.Clip(path), Step{Key, name}))
	}
	s := Site{Path: path, Fields: fieldsBeside(properties, lists[0]), Required: required, Learned: true}
	if !isCreatableWith(schema, lists[0]) {
		s.Required = len(path)
	}
	s.MostEntries, _ = cmp.Or(properties.At(lists[0], "maxItems"), tree.Int(0)).Int()
	if items := properties.At(lists[0], "items"); !items.At("x-kubernetes-preserve-unknown-fields").IsTrue() {
		for key := range items.At("properties").Pairs() {
			s.EntryFields = append(s.EntryFields, strings.Clone(key.Name()))
		}
	}
	for f, steps := range s.Fields {
		if !properties.At(steps[0], "default").IsEmpty() {
			s.Preset = append(s.Preset, f)
		}
	}
	k.Sites = append(k.Sites, s)
}

// fieldsBeside returns a list's field with the selector and the affinity that go with it.
func fieldsBeside(properties *tree.Node, list string) Fields {
	fields := Fields{Tolerations: {list}}
	_, own, _ := FieldNamed(list)
	for key, schema := range properties.Pairs() {
		f, prefix, inner := FieldNamed(key.Name())
		if prefix != own && (prefix != "" || fields[f] != nil) {
			continue
		}
		if f == NodeSelector && isLabelMap(schema) || f == NodeAffinity && isNodeAffinity(schema, inner) {
			fields[f] = append([]string{strings.Clone(key.Name())}, inner...)
		}
	}
	return fields
}

func isUntyped(schema *tree.Node) bool {
	return schema.At("x-kubernetes-preserve-unknown-fields").IsTrue() && schema.At("properties").IsEmpty()
}

func isTolerationList(schema *tree.Node) bool {
	items := schema.At("items")
	if isUntyped(items) || isUntyped(schema) && schema.TextAt("type") != "object" {
		return true
	}
	// Devices and clusters have the same fields, and effects of their own.
	foreign := slices.ContainsFunc(items.At("properties", "effect", "enum").Items(), func(effect *tree.Node) bool {
		return effect.Text != "" && !wellknown.IsEffect(effect.Text)
	})
	return !foreign && items.At("properties", "key") != nil && items.At("properties", "effect") != nil
}

func isLabelMap(schema *tree.Node) bool {
	return schema.TextAt("additionalProperties", "type") == "string" || isUntyped(schema)
}

func isNodeAffinity(schema *tree.Node, inner []string) bool {
	if len(inner) > 0 && !isUntyped(schema) {
		schema = schema.At("properties", inner[0])
	}
	return isUntyped(schema) || schema.At("properties", "requiredDuringSchedulingIgnoredDuringExecution") != nil
}

// forbidHiding narrows what is created in a kind with several sites: never a part
// of the application, which that may switch on, nor a site that may replace an outer one.
func (k *Kind) forbidHiding() {
	if len(k.Sites) < 2 {
		return
	}
	holders := map[string]int{}
	for _, s := range k.Sites {
		holders[keyOf(Holder(s.Path.Names()))]++
	}
	for i := range k.Sites {
		s := &k.Sites[i]
		names := s.Path.Names()
		holder := Holder(names)
		s.Required = max(s.Required, len(holder))
		around := 0
		for depth := range len(holder) + 1 {
			around += holders[keyOf(names[:depth])]
		}
		if around > 1 {
			s.Required = len(names)
		}
	}
}
