package kustomization

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/nodeselector"
)

func TestBlind(t *testing.T) {
	const (
		patches   = listsAll + "patches:\n"
		old       = "tolerations: [{key: old}]"
		otherList = "also sets tolerations; where both match"
	)
	pods := []target{{Kind: "Pod"}}
	earlier := ours("version: v1, name: ''", old)
	added := written{keys: "new"}

	for _, c := range []struct {
		name, host string
		targets    []target
		want       []written
		warnings   []string
	}{
		{"each target once", listsAll, []target{{Kind: "Pod"}, {Kind: "Pod", Name: "web"}, {Kind: "pod"}}, []written{added, web("new")}, nil},
		{"two paths of a target", listsAll, []target{{Kind: "Pod"}, {Kind: "Pod", Path: []string{"x"}}}, []written{added, {}}, nil},
		{"an entry is replaced where it is", patches + earlier + theirs("a: b"), pods, []written{added, {}}, []string{replaces}},
		{"another target's stays", patches + ours("version: v1, name: web", old), pods, []written{web("old"), added}, []string{otherList}},
		{"behind a rival it stays", patches + theirs(old) + earlier + theirs("a: b"), pods, []written{{}, added, {}}, []string{replaces, otherList}},
		{"before a rival it moves", patches + earlier + theirs(old), pods, []written{{}, added}, []string{replaces, otherList}},
		{"before our own it stays", patches + earlier + ours("name: web", old), pods, []written{added, web("old")}, []string{replaces, otherList}},
		{"someone else's with our target", patches + item("version: v1", "{spec: {"+old+"}}"), pods, []written{{}, added}, []string{otherList}},
		{"a patch that cannot be read", patches + "- path: gone.yaml\n", pods, []written{{}, added}, []string{"patches[0] cannot be read (it was not found)"}},
		{"a target by its built name", listsAll + "namePrefix: a-\n", []target{{Kind: "Pod", Name: "a-web"}}, []written{{name: "a-web", keys: "new"}}, []string{"no-match: the target Pod a-web"}},
		{"one that may be in a gap", "resources: [all.yaml, gone]\n", []target{{Kind: "Pod", Name: "api"}}, []written{{name: "api", keys: "new"}}, nil},
		{"a build without workloads of the kind", listsAll, []target{{Kind: "Job"}}, []written{{}}, nil},
		{"a folder that is not seen", application("path: gone"), pods, []written{added}, []string{"none was found"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			repository := files{"host.yaml": c.host, "all.yaml": pod("name: web", "")}
			got := blind(t, repository.host("host.yaml"), tolerating("new"), c.targets...)
			require.Equal(t, c.want, got.patches(t))
			got.requireWarnings(t, c.warnings...)
		})
	}

	t.Run("a selector has no rivals", func(t *testing.T) {
		selector := codec.Placement{NodeSelector: nodeselector.Labels{"a": "b"}}
		blind(t, Host{Text: []byte(patches + theirs(old))}, selector, pods...).requireWarnings(t)
	})

	t.Run("without files, none is missed", func(t *testing.T) {
		blind(t, Host{Text: []byte(patches + "- path: p.yaml\n")}, tolerating("new"), pods...).requireWarnings(t)
	})

	t.Run("an entry keeps its target's spelling", func(t *testing.T) {
		got := blind(t, Host{Text: []byte(patches + earlier)}, tolerating("old"), pods...)
		require.Equal(t, patches+earlier, got.text)
	})

	t.Run("refusals", func(t *testing.T) {
		require.ErrorContains(t, blind(t, Host{}, codec.Placement{}, pods...).err, "the placement is empty")
		require.ErrorContains(t, blind(t, Host{}, tolerating("new")).err, "needs a kind")
	})
}
