package object_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/text/tree"
)

// Base makes a struct a runtime.Object.
type Base struct {
	metav1.TypeMeta `json:",inline"`
}

func (*Base) DeepCopyObject() runtime.Object { return nil }

// Types that share their names with a built-in kind and with a custom one.
type (
	Deployment struct{ Base }
	Workflow   struct{ Base }
)

type job struct {
	Name   string   `json:"name,omitempty"`
	Pool   string   `json:"pool,omitempty"`
	Zones  []string `json:"zones,omitempty"`
	hidden string
}

// renamed has other fields in JSON than in Go, and fails to encode the text "broken".
type renamed struct{ Text string }

func (r *renamed) MarshalJSON() ([]byte, error) {
	if r.Text == "broken" {
		return nil, errors.New("broken")
	}
	return json.Marshal(map[string]string{"name": r.Text})
}

type widget struct {
	Base
	metav1.ListMeta `json:"metadata,omitzero"`
	Untagged        job            `json:",omitzero"`
	Jobs            []job          `json:"jobs,omitempty"`
	Main            *job           `json:"main,omitempty"`
	ByName          map[string]job `json:"byName,omitempty"`
	Own             renamed        `json:"own,omitzero"`
	Many            []renamed      `json:"many,omitempty"`
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.Parse(text)
	require.Nil(t, err)
	return document.Root
}

func unstructuredOf(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()

	content, ok := parse(t, text).Value().(map[string]any)
	require.True(t, ok)
	return &unstructured.Unstructured{Object: content}
}

func TestCheck(t *testing.T) {
	require.NoError(t, object.Check(&corev1.Pod{}))
	require.ErrorContains(t, object.Check(nil), "not nil")
	require.ErrorContains(t, object.Check((*corev1.Pod)(nil)), "not nil")
	require.ErrorContains(t, object.Check(&metav1.PartialObjectMetadata{}), "only its metadata")
}

func TestKindOf(t *testing.T) {
	const thisPackage = "tolerate.example/tolerate/internal/kube/object_test"
	declared := Base{TypeMeta: metav1.TypeMeta{APIVersion: "example.com/v2", Kind: "Gadget"}}

	for _, c := range []struct {
		name             string
		obj              runtime.Object
		apiVersion, kind string
	}{
		{"unstructured", unstructuredOf(t, "{apiVersion: a/v1, kind: B}"), "a/v1", "B"},
		{"unstructured without a kind", unstructuredOf(t, "{apiVersion: a/v1}"), "a/v1", ""},
		{"the core group", &corev1.Pod{}, "v1", "Pod"},
		{"a short group", &appsv1.Deployment{}, "apps/v1", "Deployment"},
		{"a long group", &nodev1.RuntimeClass{}, "node.k8s.io/v1", "RuntimeClass"},
		{"declared", &widget{Base: declared}, "example.com/v2", "Gadget"},
		{"named as a custom kind", &Workflow{}, "argoproj.io/object_test", "Workflow"},
		{"named as a built-in kind", &Deployment{}, thisPackage + "/", "Deployment"},
	} {
		t.Run(c.name, func(t *testing.T) {
			apiVersion, kind := object.KindOf(c.obj, nil)
			require.Equal(t, c.apiVersion, apiVersion)
			require.Equal(t, c.kind, kind)
		})
	}
}

func TestSelectionAdd(t *testing.T) {
	s := object.Selection{}
	s.Add("a", "b")
	s.Add("a", "c")
	s.Add("d")
	s.Add("d", "e")
	require.Equal(t, object.Selection{"a": {"b": nil, "c": nil}, "d": nil}, s)
}

