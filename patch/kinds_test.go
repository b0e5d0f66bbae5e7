package patch_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Each manifest in testdata/kinds was written from its project's schema, and not
// from the table. It has one of these marks wherever the kind has that field.
var marks = []struct {
	field, mark string
	marked      patch.Placement
	added       patch.Placement
}{
	{"tolerations", "key: here", placement("here"), placement("added")},
	{"nodeSelector", `here: "1"`, placement("|here=1"), placement("|added=1")},
	{"nodeAffinity", "weight: 1", patch.Placement{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 1}},
	}}, placement("||added")},
}

func TestEveryKind(t *testing.T) {
	files, err := filepath.Glob("testdata/kinds/*.yaml")
	require.NoError(t, err)
	covered := map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		src := string(text)
		covered[decode(t, src).GroupVersionKind().GroupKind().String()] = true
		for _, m := range marks {
			t.Run(filepath.Base(file)+"/"+m.field, func(t *testing.T) {
				places := strings.Count(src, m.mark)
				if places == 0 {
					_, _, err := patch.EditYAML(text, patch.Add(m.added))
					require.ErrorIs(t, err, errors.ErrUnsupported)
					return
				}
				require.NotContains(t, edit(t, src, patch.Remove(m.marked)), m.mark, "the table misses a place")
				out := edit(t, src, patch.Add(m.added))
				require.Equal(t, places, strings.Count(out, "added"), "the table has a place too many")
				require.Equal(t, src, edit(t, out, patch.Remove(m.added)))

				findings, err := patch.Check(text, toleration.Features{})
				require.NoError(t, err)
				require.Empty(t, findings)
			})
		}
	}
	for _, k := range new(site.Catalog).Kinds() {
		name := schema.FromAPIVersionAndKind(k.APIVersion, k.Name).GroupKind().String()
		require.True(t, covered[name], "%s needs a manifest in testdata/kinds", name)
	}
}
