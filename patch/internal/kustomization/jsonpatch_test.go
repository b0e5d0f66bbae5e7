package kustomization

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

func TestJSONPatch(t *testing.T) {
	const (
		before = "{tolerations: [a, b], nodeSelector: {c: d}}"
		once   = false
		again  = true
	)
	list := func(items string) string { return "{tolerations: [" + items + "], nodeSelector: {c: d}}" }

	for _, c := range []struct {
		name, operations string
		maybeAgain       bool
		want             string // empty if the operation is reported, and nothing changes
	}{
		{"insert at the start", "{op: add, path: /tolerations/0, value: x}", once, list("x, a, b")},
		{"insert in the middle", "{op: add, path: /tolerations/1, value: x}", once, list("a, x, b")},
		{"insert at the end", "{op: add, path: /tolerations/2, value: x}", once, list("a, b, x")},
		{"append", "{op: add, path: /tolerations/-, value: x}", once, list("a, b, x")},
		{"append what is there", "{op: add, path: /tolerations/-, value: a}", once, list("a, b, a")},
		{"remove the first", "{op: remove, path: /tolerations/0}", once, list("b")},
		{"remove the last", "{op: remove, path: /tolerations/1}", once, list("a")},
		{"replace", "{op: replace, path: /tolerations/1, value: x}", once, list("a, x")},
		{"copy", "{op: copy, from: /tolerations/1, path: /tolerations/0}", once, list("b, a, b")},
		{"move", "{op: move, from: /tolerations/0, path: /tolerations/1}", once, list("b, a")},
		{"test", "{op: test, path: /tolerations/0, value: a}", once, before},
		{"one after another", "{op: remove, path: /tolerations/0}, {op: add, path: /tolerations/1, value: x}", once, list("b, x")},
		{"set a field", "{op: add, path: /nodeSelector/e~1f, value: g}", once, "{tolerations: [a, b], nodeSelector: {c: d, e/f: g}}"},
		{"remove a field, whatever the value", "{op: remove, path: /nodeSelector, value: x}", once, "{tolerations: [a, b]}"},

		{"again: append", "{op: add, path: /tolerations/-, value: x}", again, list("a, b, x")},
		{"again: insert", "{op: add, path: /tolerations/0, value: x}", again, list("x, a, b")},
		{"again: what is there", "{op: add, path: /tolerations/0, value: b}", again, before},
		{"again: remove", "{op: remove, path: /tolerations/0}", again, before},
		{"again: move", "{op: move, from: /nodeSelector/c, path: /nodeSelector/e}", again, before},

		{"past the end", "{op: add, path: /tolerations/3, value: x}", once, ""},
		{"remove at the end", "{op: remove, path: /tolerations/2}", once, ""},
		{"replace at the end", "{op: replace, path: /tolerations/-, value: x}", once, ""},
		{"a negative index", "{op: remove, path: /tolerations/-1}", once, ""},
		{"a word as an index", "{op: remove, path: /tolerations/first}", once, ""},
		{"below nothing", "{op: add, path: /affinity/-, value: x}", once, ""},
		{"no value", "{op: add, path: /tolerations}", once, ""},
		{"from nowhere", "{op: copy, from: /affinity, path: /a}", once, ""},
		{"the whole object", "{op: replace, path: '', value: {}}", once, ""},
		{"again: the whole object", "{op: add, path: '', value: {}}", again, ""},
		{"from the whole object", "{op: move, from: '', path: /tolerations}", once, ""},
		{"away from the placement", "{op: remove, path: /containers/0}", once, before},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := parse(t, before)
			got, err := applyJSONPatch(&resource{}, root, parse(t, "["+c.operations+"]"), c.maybeAgain)

			require.Equal(t, c.want == "", err != nil, err)
			require.JSONEq(t, parse(t, cmp.Or(c.want, before)).JSON(), got.JSON())
			require.JSONEq(t, parse(t, before).JSON(), root.JSON(), "the original stays")
		})
	}
}

func TestTheFirstSkippedOperationIsNamed(t *testing.T) {
	operations := parse(t, "[{op: remove, path: /tolerations/7}, {op: remove, path: /tolerations/8}]")
	_, err := applyJSONPatch(&resource{}, tree.NewMap(), operations, false)
	require.EqualError(t, err, `its "remove" at "/tolerations/7" was not applied`)
}

func TestWhatAPatchDoes(t *testing.T) {
	type traits struct{ goesByPosition, onlyAppends bool }
	const appending = "[{op: add, path: /tolerations/-, value: a}]"

	for name, c := range map[string]struct {
		text string
		want traits
	}{
		"appends":             {appending, traits{onlyAppends: true}},
		"inserts":             {"[{op: add, path: /tolerations/0, value: a}]", traits{}},
		"replaces the end":    {"[{op: replace, path: /tolerations/-, value: a}]", traits{}},
		"removes an item":     {"[{op: remove, path: /tolerations/0}]", traits{goesByPosition: true}},
		"adds inside an item": {"[{op: add, path: /tolerations/0/key, value: a}]", traits{goesByPosition: true}},
		"tests an item":       {"[{op: test, path: /tolerations/0, value: a}]", traits{}},
		"leaves it alone":     {"[{op: remove, path: /containers/0}]", traits{onlyAppends: true}},
		"merges":              {"{tolerations: []}", traits{}},
		"has two documents":   {appending + "\n---\n{tolerations: []}", traits{}},
	} {
		p := readPatch(tree.NewMap().Add("target", tree.NewMap()).Add("patch", tree.String(c.text)), "", folder{})
		require.Equal(t, c.want, traits{p.goesByPosition(&resource{}, nil), p.onlyAppends()}, name)
	}
}

func TestStrategicMerge(t *testing.T) {
	const before = "{a: {b: 1, c: 2}, list: [x]}"
	for name, c := range map[string]struct{ body, want string }{
		"maps merge":            {"{a: {b: 3, d: 4}}", "{a: {b: 3, c: 2, d: 4}, list: [x]}"},
		"a list is replaced":    {"{list: [z]}", "{a: {b: 1, c: 2}, list: [z]}"},
		"a null deletes":        {"{a: {b: null}}", "{a: {c: 2}, list: [x]}"},
		"a directive deletes":   {"{a: {$patch: delete}}", "{list: [x]}"},
		"a directive replaces":  {"{a: {$patch: replace, d: 4}}", "{a: {d: 4}, list: [x]}"},
		"an empty map is added": {"{e: {}}", "{a: {b: 1, c: 2}, list: [x], e: {}}"},
	} {
		require.JSONEq(t, parse(t, c.want).JSON(), strategicMerge(parse(t, before), parse(t, c.body)).JSON(), name)
	}
}
