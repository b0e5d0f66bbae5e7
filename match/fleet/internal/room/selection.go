package room

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// podSelector is the part of an affinity term or of a spread constraint that says
// which pods it is about.
type podSelector struct {
	labels labels.Selector
	// matchKeys and mismatchKeys add the pod's own values for these labels to the selector.
	matchKeys, mismatchKeys []string

	// With neither of these, it is about the pod's own namespace.
	namespaces        []string
	namespaceSelector labels.Selector

	// text is the same for two selectors that are alike.
	text string
}

func compileSelector(t corev1.PodAffinityTerm) (podSelector, error) {
	s := podSelector{matchKeys: t.MatchLabelKeys, mismatchKeys: t.MismatchLabelKeys, namespaces: t.Namespaces}

	var err error
	s.labels, err = metav1.LabelSelectorAsSelector(t.LabelSelector)
	if err != nil {
		return s, err
	}

	// The selectors for no pod and for every pod print alike, so the text needs more than that.
	s.text = fmt.Sprintf("%t %s %q", t.LabelSelector == nil, s.labels, s.namespaces)

	if t.NamespaceSelector != nil {
		s.namespaceSelector, err = metav1.LabelSelectorAsSelector(t.NamespaceSelector)
		s.text += fmt.Sprint(" in ", s.namespaceSelector)
	}

	return s, err
}

// podGroup is the pods that a selector means when one pod has it.
type podGroup struct {
	podSelector
	// ownNamespace is set if the selector names no namespace.
	ownNamespace string
}

// groupID is the same for two groups that have the same pods.
type groupID struct{ text, ownNamespace string }

func (g podGroup) id() groupID {
	return groupID{text: g.text, ownNamespace: g.ownNamespace}
}

func (s podSelector) groupFor(pod *Pod) podGroup {
	group := podGroup{podSelector: s}
	if len(s.namespaces) == 0 && s.namespaceSelector == nil {
		group.ownNamespace = pod.Namespace
	}

	// The API server has added these to a live Pod's selector, and adding them twice does no harm.
	group.addOwnValues(pod, s.matchKeys, selection.In)
	group.addOwnValues(pod, s.mismatchKeys, selection.NotIn)

	return group
}

func (g *podGroup) addOwnValues(pod *Pod, keys []string, operator selection.Operator) {
	for _, key := range keys {
		value, has := pod.Labels[key]
		if !has {
			continue
		}

		requirement, err := labels.NewRequirement(key, operator, []string{value})
		if err != nil {
			continue // the API server refuses a pod with such a label, so it needs no room
		}
		g.labels = g.labels.Add(*requirement)
		g.text += "," + requirement.String()
	}
}

// namedNamespaces returns the only namespaces that the group's pods can be in. It
// returns nil if that depends on the namespaces' labels.
func (g podGroup) namedNamespaces() []string {
	switch {
	case g.namespaceSelector != nil:
		return nil
	case len(g.namespaces) > 0:
		return slices.Compact(slices.Sorted(slices.Values(g.namespaces)))
	}

	return []string{g.ownNamespace}
}

// requiredLabel returns a label of which every pod in the group has one of some values.
func (g podGroup) requiredLabel() (key string, values []string) {
	requirements, _ := g.labels.Requirements()
	for _, r := range requirements {
		if r.Operator() == selection.In || r.Operator() == selection.Equals {
			return r.Key(), r.Values().List()
		}
	}

	return "", nil
}

// answer is yes or no, or maybe if it depends on a Namespace that was not given.
type answer uint8

const (
	no answer = iota
	maybe
	yes
)

func (s *Snapshot) isInAll(groups []podGroup, pod *Pod) answer {
	all := yes
	for _, g := range groups {
		all = min(all, s.isIn(g, pod))
	}

	return all
}

func (s *Snapshot) isIn(g podGroup, pod *Pod) answer {
	if !g.labels.Matches(pod.Labels) {
		return no
	}
	if g.ownNamespace == pod.Namespace || slices.Contains(g.namespaces, pod.Namespace) {
		return yes
	}
	if g.namespaceSelector == nil {
		return no
	}

	theirs, known := s.namespaces[pod.Namespace]
	if !known {
		// Every Namespace has its name as a label. No other label can be told.
		theirs = labels.Set{corev1.LabelMetadataName: pod.Namespace}
		requirements, _ := g.namespaceSelector.Requirements()
		if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return !theirs.Has(r.Key()) }) {
			return maybe
		}
	}

	if g.namespaceSelector.Matches(theirs) {
		return yes
	}

	return no
}
