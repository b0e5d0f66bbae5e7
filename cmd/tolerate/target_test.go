package main

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

func TestPaths(t *testing.T) {
	for text, want := range map[string][]string{
		".":                {"."},
		"a.b":              {"a", "b"},
		".a[].b":           {"a", "*", "b"},
		"a[*].b[0]":        {"a", "*", "b", "0"},
		`example\.com.pod`: {"example.com", "pod"},
	} {
		got, err := parsePath(text)
		require.NoError(t, err)
		require.Equal(t, want, got)

		again, err := parsePath(formatPath(want))
		require.NoError(t, err)
		require.Equal(t, want, again)
	}

	require.Equal(t, ".", formatPath([]string{"."}))

	for text, want := range map[string]string{
		"a.":             "has an empty step",
		"tolerations":    "give --path . for the top level",
		"a.nodeSelector": "leave that step out",
	} {
		_, err := parsePath(text)
		require.ErrorContains(t, err, want)
	}
}

func TestTargets(t *testing.T) {
	for _, c := range []struct {
		name  string
		flags targetFlags
		want  []patch.Target
	}{
		{name: "no flag"},
		{"an API version", targetFlags{apiVersion: "v1"}, []patch.Target{{APIVersion: "v1"}}},
		{"a selector", targetFlags{selector: "a=b"}, []patch.Target{{LabelSelector: "a=b"}}},
		{"a value twice", targetFlags{names: []string{"a", "a"}}, []patch.Target{{Name: "a"}}},
		{
			"every combination",
			targetFlags{kinds: []string{"Pod", "Job"}, namespaces: []string{"a", "b"}},
			[]patch.Target{{Kind: "Pod", Namespace: "a"}, {Kind: "Pod", Namespace: "b"}, {Kind: "Job", Namespace: "a"}, {Kind: "Job", Namespace: "b"}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			selected, err := c.flags.read(new(app))

			require.NoError(t, err)
			require.Equal(t, c.want, selected.scope.Targets)
		})
	}
}

func TestATargetOverSeveralFiles(t *testing.T) {
	absent := fmt.Errorf("absent: %w", patch.ErrNoMatch)
	unknown := errors.Join(patch.ErrNoMatch, patch.ErrUnknownKind)

	for _, c := range []struct {
		name  string
		files []error
		want  error
	}{
		{"a match lasts", []error{nil, absent}, nil},
		{"a match outweighs an unknown kind", []error{unknown, nil}, nil},
		{"an unknown kind outweighs absence", []error{absent, unknown, absent}, unknown},
		{"absence", []error{absent}, absent},
	} {
		t.Run(c.name, func(t *testing.T) {
			selected := newSelection(patch.Scope{}, make([]combination, 1))
			for _, err := range c.files {
				selected.record(patch.Report{TargetErrors: []error{err}})
			}

			require.Equal(t, c.want, selected.checkMatches(new(app)))
		})
	}
}
