package room

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func claim(pods int, asks trait, nodes ...int) Claim {
	return Claim{Needs: app("web", asks).Needs, Pods: pods, Nodes: setOf(nodes...)}
}

func TestShortages(t *testing.T) {
	ofCPU := func(needed, free int64, claims ...int) Shortage {
		return Shortage{Needed: Request{"cpu", needed}, Free: Request{"cpu", free}, Claims: claims}
	}
	both := requests("cpu", "3", "memory", "3Gi")

	for name, c := range map[string]struct {
		residents []Resident
		claims    []Claim
		want      []Shortage
	}{
		"no claims":                      {},
		"just enough":                    {claims: []Claim{claim(3, cpu("1"), a1), claim(1, cpu("1"), a1)}},
		"too little":                     {claims: []Claim{claim(3, cpu("1"), a1), claim(2, cpu("1"), a1)}, want: []Shortage{ofCPU(5000, 4000, 0, 1)}},
		"one claim competes with nobody": {claims: []Claim{claim(5, cpu("1"), a1), claim(1, requests("memory", "1"), a1)}},
		"one has somewhere else to go":   {claims: []Claim{claim(3, cpu("1"), a1), claim(2, cpu("1"), a1, b1)}},
		"room for others hides nothing": {
			claims: []Claim{claim(1, cpu("1"), a1, b1, c1), claim(1, cpu("3"), a1), claim(1, cpu("3"), a1)},
			want:   []Shortage{ofCPU(6000, 4000, 1, 2)},
		},
		"nodes that overlap": {
			claims: []Claim{claim(7, cpu("1"), a1, b1), claim(7, cpu("1"), b1, c1)},
			want:   []Shortage{ofCPU(14000, 12000, 0, 1)},
		},
		"a claim is named once, in the widest": {
			claims: []Claim{claim(2, both, a1), claim(1, both, a1), claim(1, cpu("1"), a1, b1)},
			want:   []Shortage{ofCPU(10000, 8000, 0, 1, 2)},
		},
		"two apart": {
			claims: []Claim{claim(1, cpu("3"), a1), claim(1, cpu("3"), a1), claim(2, cpu("3"), b1), claim(1, cpu("3"), b1), claim(1, cpu("1"), c1, a2)},
			want:   []Shortage{ofCPU(9000, 4000, 2, 3), ofCPU(6000, 4000, 0, 1)},
		},
		"no pod gives way, and an overcommitted node takes nothing from the rest": {
			residents: []Resident{
				on(a1, app("db", cpu("9"))), on(b1, app("db", cpu("1"), priority(-1))), on(b1, app("db", cpu("1"))).as(Moving),
			},
			claims: []Claim{claim(2, cpu("1"), a1, b1), claim(2, cpu("1"), a1, b1)},
			want:   []Shortage{ofCPU(4000, 3000, 0, 1)},
		},
		"sums do not overflow": {
			claims: []Claim{claim(9, cpu("1e30"), a1), claim(9, cpu("1e30"), a1)},
			want:   []Shortage{ofCPU(plenty, 4000, 0, 1)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, scene{residents: c.residents}.snapshot().Shortages(c.claims))
		})
	}
}

func TestTheLargestContestsAreTried(t *testing.T) {
	const nodes = 2 * mostContests
	only := func(node, pods int) Claim {
		c := Claim{Needs: app("web", cpu("1")).Needs, Pods: pods, Nodes: NewNodeSet(nodes)}
		c.Nodes.Add(node)

		return c
	}

	var s scene
	var claims []Claim
	for node := range nodes {
		s.nodes = append(s.nodes, Node{Allocatable: Amounts{"cpu": 2000}})
		claims = append(claims, only(node, 1))
	}
	claims = append(claims, only(nodes-1, 1), only(nodes-1, 1))

	want := Shortage{
		Needed: Request{"cpu", 3000},
		Free:   Request{"cpu", 2000},
		Claims: []int{nodes - 1, nodes, nodes + 1},
	}
	require.Equal(t, []Shortage{want}, s.snapshot().Shortages(claims))
}
