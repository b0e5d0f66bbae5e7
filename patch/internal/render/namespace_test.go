package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/toleration"
)

const (
	tolerationsKey = "scheduler.alpha.kubernetes.io/defaultTolerations"
	selectorKey    = "scheduler.alpha.kubernetes.io/node-selector"
	allowedKey     = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
)

// shop is a Namespace whose first annotation is on line 6.
func shop(annotations ...string) string {
	const start = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n  annotations:\n    "
	return start + strings.Join(annotations, "\n    ") + "\n"
}

type printedNamespace struct {
	name        string
	annotations map[string]string
}

func namespacesIn(t *testing.T, text string) []printedNamespace {
	t.Helper()
	var all []printedNamespace
	for document := range strings.SplitSeq(text, "---\n") {
		o := manifest.ObjectOf(parse(t, document))
		require.True(t, o.Is("", "Namespace"))
		all = append(all, printedNamespace{name: o.Name, annotations: o.Strings("metadata", "annotations")})
	}
	return all
}

func TestBlindNamespace(t *testing.T) {
	for name, c := range map[string]struct {
		target target
		want   string
	}{
		"a namespace":               {target{Namespace: "shop"}, "shop"},
		"a name alone":              {target{Name: "shop"}, "shop"},
		"a Namespace by its name":   {target{Kind: "namespace", Name: "shop"}, "shop"},
		"the namespace goes before": {target{Namespace: "shop", Name: "web"}, "shop"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := renderBlind(t, "namespace", placement("a=b"), c.target)
			require.NoError(t, err)
			require.Equal(t, []printedNamespace{{c.want, map[string]string{selectorKey: "a=b"}}}, namespacesIn(t, got))
		})
	}
}

func TestMergedNamespaces(t *testing.T) {
	const added = `[{"key":"new"}]`
	onlyAdded := map[string]string{tolerationsKey: added}
	both := shop(tolerationsKey+`: '[{"key":"old"}]'`, selectorKey+": a=b")

	for name, c := range map[string]struct {
		current string
		change  workload.Change
		targets []target
		want    []printedNamespace
	}{
		"both annotations are kept": {
			current: both, change: tolerate("new"),
			want: []printedNamespace{{"shop", map[string]string{tolerationsKey: `[{"key":"old"},{"key":"new"}]`, selectorKey: "a=b"}}},
		},
		"what is cleared is printed empty": {
			current: both, change: clearAll,
			want: []printedNamespace{{"shop", map[string]string{tolerationsKey: "[]", selectorKey: ""}}},
		},
		"an empty selector stays": {
			current: shop(selectorKey + `: ""`), change: tolerate("new"),
			want: []printedNamespace{{"shop", map[string]string{tolerationsKey: added, selectorKey: ""}}},
		},
		"an empty list stays": {
			current: shop(tolerationsKey + `: "[]"`), change: replaceSelector,
			want: []printedNamespace{{"shop", map[string]string{tolerationsKey: "[]", selectorKey: "a=b"}}},
		},
		"fields in any letter case, as the server reads them": {
			current: shop(tolerationsKey + `: '[{"KEY":"old"}]'`), change: keepAll,
			want: []printedNamespace{{"shop", map[string]string{tolerationsKey: `[{"key":"old"}]`}}},
		},
		"a variable in an annotation that is not printed": {
			current: shop(allowedKey + ": ${allowed}"), change: tolerate("new"),
			want: []printedNamespace{{"shop", onlyAdded}},
		},
		"the same Namespace twice": {
			current: shop(selectorKey+": a=b") + "---\n" + shop(selectorKey+": a=b"), change: keepAll,
			want: []printedNamespace{{"shop", map[string]string{selectorKey: "a=b"}}},
		},
		"the objects' namespaces, sorted": {
			current: "kind: Pod\nmetadata: {namespace: b}\n---\nkind: Pod\n---\nkind: Pod\nmetadata: {namespace: a}\n", change: tolerate("new"),
			want: []printedNamespace{{"a", onlyAdded}, {"b", onlyAdded}},
		},
		"another group's Namespace is an object like any other": {
			current: "apiVersion: bus.example/v1\nkind: Namespace\nmetadata: {name: bus, namespace: a}\n", change: tolerate("new"),
			want: []printedNamespace{{"a", onlyAdded}},
		},
		"the targets' namespaces, each once": {
			current: both, change: tolerate("new"),
			targets: []target{{Namespace: "b"}, {Kind: "Pod"}, {Namespace: "a"}, {Namespace: "b"}},
			want:    []printedNamespace{{"b", onlyAdded}, {"a", onlyAdded}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := renderMerged(t, "namespace", c.current, c.change, c.targets...)
			require.NoError(t, err)
			require.Equal(t, c.want, namespacesIn(t, got))
		})
	}
}

func TestUnreadableNamespaceIsRefusedWithItsPosition(t *testing.T) {
	twice := func(first, second string) string { return shop(first) + "---\n" + shop(second) }

	for name, c := range map[string]struct {
		current string
		line    int
		want    string
	}{
		"a selector with a colon":    {shop(selectorKey + `: "pool:batch"`), 6, "must be labels such as"},
		"a selector that is a map":   {shop(selectorKey + ": {pool: batch}"), 6, "must be a string"},
		"a variable as the selector": {shop(selectorKey + ": pool=${pool}"), 6, "is filled in later"},
		"tolerations that are YAML":  {shop(tolerationsKey + `: "[{key: a}]"`), 6, "must be a JSON list"},
		"tolerations as a real list": {shop(tolerationsKey + ": [{key: a}]"), 6, "must be a string"},
		"an unknown field":           {shop(tolerationsKey + `: '[{"key":"a","future":1}]'`), 6, "future"},
		"an invalid effect":          {shop(tolerationsKey + `: '[{"key":"a","effect":"noschedule"}]'`), 6, "effect"},
		"a variable as tolerations":  {shop(tolerationsKey + ": ${list}"), 6, "is filled in later"},
		"a bad list of allowed ones": {shop("a: b", allowedKey+": a"), 7, "must be a JSON list"},
		"twice, with other labels":   {twice(selectorKey+": a=b", selectorKey+": a=c"), 8, "given twice"},
		"twice, with other lists":    {twice(tolerationsKey+`: '[{"key":"a"}]'`, tolerationsKey+`: "[]"`), 8, "given twice"},
		"twice, once without labels": {twice(selectorKey+`: ""`, "a: b"), 8, "given twice"},
		"twice, once without a list": {twice(tolerationsKey+`: "[]"`, "a: b"), 8, "given twice"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := renderMerged(t, "namespace", c.current, tolerate("new"))
			require.ErrorContains(t, err, c.want)

			var located *toleration.ParseError
			require.ErrorAs(t, err, &located)
			require.Equal(t, c.line, located.Line)
		})
	}
}
