package render

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

type target = workload.Target

// placement returns tolerations for some keys, and a node selector such as "a=b".
func placement(selector string, keys ...string) codec.Placement {
	var p codec.Placement
	for _, key := range keys {
		p.Tolerations = append(p.Tolerations, toleration.List{{Key: key}}...)
	}
	if selector != "" {
		p.NodeSelector = nodeselector.MustParse(selector)
	}
	return p
}

func withAffinity(p codec.Placement) codec.Placement {
	p.NodeAffinity = nodeselector.MustParse("zone=a").Requirements().Affinity()
	return p
}

func tolerate(key string) workload.Change {
	return func(p *codec.Placement) error {
		p.Tolerations = append(p.Tolerations, placement("", key).Tolerations...)
		return nil
	}
}

// replaceSelector makes "a=b" the whole node selector.
func replaceSelector(p *codec.Placement) error {
	p.NodeSelector = placement("a=b").NodeSelector
	return nil
}

func clearAll(p *codec.Placement) error {
	*p = codec.Placement{}
	return nil
}

func keepAll(*codec.Placement) error { return nil }

func refuse(*codec.Placement) error { return errors.New("the change refuses") }

func renderBlind(t *testing.T, format string, p codec.Placement, targets ...target) (string, error) {
	t.Helper()
	f, err := Lookup(format)
	require.NoError(t, err)
	return f.Blind(workload.Scope{Targets: targets}, p)
}

func renderMerged(t *testing.T, format, current string, c workload.Change, targets ...target) (string, error) {
	t.Helper()
	f, err := Lookup(format)
	require.NoError(t, err)
	pass, err := workload.NewPass(workload.Scope{
		Targets:                targets,
		Origin:                 workload.NamedFile,
		PathsArePrefixes:       strings.HasPrefix(format, "helm"),
		TargetsAreDestinations: format == "namespace",
	})
	require.NoError(t, err)
	file, err := workload.Open([]byte(current))
	require.NoError(t, err)
	return f.Merged(pass, file, c)
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	d, err := tree.Parse(text)
	require.Nil(t, err)
	return d.Root
}

func TestLookupAdvises(t *testing.T) {
	_, err := Lookup("kustomise")
	require.EqualError(t, err, `unknown format "kustomise"; did you mean "kustomize"?`)

	_, err = Lookup("xml")
	require.ErrorContains(t, err, `unknown format "xml"; use strategic, merge, json,`)
}
