package workload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/shell"
)

// ErrNoMatch is patch.ErrNoMatch.
var ErrNoMatch = errors.New("no workload matches")

// Target has the fields of patch.Target, so that one converts to the other.
type Target struct {
	APIVersion    string
	Kind          string
	Namespace     string
	Name          string
	LabelSelector string
	Path          []string
}

// TargetOf returns the target that names an object.
func TargetOf(id manifest.ID) Target {
	return Target{APIVersion: id.APIVersion, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

// String names the target for a message.
func (t Target) String() string {
	name := t.Name
	if t.Namespace != "" {
		name = t.Namespace + "/" + cmp.Or(t.Name, "*")
	}
	if shell.Printable(name) != name {
		name = strconv.Quote(name)
	}
	words := []string{cmp.Or(t.Kind, t.APIVersion), name}
	if t.LabelSelector != "" {
		words = append(words, "with labels", t.LabelSelector)
	}
	if len(t.Path) > 0 {
		words = append(words, "at", site.Describe(t.Path))
	}
	words = slices.DeleteFunc(words, func(s string) bool { return s == "" })
	return cmp.Or(shell.Printable(strings.Join(words, " ")), "*")
}

// Selector parses the target's label selector.
func (t Target) Selector() (labels.Selector, error) {
	s, err := labels.Parse(t.LabelSelector)
	if err != nil {
		return nil, fmt.Errorf("invalid label selector %q: %w", t.LabelSelector, err)
	}
	return s, nil
}

// matcher is a target, ready for many objects.
type matcher struct {
	Target
	labels  labels.Selector
	path    site.Path // nil if the target has none
	matched bool
	unknown error // set if it named an object of an unknown kind
}

func newMatcher(t Target) (matcher, error) {
	s, err := t.Selector()
	m := matcher{Target: t, labels: s}
	if len(t.Path) > 0 {
		m.path = site.ParsePath(t.Path)
	}
	return m, err
}

// names reports whether the target, its path aside, takes in an object.
func (m *matcher) names(o manifest.Object) bool {
	if !m.isFor(o.ID) && !slices.ContainsFunc(o.Owners, m.isFor) {
		return false
	}
	return m.labels.Empty() || m.labels.Matches(labels.Set(o.Strings("metadata", "labels")))
}

func (m *matcher) isFor(id manifest.ID) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(m.APIVersion, id.APIVersion) && is(m.Namespace, id.Namespace) && is(m.Name, id.Name) && (m.Kind == "" || strings.EqualFold(m.Kind, id.Kind))
}

// unmatched returns the error for a target that picked nothing, or nil.
func (m *matcher) unmatched(c *site.Catalog) error {
	if m.matched {
		return nil
	}
	unknown := m.unknown
	if _, known := c.Lookup(m.APIVersion, m.Kind); unknown == nil && !known && m.Kind != "" && m.path == nil {
		unknown = c.Unknown(m.APIVersion, m.Kind)
	}
	if unknown != nil {
		return fmt.Errorf("%w %s: %w", ErrNoMatch, m.Target, unknown)
	}
	return fmt.Errorf("%w %s", ErrNoMatch, m.Target)
}
