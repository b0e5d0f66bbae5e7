package pool_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/nodeselector"
)

const (
	arch    = "kubernetes.io/arch"
	oldArch = "beta.kubernetes.io/arch"
)

func TestLabelsFor(t *testing.T) {
	const capacityType = "karpenter.sh/capacity-type"

	for _, c := range []struct {
		name                  string
		pool                  pool.Pool
		fixed, choices, asked string
		want                  string
		assumed               []string
	}{
		{name: "a fixed label stays", fixed: arch + "=amd64", asked: arch + "=arm64", want: arch + "=amd64"},
		{name: "a label that it never has", asked: "team=ml"},
		{name: "one of its choices", choices: "size in (m,s)", asked: "size in (l,s)", want: "size=s"},
		{name: "none of them", choices: "size in (m,s)", asked: "size=l", want: "size=m"},
		{name: "only what is asked for is chosen", choices: "size in (m,s)"},
		{name: "the lack of a label", choices: "size notin (l)", asked: "!size"},
		{name: "the least number that is left", choices: "cores>3", asked: "cores notin (4,5),cores<9", want: "cores=6"},
		{name: "an upper bound alone", choices: "cores<9", asked: "cores", want: "cores=0"},
		{name: "a label of the machine", asked: arch + "=arm64", want: arch + "=arm64", assumed: []string{arch}},
		{name: "which some pools choose", pool: pool.Pool{Chooses: true}, asked: arch + "=arm64", want: arch + "=arm64"},
		{name: "as they do the capacity type", pool: pool.Pool{Chooses: true}, asked: capacityType + "=spot,team=ml", want: capacityType + "=spot"},
		{name: "and others do not", asked: capacityType + "=spot"},
		{
			name: "a provider's label", pool: pool.Pool{Chooses: true, ProviderPrefixes: []string{"cloud.example/"}},
			asked: "cloud.example/family=m5", want: "cloud.example/family=m5", assumed: []string{"cloud.example/family"},
		},
		{
			name: "a likely label keeps its value", pool: pool.Pool{Likely: nodeselector.Labels{"role": "worker"}},
			asked: "role=infra", want: "role=worker", assumed: []string{"role"},
		},
		{name: "a hostname that no pod knows", asked: "kubernetes.io/hostname=n1", want: "kubernetes.io/hostname=new-node"},
		{name: "an old name follows the new one", fixed: arch + "=amd64", asked: oldArch + "=arm64", want: arch + "=amd64," + oldArch + "=amd64"},
		{name: "unless the pool fixes it", fixed: arch + "=amd64," + oldArch + "=own", asked: oldArch, want: arch + "=amd64," + oldArch + "=own"},
		{name: "or chooses it", choices: oldArch + " in (a,b)", asked: oldArch + "=b", want: oldArch + "=b"},
		{
			name: "a renamed role is not given under both names", fixed: "node-role.kubernetes.io/control-plane=",
			asked: "node-role.kubernetes.io/master", want: "node-role.kubernetes.io/control-plane=",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.pool.Labels = nodeselector.Labels{}
			maps.Copy(c.pool.Labels, nodeselector.MustParse(c.fixed))
			c.pool.Choices = requirements(t, c.choices)

			labels, assumed := c.pool.LabelsFor(requirements(t, c.asked))
			require.Equal(t, nodeselector.MustParse(c.want).String(), labels.String())
			require.Equal(t, c.assumed, assumed)
		})
	}
}

func TestMentionsAndOffer(t *testing.T) {
	p := pool.Pool{
		Labels:  nodeselector.Labels{arch: "amd64"},
		Choices: requirements(t, arch+" in (amd64),size in (m,s)"),
	}

	for _, c := range []struct {
		key         string
		isMentioned bool
		offer       string
	}{
		{arch, true, ""},
		{oldArch, true, ""},
		{"size", true, "size in (m,s)"},
		{"team", false, ""},
	} {
		require.Equal(t, c.isMentioned, p.Mentions(c.key), c.key)
		require.Equal(t, c.offer, p.Offer(c.key), c.key)
	}

	require.True(t, (&pool.Pool{Labels: nodeselector.Labels{"team": "ml"}}).Mentions("team"))
}
