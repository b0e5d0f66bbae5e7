package kustomization

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// selector is a patch's target, as kustomize reads it.
type selector struct {
	group, version, kind, namespace, name pattern
	labels, annotations                   labels.Selector
}

func newSelector(target *tree.Node) *selector {
	parse := func(name string) labels.Selector {
		s, err := labels.Parse(target.TextAt(name))
		if err != nil {
			return labels.Nothing()
		}
		return s
	}
	at := func(name string) pattern { return newPattern(target.TextAt(name)) }
	return &selector{at("group"), at("version"), at("kind"), at("namespace"), at("name"), parse("labelSelector"), parse("annotationSelector")}
}

// selects reports whether the target takes in a resource whose tree is root.
func (s *selector) selects(r *resource, root *tree.Node) bool {
	if !s.name.matches(r.original.Name) && !s.name.matches(r.current.Name) || !s.kind.matches(r.current.Kind) {
		return false
	}
	// The namespace that a guessed resource once had is not known.
	if !r.guessed && !s.namespace.matches(namespaceOf(r.original)) && !s.namespace.matches(namespaceOf(r.current)) {
		return false
	}
	if apiVersion := r.current.APIVersion; apiVersion != "" {
		version := apiVersion[strings.LastIndexByte(apiVersion, '/')+1:]
		if !s.group.matches(manifest.Group(apiVersion)) || !s.version.matches(version) {
			return false
		}
	}
	o := manifest.Object{Root: root}
	return (s.labels.Empty() || s.labels.Matches(labels.Set(o.Strings("metadata", "labels")))) &&
		(s.annotations.Empty() || s.annotations.Matches(labels.Set(o.Strings("metadata", "annotations"))))
}

// namespaceOf is "default" for an object without one, as it is for kustomize.
func namespaceOf(id manifest.ID) string { return cmp.Or(id.Namespace, "default") }

// pattern is a regular expression for a whole word. The empty one matches all.
type pattern struct {
	text    string
	literal bool // text is the one word that matches
	regexp  *regexp.Regexp
}

func newPattern(text string) pattern {
	if word := strings.ReplaceAll(text, `\.`, "."); regexp.QuoteMeta(word) == text {
		return pattern{text: word, literal: text != ""}
	}
	compiled, _ := regexp.Compile("^(?:" + text + ")$") // kustomize reports a bad one
	return pattern{text: text, regexp: compiled}
}

func (p pattern) matches(word string) bool {
	return p.text == "" || p.literal && p.text == word || p.regexp != nil && p.regexp.MatchString(word)
}
