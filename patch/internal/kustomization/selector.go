package kustomization

import (
	"cmp"
	"fmt"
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

	// err is set if one of those is invalid. The target then selects nothing, and kustomize refuses to build.
	err error
}

func newSelector(target *tree.Node) *selector {
	s := &selector{}
	noteInvalid := func(name string, err error) {
		s.err = fmt.Errorf("its target's %s is invalid: %w", name, err)
	}
	readPattern := func(name string) pattern {
		p, err := newPattern(target.TextAt(name))
		if err != nil {
			noteInvalid(name, err)
		}
		return p
	}
	readLabels := func(name string) labels.Selector {
		parsed, err := labels.Parse(target.TextAt(name))
		if err != nil {
			noteInvalid(name, err)
			return labels.Nothing()
		}
		return parsed
	}

	s.group = readPattern("group")
	s.version = readPattern("version")
	s.kind = readPattern("kind")
	s.namespace = readPattern("namespace")
	s.name = readPattern("name")
	s.labels = readLabels("labelSelector")
	s.annotations = readLabels("annotationSelector")
	return s
}

// selects reports whether the target takes in a resource whose tree is root.
func (s *selector) selects(r *resource, root *tree.Node) bool {
	if !s.selectsName(r) || !s.selectsKind(r.current) || !s.selectsNamespace(r) {
		return false
	}
	return matchesMetadata(s.labels, root, "labels") && matchesMetadata(s.annotations, root, "annotations")
}

func (s *selector) selectsName(r *resource) bool {
	return s.name.matches(r.original.Name) || s.name.matches(r.current.Name)
}

func (s *selector) selectsKind(id manifest.ID) bool {
	if !s.kind.matches(id.Kind) {
		return false
	}
	if id.APIVersion == "" {
		// A manifest that was given without one may be of any group.
		return true
	}

	version := id.APIVersion[strings.LastIndexByte(id.APIVersion, '/')+1:]
	return s.group.matches(manifest.Group(id.APIVersion)) && s.version.matches(version)
}

func (s *selector) selectsNamespace(r *resource) bool {
	if r.guessed {
		// The namespace that it once had is not known, so any will do.
		return true
	}
	return s.namespace.matches(namespaceOf(r.original)) || s.namespace.matches(namespaceOf(r.current))
}

// matchesMetadata reports whether an object's labels or annotations, as name has it, meet a selector.
func matchesMetadata(want labels.Selector, root *tree.Node, name string) bool {
	if want.Empty() {
		// Most targets have none, and then the map need not be copied.
		return true
	}
	return want.Matches(labels.Set(manifest.Object{Root: root}.Strings("metadata", name)))
}

// namespaceOf is "default" for an object without one, as it is for kustomize.
func namespaceOf(id manifest.ID) string {
	return cmp.Or(id.Namespace, "default")
}

// isSameObject reports whether two identities agree in all but the API version.
func isSameObject(a, b manifest.ID) bool {
	return a.Kind == b.Kind && a.Name == b.Name && namespaceOf(a) == namespaceOf(b)
}

// pattern is a regular expression for a whole word. The empty one matches every word.
type pattern struct {
	text    string
	literal bool // text is the one word that matches
	regexp  *regexp.Regexp
}

// newPattern compiles text, unless it stands for one word, as the names in our entries do.
// The pattern that comes with an error matches nothing.
func newPattern(text string) (pattern, error) {
	word := strings.ReplaceAll(text, `\.`, ".")
	if regexp.QuoteMeta(word) == text {
		return pattern{text: word, literal: text != ""}, nil
	}

	compiled, err := regexp.Compile("^(?:" + text + ")$")
	return pattern{text: text, regexp: compiled}, err
}

func (p pattern) matches(word string) bool {
	switch {
	case p.literal:
		return p.text == word
	case p.regexp != nil:
		return p.regexp.MatchString(word)
	}
	return p.text == ""
}

// dottedWord is word for a group, whose dots nobody escapes or means as wildcards.
func (p pattern) dottedWord() string {
	if withoutDots := strings.ReplaceAll(p.text, ".", ""); regexp.QuoteMeta(withoutDots) != withoutDots {
		return ""
	}
	return p.text
}

// word returns the one word that the pattern matches, or "" if there may be several.
func (p pattern) word() string {
	if !p.literal {
		return ""
	}
	return p.text
}
