package paste

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

var taints = Field{
	Name:      "taints",
	Variant:   func(key string, _ *tree.Node) bool { return EndsIn(key, "taints") },
	Ambiguous: errors.New("ambiguous"),
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"none", "a: 1", ""},
		{"at the top", "taints: x", `"x"`},
		{"at any depth, in any case", "a: 1\n---\nb: [{Taints: x}]", `"x"`},
		{"not inside itself", "taints: {taints: 1}", `{"taints":1}`},
		{"a variant", "nodeTaints: 1", "1"},
		{"the name before a variant", "nodeTaints: 1\ntaints: 2", "2"},
		{"not a label", "labels: {taints: x}", ""},
		{"a list among labels", "labels: {taints: []}", "[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := taints.Find(roots(t, c.text))
			require.Nil(t, err)
			if c.want == "" {
				require.Nil(t, got)
				return
			}
			require.Equal(t, c.want, got.JSON())
		})
	}
}

func TestFindRefusesSeveral(t *testing.T) {
	_, err := taints.Find(roots(t, strings.Repeat("- taints: 1\n", 7)))
	require.NotNil(t, err)
	require.ErrorIs(t, err.Err, taints.Ambiguous)
	require.Equal(t, 14, err.At, "the second key")
	require.Equal(t, "ambiguous: there are several taints keys "+
		"([0].taints, [1].taints, [2].taints, [3].taints, [4].taints); give only the part that is meant", err.Message())
}

func TestUnread(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"a variant", "taints: x\npool: {nodeTaints: a}", []string{"pool.nodeTaints"}},
		{"not the one that was found", "nodeTaints: x", nil},
		{"not another key", "taints: x\nreplicas: 1", nil},
		{"not a label", "taints: x\nlabels: {nodeTaints: a}", nil},
		{"not one that holds nothing", "taints: x\nnodeTaints: []\nstartupTaints: ' '", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			documents := roots(t, c.text)
			found, err := taints.Find(documents)
			require.Nil(t, err)

			require.Equal(t, c.want, taints.Unread(documents, found))
		})
	}
}

func TestEndsIn(t *testing.T) {
	for _, key := range []string{"startupTaints", "node_taints", "node-taints", "NODE_TAINTS"} {
		require.True(t, EndsIn(key, "taints"), key)
	}
	for _, key := range []string{"taints", "Taints", "a", "restaints", "node_labels"} {
		require.False(t, EndsIn(key, "taints"), key)
	}
}