func TestExcerpt(t *testing.T) {
	a := job{Name: "a", Pool: "x"}
	typed := &widget{
		Base:     Base{TypeMeta: metav1.TypeMeta{Kind: "Widget"}},
		ListMeta: metav1.ListMeta{Continue: "c"},
		Untagged: a,
		Jobs:     []job{a},
		ByName:   map[string]job{"a": a},
		Own:      renamed{Text: "o"},
	}
	loose := unstructuredOf(t, "{jobs: [{name: a, pool: x}, null], other: 1}")
	name := object.Selection{"name": nil}

	for _, c := range []struct {
		name      string
		obj       runtime.Object
		selection object.Selection
		want      string
	}{
		{"an embedded field", typed, object.Selection{"kind": nil}, `{"kind":"Widget"}`},
		{"fields that are not at the top", typed, object.Selection{"name": nil, "continue": nil}, `{}`},
		{"a whole struct", &widget{Main: &a}, object.Selection{"main": nil}, `{"main":{"name":"a","pool":"x"}}`},
		{"a field of each item", typed, object.Selection{"jobs": {"*": name}}, `{"jobs":[{"name":"a"}]}`},
		{"each item and one more", typed, object.Selection{"jobs": {"*": name, "0": nil}}, `{"jobs":[{"name":"a","pool":"x"}]}`},
		{"every field", typed, object.Selection{"byName": {"*": name}}, `{"byName":{"a":{"name":"a","pool":"x"}}}`},
		{"a typed map", typed, object.Selection{"byName": {"a": name}}, `{"byName":{"a":{"name":"a","pool":"x"}}}`},
		{"a nil pointer", typed, object.Selection{"main": name}, `{"main":null}`},
		{"its own JSON", typed, object.Selection{"own": name}, `{"own":{"name":"o"}}`},
		{"unstructured", loose, object.Selection{"jobs": {"*": name}, "absent": nil}, `{"jobs":[{"name":"a"},null]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := object.Excerpt(c.obj, c.selection)
			require.NoError(t, err)
			require.JSONEq(t, c.want, got.JSON())
		})
	}
}

func TestAnObjectThatCannotBeEncodedIsAnError(t *testing.T) {
	broken := &widget{Many: []renamed{{Text: "broken"}}}

	_, err := object.Tree(broken)
	require.ErrorContains(t, err, "broken")

	_, err = object.Excerpt(broken, object.Selection{"many": {"*": nil}})
	require.ErrorContains(t, err, "broken")
}

func TestStoreUnstructured(t *testing.T) {
	for _, c := range []struct {
		name, before, next string
		path               []string
		want               string
	}{
		{"only the field", "{a: {b: 1, c: 1}}", "{a: {b: 2, c: 2}}", []string{"a", "b"}, "{a: {b: 2, c: 1}}"},
		{"a whole map", "{a: {b: 1}}", "{a: {c: 2}}", []string{"a"}, "{a: {c: 2}}"},
		{"a whole list", "{a: [1]}", "{a: [2]}", []string{"a"}, "{a: [2]}"},
		{"a new parent", "{a: null}", "{a: {b: 2}}", []string{"a", "b"}, "{a: {b: 2}}"},
		{"a deleted parent", "{a: {b: 1}, c: 1}", "{c: 1}", []string{"a", "b"}, "{c: 1}"},
		{"in an item", "{a: [{b: 1}, {b: 1}]}", "{a: [{b: 2}, {b: 2}]}", []string{"a", "1", "b"}, "{a: [{b: 1}, {b: 2}]}"},
		{"in a new item", "{a: []}", "{a: [{b: 2}]}", []string{"a", "0", "b"}, "{a: [{b: 2}]}"},
		{"a map in place of a list", "{a: [{c: 1}]}", "{a: {b: {c: 2}}}", []string{"a", "b", "c"}, "{a: {b: {c: 2}}}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			obj := unstructuredOf(t, c.before)
			require.NoError(t, object.CanStore(obj, parse(t, c.next), [][]string{c.path}))
			require.NoError(t, object.Store(obj, parse(t, c.next), [][]string{c.path}))
			require.Equal(t, unstructuredOf(t, c.want), obj)
		})
	}
}

// flat has all its fields in its own JSON, so no path can be followed in Go.
type flat struct {
	Base
	Pool string
}

func TestStoreTyped(t *testing.T) {
	for _, c := range []struct {
		name      string
		obj, want runtime.Object
		next      string
		path      []string
	}{
		{
			"hidden fields stay", &widget{Jobs: []job{{hidden: "h"}}}, &widget{Jobs: []job{{Pool: "x", hidden: "h"}}},
			"jobs: [{name: other, pool: x}]", []string{"jobs", "0", "pool"},
		},
		{"a new parent", &widget{}, &widget{Main: &job{Pool: "x"}}, "main: {pool: x}", []string{"main", "pool"}},
		{"a deleted parent", &widget{Main: &job{Pool: "x"}}, &widget{}, "{}", []string{"main", "pool"}},
		{"a new item", &widget{}, &widget{Jobs: []job{{Pool: "x"}}}, "jobs: [{pool: x}]", []string{"jobs", "0", "pool"}},
		{"empty values may go", &widget{}, &widget{Main: &job{Zones: []string{}}}, "main: {pool: '', zones: []}", []string{"main"}},
		{"no step to follow", &flat{}, &flat{Pool: "x"}, "Pool: x", []string{"Pool"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.NoError(t, object.Store(c.obj, parse(t, c.next), [][]string{c.path}))
			require.Equal(t, c.want, c.obj)
		})
	}
}

func TestStoreRefusesWhatTheTypeCannotHold(t *testing.T) {
	for _, c := range []struct{ name, next, field, want string }{
		{"an unknown field", "colour: red", "colour", "cannot hold colour"},
		{"an unknown field of an item", "jobs: [{colour: red}]", "jobs", "cannot hold jobs"},
		{"another type", "jobs: 1", "jobs", "storing the placement"},
		{"a value that cannot be encoded", "own: {Text: broken}", "own", "broken"},
	} {
		t.Run(c.name, func(t *testing.T) {
			obj := &widget{}
			require.ErrorContains(t, object.CanStore(obj, parse(t, c.next), [][]string{{c.field}}), c.want)
			require.ErrorContains(t, object.Store(obj, parse(t, c.next), [][]string{{c.field}}), c.want)
			require.Equal(t, &widget{}, obj)
		})
	}
}
