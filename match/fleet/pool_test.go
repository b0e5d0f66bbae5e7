package fleet_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func TestPools(t *testing.T) {
	for _, c := range []struct {
		tolerations, requirements string
		want                      []string
	}{
		{"", "", list("k")},
		{"*", "", list("k", "e1", "e2", "o", "m")},
		{"os=win:NoSchedule,db", "", list("k", "e1", "o")},
		{"*", "team=infra", list("m")},
		{"*", "spot=true,alpha.eksctl.io/nodegroup-name=e1,alpha.eksctl.io/cluster-name=prod", list("e1")},
		{"*", "kops.k8s.io/instancegroup=o", list("o")},
		{"*", "karpenter.sh/nodepool=k,size in (m,l),cores=4,karpenter.sh/capacity-type=spot", list("k")},
		{"*", "eks.amazonaws.com/nodegroup,kubernetes.io/hostname", list("e2")},
		{"*", "topology.kubernetes.io/region=r2", list("k", "o", "m")},
		{"", "size=l", nil},
		{"", "size notin (s),size notin (m)", nil},
		{"", "!size", nil},
		{"", "cores<4", nil},
		{"", "cores<7,cores notin (4,5)", list("k")},
		{"", "unheard-of", nil},
		{"", "unheard-of notin (a),!other", list("k")},
		{"", "kubernetes.io/arch=arm64", nil},
		{"*", "kubernetes.io/os=linux,topology.kubernetes.io/zone=z3", list("k", "e1", "o", "m")},
		{"*", "node.kubernetes.io/instance-type=c5.large", list("k", "e2", "o", "m")},
	} {
		t.Run(c.tolerations+" "+c.requirements, func(t *testing.T) {
			requirements, err := nodeselector.ParseRequirements(c.requirements)
			require.NoError(t, err)

			placement := patch.Placement{
				Tolerations:  toleration.MustParseList(c.tolerations),
				NodeAffinity: requirements.Affinity(),
			}
			spec, err := json.Marshal(placement.PodSpec())
			require.NoError(t, err)

			e := explain(t, pools+deployment(string(spec)))
			require.Equal(t, 5, e.Pools)

			var got []string
			for _, name := range e.Eligible {
				require.True(t, fleet.IsPool(name))
				got = append(got, strings.TrimPrefix(name, "pool/"))
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestAPoolMakesTheNodeOfAnyTerm(t *testing.T) {
	sized := nodePool("k", "", "requirements: [{key: size, operator: In, values: [s, m]}]")
	either := func(first, second string) string {
		term := func(size string) string { return "{key: size, operator: In, values: [" + size + "]}" }

		return deployment("{" + requiring(term(first)+"]}, {matchExpressions: ["+term(second)) + "}")
	}

	require.True(t, explain(t, either("l", "m")+sized).Runs())
	require.True(t, explain(t, either("m", "l")+sized).Runs())
	require.False(t, explain(t, either("l", "xl")+sized).Runs())
}

func TestImpactOnPools(t *testing.T) {
	const (
		group = "---\n{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {name: g}, spec: {nodeLabels: {pool: a}}}\n"
		sizes = "requirements: [{key: size, operator: In, values: [s, m]}]"
	)

	lost := []fleet.Affected{{Workload: workloadNamed("Pod", "p"), Before: 1, PoolsBefore: 1, NoController: true}}
	selecting := func(labels string) string { return livePod("p", "", "{nodeSelector: {"+labels+"}}") }
	running := livePod("p", "ReplicaSet/w", "{nodeName: a1, tolerations: [{operator: Exists}]}")

	runImpactCases(t, nodeWith("b1", "", ""), []impactCase{
		{
			name:    "a taint",
			objects: nodePool("a", "", "") + selecting("pool: a"),
			taints:  "x:NoSchedule",
			want:    lost,
			harms:   true,
		},
		{
			name:    "another pool",
			objects: nodePool("a", "", "") + nodePool("b", "", "") + selecting("pool: b"),
			taints:  "x:NoSchedule",
		},
		{
			name:    "a label that it chooses goes",
			objects: nodePool("a", "", sizes) + selecting("size: m"),
			labels:  "size-",
			want:    lost,
			harms:   true,
		},
		{
			name:    "or is fixed",
			objects: nodePool("a", "", sizes) + selecting("size: m"),
			labels:  "size=s",
			want:    lost,
			harms:   true,
		},
		{
			name:    "another label leaves it the choice",
			objects: nodePool("a", "", sizes) + selecting("size: m"),
			labels:  "new=1",
		},
		{
			name:   "Karpenter replaces its nodes",
			labels: "new=1",
			harms:  true,
			objects: nodePool("a", "", "") +
				nodeWith("a1", "karpenter.sh/nodepool: a", "") +
				running +
				livePod("d", "DaemonSet/agent", "{nodeName: a1}") +
				daemonSet +
				livePod("q", "ReplicaSet/v", "{nodeName: b1}"),
			want: []fleet.Affected{
				{
					Workload:    workloadNamed("ReplicaSet", "w"),
					Before:      3,
					After:       3,
					PoolsBefore: 1,
					PoolsAfter:  1,
					Evictions:   atOnce("p"),
				},
			},
			warnings: []string{
				"Karpenter drains and replaces the nodes of a pool that changes, so their pods count as evicted: a",
			},
		},
		{
			name:    "kOps does not",
			objects: group + nodeWith("a1", "kops.k8s.io/instancegroup: g", "") + running,
			labels:  "new=1",
		},
	}, exceptAdvice())

	t.Run("nor does a cordon", func(t *testing.T) {
		objects := nodePool("a", "", "") + nodeWith("a1", "karpenter.sh/nodepool: a", "") + running
		impact := impactOf(t, objects, fleet.NodeChange{Nodes: list("pool/a"), Cordon: true})
		requireSame(t, fleet.Impact{Nodes: list("pool/a")}, impact)
	})
}

func TestAssume(t *testing.T) {
	cluster := read(t, deployment("{nodeSelector: {pool: gpu}}")+nodePool("k", "", ""))

	require.NoError(t, cluster.Assume("gpu", nodeselector.Labels{"pool": "gpu"}, nil))
	require.ErrorContains(t, cluster.Assume("gpu", nil, nil), `named "gpu" already`)
	require.ErrorContains(t, cluster.Assume("k", nil, nil), `named "k" already`)
	require.ErrorAs(t, cluster.Assume("bad", nodeselector.Labels{"a b": "c"}, nil), new(*field.Error))

	require.Equal(t, list("pool/gpu"), slices.Collect(cluster.Explain())[0].Eligible)
}

func TestPin(t *testing.T) {
	got, err := read(t, pools).Pin(nodeselector.Labels{"team": "db"})
	require.NoError(t, err)
	require.Equal(t, toleration.MustParseList("db=:NoSchedule"), got)

	_, err = read(t, nodePool("k", "limits: {cpu: 0}", "")).Pin(nodeselector.Labels{"pool": "k"})
	require.Error(t, err, "the pool makes no node")
}
