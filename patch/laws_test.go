package patch_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// decode reads a manifest as kubectl does.
func decode(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	var u unstructured.Unstructured
	require.NoError(t, utilyaml.Unmarshal([]byte(text), &u.Object), text)
	return &u
}

// Law 6: a second Add changes nothing.
func FuzzAddTwice(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		_, text := law.Manifest(g, seed)
		c := patch.Add(law.Placement(g))
		once := edit(t, text, c)
		require.Equal(t, once, edit(t, once, c))
		body, err := patch.Diff(decode(t, once), c, types.JSONPatchType, nil)
		require.NoError(t, err)
		require.Nil(t, body)
		require.Equal(t, strings.Count(text, "# above"), strings.Count(once, "# above"), "%s\n%s", text, once)
	})
}

// Law 7, less the patch libraries, which the conformance module adds: decoding
// EditYAML gives what EditObject does.
func FuzzEditsAgree(f *testing.F) {
	law.Check(f, 1000, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		object, text := law.Manifest(g, seed)
		u := decode(t, text)
		require.Equal(t, object, u.Object, text)
		c := law.Change(g, seed)
		changed, err := patch.EditObject(u, c, nil)
		require.NoError(t, err)
		out := edit(t, text, c)
		require.Equal(t, u, decode(t, out), "%s\n%s", text, out)
		require.Equal(t, changed, out != text)
		require.Equal(t, strings.Count(text, "# é, ]"), strings.Count(out, "# é, ]"), "%s\n%s", text, out)
		require.Equal(t, strings.Count(text, "# above"), strings.Count(out, "# above"), "%s\n%s", text, out)
	})
}

// Law 2 for manifests: no text causes a panic, and what is accepted stays readable.
func FuzzManifests(f *testing.F) {
	for _, m := range recorded.Manifests(f) {
		f.Add(m.Bytes())
	}
	for seed := range uint64(20) {
		_, text := law.Manifest(tolerationtest.NewGenerator(seed), seed)
		f.Add([]byte(text))
	}
	f.Add([]byte("tolerations: [{key: a}]\naffinity: {nodeAffinity: {}}\npatches:\n- patch: |\n    a: b\n"))
	f.Add([]byte("# \x11"))
	f.Fuzz(func(t *testing.T, src []byte) {
		_, checkErr := patch.Check(src, toleration.Features{})
		for _, c := range []patch.Change{add("a:NoExecute:5|b=c|d"), remove("a=b,a=|a=")} {
			if out, _, err := patch.EditYAML(src, c); err == nil {
				require.NoError(t, checkErr)
				require.Equal(t, string(out), edit(t, string(out), c))
			}
		}
		if p, err := patch.ParsePlacement(src); err == nil {
			require.Empty(t, p.Validate(nil, toleration.Features{ComparisonOperators: true}))
		}
		target := patch.Target{Kind: "Job"}
		if out, err := patch.EditKustomization(src, placement("a"), target); err == nil {
			again, err := patch.EditKustomization(out, placement("a"), target)
			require.NoError(t, err)
			require.Equal(t, string(out), string(again))
		}
	})
}

// Law 7 for EditSpec, which has a short way of its own.
func FuzzEditSpecAgrees(f *testing.F) {
	law.Check(f, 500, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		pod := &corev1.Pod{Spec: *g.PodSpec()}
		spec := pod.Spec.DeepCopy()
		c := law.Change(g, seed)
		want, err := patch.EditObject(pod, c, nil)
		require.NoError(t, err)
		got, err := patch.EditSpec(spec, c)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, &pod.Spec, spec)
	})
}
