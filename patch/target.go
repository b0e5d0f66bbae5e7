package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// ErrNoMatch is wrapped by the error for a target that matches no workload.
var ErrNoMatch = errors.New("no workload matches")

// Target picks objects. An empty field matches anything. Where the kind alone
// must settle the path, as in [Render], the built-in kind of that name wins.
type Target struct {
	APIVersion    string `json:"apiVersion,omitempty"`
	Kind          string `json:"kind,omitempty"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"` // on the object's own labels
	// Path overrides the kind's path, as [Options.Path] does. Without a Kind it
	// matches only documents that have it. For Helm it is the prefix of the keys.
	Path []string `json:"path,omitempty"`
}

// String names the target for a message, as in "Deployment kube-system/coredns".
func (t Target) String() string {
	name := t.Name
	if t.Namespace != "" {
		name = t.Namespace + "/" + cmp.Or(t.Name, "*")
	}
	words := []string{cmp.Or(t.Kind, t.APIVersion), name}
	if t.LabelSelector != "" {
		words = append(words, "with labels", t.LabelSelector)
	}
	if len(t.Path) > 0 {
		words = append(words, "at", tree.PathString(t.Path))
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(words, func(s string) bool { return s == "" }), " "), "*")
}

func (t Target) selector() (labels.Selector, error) {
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
	matched bool
	unknown error // set if it named an object of an unknown kind
}

type matchers []matcher

func newMatchers(ts []Target) (matchers, error) {
	if len(ts) == 0 {
		return matchers{{labels: labels.Everything(), matched: true}}, nil
	}
	ms := make(matchers, len(ts))
	for i, t := range ts {
		s, err := t.selector()
		if err != nil {
			return nil, err
		}
		ms[i] = matcher{Target: t, labels: s}
	}
	return ms, nil
}

func (m *matcher) matches(doc manifest) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	if !is(m.APIVersion, doc.id.APIVersion) || !is(m.Namespace, doc.id.Namespace) || !is(m.Name, doc.id.Name) ||
		m.Kind != "" && !strings.EqualFold(m.Kind, doc.id.Kind) {
		return false
	}
	if m.labels.Empty() {
		return true
	}
	set := labels.Set{}
	for key, value := range doc.root.At("metadata", "labels").Pairs() {
		set[key.Name()] = value.TextAt()
	}
	return m.labels.Matches(set)
}

// read returns the placements of doc that some target picks, each once.
func (ms matchers) read(doc manifest) (all []reading, _ *source.Error) {
	kind, known := kinds.Lookup(doc.id.APIVersion, doc.id.Kind)
	seen := map[string]bool{}
	for i := range ms {
		m := &ms[i]
		if !m.matches(doc) {
			continue
		}
		table := kind.Sites
		if len(m.Path) > 0 {
			s := kind.At(m.Path)
			if m.Kind == "" {
				s.Given = len(s.Path)
			}
			table = []kinds.Site{s}
		} else if !known && m.Kind != "" {
			m.unknown = kinds.Unknown(doc.id.APIVersion, doc.id.Kind)
		}
		readings, err := read(doc.root, table)
		if err != nil {
			return nil, err
		}
		for _, r := range readings {
			if path := strings.Join(r.Path, "\x00"); !seen[path] {
				seen[path] = true
				all = append(all, r)
			}
			m.matched = true
		}
	}
	return all, nil
}

// unmatched returns the error for the first target that picked nothing.
func (ms matchers) unmatched() error {
	for _, m := range ms {
		if _, known := kinds.Lookup(m.APIVersion, m.Kind); m.unknown == nil && !known && m.Kind != "" && len(m.Path) == 0 {
			m.unknown = kinds.Unknown(m.APIVersion, m.Kind)
		}
		switch {
		case m.matched:
		case m.unknown != nil:
			return fmt.Errorf("%w %s: %w", ErrNoMatch, m.Target, m.unknown)
		default:
			return fmt.Errorf("%w %s", ErrNoMatch, m.Target)
		}
	}
	return nil
}
