package site

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
)

// This file reads the parts of an OpenAPI schema. A name alone proves nothing there, since
// operators also use "affinity" and "nodeSelector" for types of their own.

// tolerationsAmong returns the names of the properties that hold a pod's tolerations: those that
// are lists, and those that are YAML in a string.
func tolerationsAmong(properties *tree.Node) (lists, texts []string) {
	for key, schema := range properties.Pairs() {
		if f, _, _ := FieldNamed(key.Name()); f != Tolerations {
			continue
		}

		switch {
		case isTolerationList(schema):
			lists = append(lists, strings.Clone(key.Name()))
		case schema.TextAt("type") == "string":
			texts = append(texts, strings.Clone(key.Name()))
		}
	}

	return lists, texts
}

// fieldsBeside returns a list of tolerations with the selector and the affinity that go with it.
// For podTolerations that is podNodeSelector, or else a plain nodeSelector.
func fieldsBeside(properties *tree.Node, list string) Fields {
	fields := Fields{Tolerations: {list}}
	_, listPrefix, _ := FieldNamed(list)

	for key, schema := range properties.Pairs() {
		f, prefix, inner := FieldNamed(key.Name())

		isFallback := prefix == "" && fields[f] == nil
		if prefix != listPrefix && !isFallback {
			continue
		}

		isSelector := f == NodeSelector && isLabelMap(schema)
		isAffinity := f == NodeAffinity && isNodeAffinity(schema, inner)
		if isSelector || isAffinity {
			fields[f] = append([]string{strings.Clone(key.Name())}, inner...)
		}
	}

	return fields
}

// entryFields returns the fields that a list lets its entries have, or nil if it allows any.
func entryFields(list *tree.Node) []string {
	if keepsUnknownFields(list.At("items")) {
		return nil
	}

	var names []string
	for key := range list.At("items", "properties").Pairs() {
		names = append(names, strings.Clone(key.Name()))
	}

	return names
}

// isCreatableWith reports whether a new map with one field is surely valid, and hides no default.
func isCreatableWith(schema *tree.Node, field string) bool {
	for _, name := range schema.At("required").Items() {
		if name.Text != field {
			return false
		}
	}

	rules := []string{"default", "oneOf", "anyOf", "allOf", "minProperties", "x-kubernetes-validations"}

	return !slices.ContainsFunc(rules, func(rule string) bool { return !schema.At(rule).IsEmpty() })
}

func keepsUnknownFields(schema *tree.Node) bool {
	return schema.At("x-kubernetes-preserve-unknown-fields").IsTrue()
}

// isUntyped reports whether a schema takes anything, so that only its name says what it is.
func isUntyped(schema *tree.Node) bool {
	return keepsUnknownFields(schema) && schema.At("properties").IsEmpty()
}

func isTolerationList(schema *tree.Node) bool {
	if isUntyped(schema.At("items")) {
		return true
	}

	if isUntyped(schema) && schema.TextAt("type") != "object" {
		return true
	}

	// The tolerations of devices and clusters have the same fields, but effects of their own.
	entry := schema.At("items", "properties")
	for _, effect := range entry.At("effect", "enum").Items() {
		if effect.Text != "" && !wellknown.IsEffect(effect.Text) {
			return false
		}
	}

	return entry.At("key") != nil && entry.At("effect") != nil
}

func isLabelMap(schema *tree.Node) bool {
	return schema.TextAt("additionalProperties", "type") == "string" || isUntyped(schema)
}

// isNodeAffinity reports whether a schema has a node affinity at the steps inner.
func isNodeAffinity(schema *tree.Node, inner []string) bool {
	if isUntyped(schema) {
		return true
	}

	if len(inner) > 0 {
		return isNodeAffinity(schema.At("properties", inner[0]), inner[1:])
	}

	return schema.At("properties", shape.Required) != nil
}
