package room

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

type requirement = corev1.NodeSelectorRequirement

func needing(terms ...[]requirement) *Volume {
	required := &corev1.NodeSelector{}
	for _, t := range terms {
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: t})
	}

	return NewVolume(nil, required)
}

func is(key string, values ...string) []requirement {
	return []requirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}}
}

func elsewhere(reason string) Obstacle {
	return Obstacle{Cause: Volumes, Reason: reason}
}

func TestAVolumeThatEveryNodeReaches(t *testing.T) {
	require.Nil(t, NewVolume(nil, nil))
	require.Nil(t, NewVolume(labels.Set{"team": "a", zone: ""}, nil))
	require.Nil(t, NewVolume(labels.Set{zone: "a____b"}, nil), "the scheduler ignores a list with a gap")
}

func TestAVolumeKeepsItsOwnTerms(t *testing.T) {
	given := is(zone, "a")
	volume := needing(given)
	given[0].Values[0] = "b"

	require.Equal(t, []corev1.NodeSelectorTerm{{MatchExpressions: is(zone, "a")}}, volume.Terms())
}

func TestVolumeAffinity(t *testing.T) {
	with := func(volumes ...*Volume) scene { return scene{pods: one("db"), volumes: volumes} }
	intricate := elsewhere("its volume's node affinity rules the node out")
	byName := &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: is("metadata.name", "a1")}},
	}

	runObstacles(t, map[string]obstaclesCase{
		"zones": {
			scene: with(needing(is(zone, "a", "b"))),
			want:  refuses(elsewhere("its volume is in zone a or b"), c1, zoneless),
		},
		"a local volume": {
			scene: with(needing(is(host, "b1"))),
			want:  refuses(elsewhere("its volume is on the node b1"), allBut(b1)...),
		},
		"some other label": {
			scene: with(needing(is("rack", "1"))),
			want:  refuses(elsewhere("its volume needs a node with rack in (1)"), allBut()...),
		},
		"either term": {
			scene: with(needing(is(zone, "a"), is(host, "b1"))),
			want:  refuses(intricate, c1, zoneless),
		},
		"both requirements": {
			scene: with(needing(append(is(zone, "a"), is(host, "a2")...))),
			want:  refuses(intricate, allBut(a2)...),
		},
		"not in a zone": {
			scene: with(
				needing([]requirement{{Key: zone, Operator: corev1.NodeSelectorOpNotIn, Values: []string{"a"}}}),
			),
			want: refuses(intricate, a1, a2),
		},
		"the scheduler does not match the node's name": {scene: with(NewVolume(nil, byName))},
		"two volumes": {
			scene: with(needing(is(zone, "a")), needing(is(host, "a2"))),
			want: []Refused{
				{Obstacle: elsewhere("its volume is on the node a2"), Nodes: []int{a1}},
				{Obstacle: elsewhere("its volume is in zone a"), Nodes: []int{b1, c1, zoneless}},
			},
		},
	})
}

func TestVolumeZoneLabels(t *testing.T) {
	const oldZone, region = corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyRegion

	for name, c := range map[string]struct {
		volume, node labels.Set
		reaches      bool
	}{
		"the same zone":                {volume: labels.Set{zone: "a"}, node: labels.Set{zone: "a"}, reaches: true},
		"another zone":                 {volume: labels.Set{zone: "a"}, node: labels.Set{zone: "b"}},
		"a regional disk":              {volume: labels.Set{zone: "a__b"}, node: labels.Set{zone: "b"}, reaches: true},
		"another region":               {volume: labels.Set{zone: "a", region: "x"}, node: labels.Set{zone: "a", region: "y"}},
		"a cluster without zones":      {volume: labels.Set{zone: "a"}, node: labels.Set{host: "a1"}, reaches: true},
		"a node with only a region":    {volume: labels.Set{zone: "a"}, node: labels.Set{region: "x"}},
		"an old volume on a new node":  {volume: labels.Set{oldZone: "a"}, node: labels.Set{zone: "a"}, reaches: true},
		"a new volume on an old node":  {volume: labels.Set{zone: "a"}, node: labels.Set{oldZone: "a"}},
		"the node's old label decides": {volume: labels.Set{oldZone: "a"}, node: labels.Set{oldZone: "b", zone: "a"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene{pods: one("db"), nodes: []Node{{Labels: c.node}}, volumes: []*Volume{NewVolume(c.volume, nil)}}
			refused, _ := s.snapshot().Obstacles(s.question())
			require.Equal(t, c.reaches, refused == nil)
		})
	}

	runObstacles(t, map[string]obstaclesCase{"in words": {
		scene: scene{pods: one("db"), volumes: []*Volume{NewVolume(labels.Set{zone: "a"}, nil)}},
		want:  refuses(elsewhere("its volume is in zone a"), b1, c1),
	}})
}
