package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
)

// What is worked out once must not be worked out again for each pod. Allocations show that
// on any machine. Each row has some workloads on a small cluster and on one ten times its size.
func TestWorkIsShared(t *testing.T) {
	const workloads = 30

	replicas := func(i int) string {
		return livePod(fmt.Sprint("p", i), fmt.Sprint("ReplicaSet/w", i), "{nodeName: a0, "+asking("1m")+"}")
	}
	templates := func(i int) string {
		return controllerWith("Deployment", fmt.Sprint("w", i), "", "{"+asking("1m")+"}")
	}
	unlike := func(i int) string {
		return livePod(
			fmt.Sprint("p", i),
			"",
			fmt.Sprintf("{tolerations: [{key: k%d, operator: Exists}], nodeSelector: {pool: z}}", i),
		)
	}

	impact := func(cluster *fleet.Cluster) {
		_, err := cluster.Impact(fleet.NodeChange{Nodes: list("a0"), Drain: true})
		require.NoError(t, err)
	}
	explainAll := func(cluster *fleet.Cluster) { require.NotEmpty(t, slices.Collect(cluster.ExplainNearest(1))) }

	for _, c := range []struct {
		name     string
		workload func(i int) string
		hasPools bool
		ask      func(*fleet.Cluster)
	}{
		{"impact on Pods of many controllers", replicas, true, impact},
		{"impact on templates", templates, true, impact},
		{"explain for templates", templates, true, explainAll},
		{"explain for unlike pods", unlike, false, explainAll},
	} {
		t.Run(c.name, func(t *testing.T) {
			allocations := func(size, count int) float64 {
				var text strings.Builder
				for i := range size {
					text.WriteString(sizedNode(fmt.Sprint("a", i)))
					if c.hasPools {
						text.WriteString(nodePool(fmt.Sprint("k", i), "replicas: 1", ""))
					}
				}
				for i := range count {
					text.WriteString(c.workload(i))
				}
				cluster := read(t, text.String())

				return testing.AllocsPerRun(1, func() { c.ask(cluster) })
			}
			forEach := func(size int) float64 { return (allocations(size, workloads+1) - allocations(size, 1)) / workloads }

			require.Less(t, forEach(20), forEach(2)+9, "each further workload allocates for each node")
		})
	}
}

func TestAPoolThatDoesNotChangeIsJudgedOnce(t *testing.T) {
	var objects string
	for i := range 10 {
		objects += nodePool(fmt.Sprint("k", i), "", "")
	}

	allocations := func(ch fleet.NodeChange) float64 {
		text := objects + twoNodes
		for i := range 20 {
			text += livePod(fmt.Sprint("p", i), "", fmt.Sprintf("{tolerations: [{key: k%d, operator: Exists}]}", i))
		}
		cluster := read(t, text)

		return testing.AllocsPerRun(1, func() {
			_, err := cluster.Impact(ch)
			require.NoError(t, err)
		})
	}

	ofNode := fleet.NodeChange{Nodes: list("a1"), SetLabels: nodeselector.Labels{"new": "1"}}
	ofPools := ofNode
	for i := range 10 {
		ofPools.Nodes = append(ofPools.Nodes, fmt.Sprint("pool/k", i))
	}
	require.Less(t, allocations(ofNode), 0.75*allocations(ofPools))
}

// The second Pod is read as the first was, so they share the memory of one placement.
func TestReplicasShareWhatTheyHaveInCommon(t *testing.T) {
	spec := "{tolerations: [{key: a, operator: Gt, value: '1'}]}"

	explained := slices.Collect(read(t, livePod("p", "", spec)+livePod("q", "", spec)).Explain())
	require.Same(t, &explained[0].Ignored[0], &explained[1].Ignored[0])
}

func TestExplainLooksAtTheNeighboursOnce(t *testing.T) {
	allocations := func(count int) float64 {
		text := sizedNode("a1")
		for i := range count {
			text += livePod(fmt.Sprint("p", i), "", "{}") + livePod(fmt.Sprint("q", i), "", "{nodeName: a1}")
		}
		cluster := read(t, text)

		return testing.AllocsPerRun(1, func() { require.NotEmpty(t, slices.Collect(cluster.Explain())) })
	}

	require.Less(t, allocations(40), 5*allocations(10))
}
