package nodeselector

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// ErrConflict is wrapped by the error for a selector that would need two values for one
// key.
var ErrConflict = errors.New("conflicting values")

// Labels is a nodeSelector: the labels that a node must have.
type Labels map[string]string

// Matches reports whether l selects a node with the given labels. If a value in l is
// empty, the node must still have that label.
func (l Labels) Matches(node map[string]string) bool {
	for key, want := range l {
		if got, ok := node[key]; !ok || got != want {
			return false
		}
	}
	return true
}

// Intersect returns the selector for the nodes that both l and m select. If
// they give one key two values, the error wraps [ErrConflict].
func (l Labels) Intersect(m Labels) (Labels, error) {
	if err := l.firstConflict(m); err != nil {
		return nil, err
	}

	both := make(Labels, len(l)+len(m))
	maps.Copy(both, l)
	maps.Copy(both, m)
	return both, nil
}

// firstConflict returns the error for the first key, in order, to which l and m give different values.
func (l Labels) firstConflict(m Labels) error {
	for _, key := range m.sortedKeys() {
		if err := l.conflictWith(key, m[key]); err != nil {
			return err
		}
	}
	return nil
}

// conflictWith returns an [ErrConflict] if l has the key with another value.
func (l Labels) conflictWith(key, value string) error {
	if have, ok := l[key]; ok && have != value {
		return fmt.Errorf("%w: no node has both %s=%s and %s=%s", ErrConflict, key, have, key, value)
	}
	return nil
}

// Requirements returns l as requirements, in key order.
func (l Labels) Requirements() Requirements {
	var requirements Requirements
	for _, key := range l.sortedKeys() {
		requirements = append(requirements, corev1.NodeSelectorRequirement{
			Key:      key,
			Operator: corev1.NodeSelectorOpIn,
			Values:   []string{l[key]},
		})
	}
	return requirements
}

// String prints key=value pairs in key order, which [Parse] reads back.
func (l Labels) String() string {
	pairs := make([]string, 0, len(l))
	for _, key := range l.sortedKeys() {
		pairs = append(pairs, key+"="+l[key])
	}
	return strings.Join(pairs, ",")
}

func (l Labels) sortedKeys() []string {
	return slices.Sorted(maps.Keys(l))
}
