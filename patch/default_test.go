package patch_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/patch"
)

func TestDefault(t *testing.T) {
	for name, c := range map[string]struct{ have, defaults, want string }{
		"all is a gap":          {"", "a|b=c|d", "a|b=c|d"},
		"seconds win":           {"a:NoExecute:5", "b,a:NoExecute:9", "a:NoExecute:5,b"},
		"values win":            {"|a=1", "|a=2,b=3", "|a=1,b=3"},
		"affinity wins":         {"||x", "||y", "||x"},
		"affinity beats labels": {"||zone=a", "|zone=b,os=linux", "|os=linux|zone=a"},
		"labels beat affinity":  {"|zone=a", "||zone=b", "|zone=a"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := placement(c.have).PodSpec()
			_, err := patch.EditSpec(spec, patch.Default(placement(c.defaults)))
			require.NoError(t, err)
			require.Equal(t, placement(c.want), patch.PlacementOf(spec))
		})
	}
}

func TestChain(t *testing.T) {
	spec := placement("a|k=v").PodSpec()
	reset := func(p *patch.Placement) error { p.NodeSelector = nil; return nil }
	set := func(p *patch.Placement) error { p.NodeSelector["x"] = "y"; return nil }
	_, err := patch.EditSpec(spec, patch.Chain(remove("a"), add("b"), reset, set))
	require.NoError(t, err)
	require.Equal(t, placement("b|x=y"), patch.PlacementOf(spec))

	_, err = patch.EditSpec(spec, patch.Chain(add("c"), nil))
	require.Error(t, err)
	require.Equal(t, placement("b|x=y"), patch.PlacementOf(spec))
}

func TestPodSpecsShareNothing(t *testing.T) {
	p := placement("a|b=c|d")
	spec := p.PodSpec()
	back := patch.PlacementOf(spec)
	spec.Tolerations[0].Key = "changed"
	spec.NodeSelector["b"] = "changed"
	*spec.Affinity.NodeAffinity = corev1.NodeAffinity{}
	require.Equal(t, []patch.Placement{placement("a|b=c|d"), placement("a|b=c|d")}, []patch.Placement{p, back})
	require.Zero(t, patch.PlacementOf(nil))
	require.Equal(t, &corev1.PodSpec{}, patch.Placement{}.PodSpec())
}
