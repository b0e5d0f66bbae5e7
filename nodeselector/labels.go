package nodeselector

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// ErrConflict is wrapped by the error for one key with two values.
var ErrConflict = errors.New("conflicting values")

// Labels is a nodeSelector: the labels that a node must have.
type Labels map[string]string

// Matches reports whether a node with these labels is selected. An empty value
// still needs the label to exist.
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
	if err := l.conflict(m); err != nil {
		return nil, err
	}
	both := make(Labels, len(l)+len(m))
	maps.Copy(both, l)
	maps.Copy(both, m)
	return both, nil
}

func (l Labels) conflict(m Labels) error {
	for _, key := range m.keys() {
		if err := l.admits(key, m[key]); err != nil {
			return err
		}
	}
	return nil
}

func (l Labels) admits(key, value string) error {
	if have, ok := l[key]; ok && have != value {
		return fmt.Errorf("%w: no node has both %s=%s and %s=%s", ErrConflict, key, have, key, value)
	}
	return nil
}

func (l Labels) add(key, value string) error {
	err := l.admits(key, value)
	if err == nil {
		l[key] = value
	}
	return err
}

// Requirements returns l as requirements, in key order.
func (l Labels) Requirements() Requirements {
	var r Requirements
	for _, key := range l.keys() {
		r = append(r, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{l[key]}})
	}
	return r
}

// String prints key=value pairs in key order, which [Parse] reads back.
func (l Labels) String() string {
	pairs := l.keys()
	for i, key := range pairs {
		pairs[i] = key + "=" + l[key]
	}
	return strings.Join(pairs, ",")
}

func (l Labels) keys() []string { return slices.Sorted(maps.Keys(l)) }
