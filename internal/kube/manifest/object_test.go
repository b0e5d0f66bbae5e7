package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

func TestObjects(t *testing.T) {
	type object struct {
		ID   manifest.ID
		Path []string
	}
	item0 := []string{"items", "0"}

	for _, c := range []struct {
		name, text string
		want       []object
	}{
		{
			"one object", "apiVersion: v1\nkind: Pod\nmetadata: {namespace: ns, name: a}",
			[]object{{ID: manifest.ID{APIVersion: "v1", Kind: "Pod", Namespace: "ns", Name: "a"}}},
		},
		{"a scalar", "text", nil},
		{"a list with null items", "kind: List\nitems:", nil},
		{"a list's kind without items", "kind: AllowList", []object{{ID: manifest.ID{Kind: "AllowList"}}}},
		{
			"a list in a list", "kind: List\nitems: [1, {kind: PodList, items: [{}]}]",
			[]object{{ID: manifest.ID{Kind: "Pod"}, Path: []string{"items", "1", "items", "0"}}},
		},
		{
			"an item keeps its own kind", "apiVersion: v1\nkind: PodList\nitems: [{kind: Node}]",
			[]object{{ID: manifest.ID{Kind: "Node"}, Path: item0}},
		},
		{
			"an item keeps its own version", "apiVersion: v1\nkind: PodList\nitems: [{apiVersion: v2}]",
			[]object{{ID: manifest.ID{APIVersion: "v2", Kind: "Pod"}, Path: item0}},
		},
		{
			"only a list's kind is handed down", "kind: Bundle\nitems: [{kind: Pod, metadata: {}}, {}]",
			[]object{{ID: manifest.ID{Kind: "Pod"}, Path: item0}, {Path: []string{"items", "1"}}},
		},
		{"items without a kind", "items: [{apiVersion: v1}]", []object{{}}},
		{"a chart's values", "kind: DaemonSet\nimage: x", []object{{}}},
		{"a workload's kind alone", "kind: DaemonSet", []object{{ID: manifest.ID{Kind: "DaemonSet"}}}},
		{"a workload with a spec", "kind: DaemonSet\nimage: x\nspec: {}", []object{{ID: manifest.ID{Kind: "DaemonSet"}}}},
		{"another kind with settings", "kind: Cluster\nimage: x", []object{{ID: manifest.ID{Kind: "Cluster"}}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []object
			for o := range first(t, manifest.Read, c.text).Objects() {
				got = append(got, object{ID: o.ID, Path: o.Path})
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestObjectsStopsWithItsCaller(t *testing.T) {
	for object := range first(t, manifest.Read, "[{kind: A}, {kind: B}]").Objects() {
		require.Equal(t, "A", object.Kind)
		break
	}
}

func TestGroup(t *testing.T) {
	for apiVersion, want := range map[string]string{
		"":                 "",
		"v1":               "",
		"apps/v1":          "apps",
		"batch.volcano.sh": "batch.volcano.sh",
	} {
		require.Equal(t, want, manifest.Group(apiVersion), apiVersion)
	}
}

func TestIs(t *testing.T) {
	job := manifest.ID{APIVersion: "batch/v1", Kind: "Job"}
	require.True(t, job.Is("batch", "Job"))
	require.False(t, job.Is("batch", "CronJob"))
	require.False(t, job.Is("batch.volcano.sh", "Job"))
}

func TestIsLive(t *testing.T) {
	for text, want := range map[string]bool{
		"metadata: {name: a}":              false,
		"metadata: {uid: a}":               true,
		"metadata: {resourceVersion: '1'}": true,
	} {
		require.Equal(t, want, manifest.ObjectOf(parse(t, text)).IsLive(), text)
	}
}

func TestStrings(t *testing.T) {
	object := manifest.ObjectOf(parse(t, "labels: {a: b, count: 1, none: null}"))
	require.Equal(t, map[string]string{"a": "b", "count": "1", "none": ""}, object.Strings("labels"))
	require.Empty(t, object.Strings("annotations"))
}

func TestIsFreeForm(t *testing.T) {
	require.True(t, manifest.IsFreeForm("annotations"))
	require.False(t, manifest.IsFreeForm("spec"))
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.Parse(text)
	require.Nil(t, err)
	return document.Root
}
