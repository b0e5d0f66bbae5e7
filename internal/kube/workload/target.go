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

// String names the target for a message, as in "Deployment shop/web at spec.template.spec".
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

	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })

	return cmp.Or(shell.Printable(strings.Join(words, " ")), "*")
}

// Selector parses the target's label selector.
func (t Target) Selector() (labels.Selector, error) {
	selector, err := labels.Parse(t.LabelSelector)
	if err != nil {
		return nil, fmt.Errorf("invalid label selector %q: %w", t.LabelSelector, err)
	}

	return selector, nil
}

// matcher is a target that is ready for many objects, and remembers how it fared.
type matcher struct {
	Target
	labels labels.Selector
	path   site.Path // nil if the target has none

	matched bool
	unknown error // set if the target named an object of an unknown kind
}

func newMatcher(t Target) (matcher, error) {
	selector, err := t.Selector()
	if err != nil {
		return matcher{}, err
	}

	m := matcher{Target: t, labels: selector}
	if len(t.Path) > 0 {
		m.path = site.ParsePath(t.Path)
	}

	return m, nil
}

// names reports whether the target, its path aside, takes in an object or one of its owners.
func (m *matcher) names(o manifest.Object) bool {
	if !m.isFor(o.ID) && !slices.ContainsFunc(o.Owners, m.isFor) {
		return false
	}

	return m.labels.Empty() || m.labels.Matches(labels.Set(o.Strings("metadata", "labels")))
}

// isFor reports whether an object has all that the target gives. The kind may be in any letter case.
func (m *matcher) isFor(id manifest.ID) bool {
	if m.Kind != "" && !strings.EqualFold(m.Kind, id.Kind) {
		return false
	}

	allows := func(want, got string) bool { return want == "" || want == got }

	return allows(m.APIVersion, id.APIVersion) && allows(m.Namespace, id.Namespace) && allows(m.Name, id.Name)
}

// unmatched returns the error for a target that picked nothing, or nil.
func (m *matcher) unmatched(c *site.Catalog) error {
	if m.matched {
		return nil
	}

	if unknown := m.unknownKind(c); unknown != nil {
		return fmt.Errorf("%w %s: %w", ErrNoMatch, m.Target, unknown)
	}

	return fmt.Errorf("%w %s", ErrNoMatch, m.Target)
}

// unknownKind returns an error if the target needs a kind that the catalog does not know.
func (m *matcher) unknownKind(c *site.Catalog) error {
	// An object that the target named gives the better message, since it has an API version.
	if m.unknown != nil {
		return m.unknown
	}

	if m.Kind == "" || m.path != nil {
		return nil
	}

	if _, isKnown := c.Lookup(m.APIVersion, m.Kind); isKnown {
		return nil
	}

	return c.Unknown(m.APIVersion, m.Kind)
}
