package render

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

func TestCheckPatchType(t *testing.T) {
	builtin := site.Kind{Builtin: true}
	require.NoError(t, CheckPatchType(types.JSONPatchType, site.Kind{}))
	require.NoError(t, CheckPatchType(types.MergePatchType, site.Kind{}))
	require.NoError(t, CheckPatchType(types.StrategicMergePatchType, builtin))
	require.ErrorIs(t, CheckPatchType(types.StrategicMergePatchType, site.Kind{}), errors.ErrUnsupported)
	require.ErrorIs(t, CheckPatchType(types.ApplyPatchType, builtin), errors.ErrUnsupported)
}

func TestPatch(t *testing.T) {
	for _, c := range []struct {
		name, old   string
		path, value string // an empty value deletes the field
		merge, json string
	}{
		{"a new field", "{a: {b: 1}}", "a.c", "2", `{"a":{"c":2}}`, `[{"op":"add","path":"/a/c","value":2}]`},
		{"a lost field", "{a: {b: 1, c: 2}}", "a.c", "", `{"a":{"c":null}}`, `[{"op":"remove","path":"/a/c"}]`},
		{"an empty map is written whole", "{a: {}}", "a.b", "1", `{"a":{"b":1}}`, `[{"op":"add","path":"/a","value":{"b":1}}]`},
		{"a map becomes a scalar", "{a: {b: 1}}", "a", "2", `{"a":2}`, `[{"op":"add","path":"/a","value":2}]`},
		{"a scalar becomes a map", "{a: 1}", "a", "{b: 2}", `{"a":{"b":2}}`, `[{"op":"add","path":"/a","value":{"b":2}}]`},
		{"a scalar becomes another", "{a: 1}", "a", "2", `{"a":2}`, `[{"op":"add","path":"/a","value":2}]`},
		{"a list becomes an empty map", "{a: [1]}", "a", "{}", `{"a":{}}`, `[{"op":"add","path":"/a","value":{}}]`},
		{"a longer list", "{a: [1]}", "a", "[1, 2]", `{"a":[1,2]}`, `[{"op":"add","path":"/a","value":[1,2]}]`},
		{"inside an item", "{a: [{}, {b: 1}]}", "a.1.c", "2", `{"a":[{},{"b":1,"c":2}]}`, `[{"op":"add","path":"/a/1/c","value":2}]`},
		{"an empty item is replaced", "{a: [{}]}", "a.0.b", "1", `{"a":[{"b":1}]}`, `[{"op":"replace","path":"/a/0","value":{"b":1}}]`},
		{
			"a placement's list is written whole", "{tolerations: [{key: a}]}", "tolerations.0.key", "b",
			`{"tolerations":[{"key":"b"}]}`, `[{"op":"add","path":"/tolerations","value":[{"key":"b"}]}]`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var value *tree.Node
			if c.value != "" {
				value = parse(t, c.value)
			}
			old := parse(t, c.old)
			next := old.With(strings.Split(c.path, "."), value)

			require.JSONEq(t, c.merge, Patch(old, next, types.MergePatchType, true))
			require.JSONEq(t, c.json, Patch(old, next, types.JSONPatchType, true))
		})
	}
}

func TestOnlyALockedPatchHasTheVersion(t *testing.T) {
	old := parse(t, `{metadata: {resourceVersion: "7"}}`)
	next := old.With([]string{"a"}, tree.Int(1))

	require.JSONEq(t, `{"a":1,"metadata":{"resourceVersion":"7"}}`, Patch(old, next, types.MergePatchType, true))
	require.JSONEq(t, `{"a":1}`, Patch(old, next, types.MergePatchType, false))
	require.JSONEq(t, `[{"op":"add","path":"/a","value":1}]`, Patch(old, next, types.JSONPatchType, false))
}
