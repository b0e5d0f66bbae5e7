package room

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone
)

// The nodes of a scene that names none. Each has 4 CPU and 4Gi of memory.
const (
	a1 = iota // in zone a
	a2        // in zone a
	b1        // in zone b
	c1        // in zone c
	zoneless
)

func usualNodes() []Node {
	var nodes []Node
	for _, name := range []string{"a1", "a2", "b1", "c1", "zoneless"} {
		nodes = append(nodes, Node{
			Labels:      map[string]string{host: name, zone: name[:1]},
			Allocatable: Amounts{"cpu": 4000, "memory": 4 << 30, "pods": 10},
		})
	}
	delete(nodes[zoneless].Labels, zone)

	return nodes
}

// scene is a snapshot, and a question about it.
type scene struct {
	nodes      []Node
	residents  []Resident
	namespaces map[string]labels.Set
	// preemptedBelow is the priority of some other pod that may preempt on a node.
	preemptedBelow map[int]int32

	pods     []*Pod
	volumes  []*Volume
	replaces []int
	preempts bool
	// tainted and unselected are the nodes that the pods' tolerations and selector rule out.
	tainted, unselected []int
}

func (s scene) snapshot() *Snapshot {
	if s.nodes == nil {
		s.nodes = usualNodes()
	}

	snapshot := NewSnapshot(s.nodes, s.residents, s.namespaces)
	for node, priority := range s.preemptedBelow {
		snapshot.AllowForPreemption(setOf(node), priority)
	}

	return snapshot
}

func (s scene) question() Question {
	allowed := func(byLabels, byTaints bool) NodeSet {
		set := setOf()
		for node := range cmp.Or(len(s.nodes), zoneless+1) {
			isOut := byLabels && slices.Contains(s.unselected, node) || byTaints && slices.Contains(s.tainted, node)
			if !isOut {
				set.Add(node)
			}
		}

		return set
	}

	return Question{Pods: s.pods, Volumes: s.volumes, Replaces: s.replaces, Preempts: s.preempts, Allowed: allowed}
}

func setOf(nodes ...int) NodeSet {
	set := NewNodeSet(zoneless + 1)
	for _, node := range nodes {
		set.Add(node)
	}

	return set
}

// allBut returns the usual nodes, less some.
func allBut(nodes ...int) []int {
	return slices.DeleteFunc(
		[]int{a1, a2, b1, c1, zoneless},
		func(node int) bool { return slices.Contains(nodes, node) },
	)
}

// obstaclesCase is what the scheduler would say of one pod right now.
type obstaclesCase struct {
	scene
	want      []Refused
	notJudged []string
}

func runObstacles(t *testing.T, cases map[string]obstaclesCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			snapshot := c.snapshot()

			// The second answer comes from the indexes that the first has built.
			for range 2 {
				refused, notJudged := snapshot.Obstacles(c.question())
				require.Equal(t, c.want, refused)
				require.Equal(t, c.notJudged, notJudged)
			}
		})
	}
}

// shortfallCase is how many of some pods are sure to find no node.
type shortfallCase struct {
	scene
	want Shortfall
}

func runShortfall(t *testing.T, cases map[string]shortfallCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, c.want, c.snapshot().Shortfall(c.question()))
		})
	}
}

func refuses(o Obstacle, nodes ...int) []Refused {
	return []Refused{{Obstacle: o, Nodes: nodes}}
}

func short(pods int, obstacles ...Obstacle) Shortfall {
	return Shortfall{Pods: pods, Obstacles: obstacles}
}

// trait is one part of a pod.
type trait func(*corev1.Pod)

// app returns a pod of the namespace "shop", with the label app.
func app(name string, traits ...trait) *Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Labels: map[string]string{"app": name}}}
	pod.Spec = corev1.PodSpec{
		Priority:   new(int32),
		Containers: []corev1.Container{{Name: "main"}},
		Affinity:   &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}, PodAntiAffinity: &corev1.PodAntiAffinity{}},
	}
	for _, add := range traits {
		add(pod)
	}

	needs, err := NeedsOf(pod)
	if err != nil {
		panic(err)
	}

	return &Pod{Namespace: pod.Namespace, Labels: pod.Labels, Priority: *pod.Spec.Priority, Needs: needs}
}

func replicas(count int, name string, traits ...trait) []*Pod {
	return slices.Repeat([]*Pod{app(name, traits...)}, count)
}

func one(name string, traits ...trait) []*Pod {
	return replicas(1, name, traits...)
}

func on(node int, pod *Pod) Resident {
	return Resident{Pod: pod, Node: node}
}

func (r Resident) as(presence Presence) Resident {
	r.Presence = presence

	return r
}

func in(namespace string) trait {
	return func(pod *corev1.Pod) { pod.Namespace = namespace }
}

func labelled(key, value string) trait {
	return func(pod *corev1.Pod) { pod.Labels[key] = value }
}

func priority(value int32) trait {
	return func(pod *corev1.Pod) { pod.Spec.Priority = &value }
}

// list takes names and amounts in turn.
func list(pairs ...string) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	for pair := range slices.Chunk(pairs, 2) {
		amounts[corev1.ResourceName(pair[0])] = resource.MustParse(pair[1])
	}

	return amounts
}

func requests(pairs ...string) trait {
	return func(pod *corev1.Pod) { pod.Spec.Containers[0].Resources.Requests = list(pairs...) }
}

func cpu(amount string) trait {
	return requests("cpu", amount)
}

func opens(ports ...corev1.ContainerPort) trait {
	return func(pod *corev1.Pod) { pod.Spec.Containers[0].Ports = ports }
}

func selecting(key, value string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: value}}
}

func termFor(app, topologyKey string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: selecting("app", app), TopologyKey: topologyKey}
}

func near(terms ...corev1.PodAffinityTerm) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms
	}
}

func awayFrom(terms ...corev1.PodAffinityTerm) trait {
	return func(pod *corev1.Pod) {
		pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = terms
	}
}

// spreads adds a constraint with a skew of one, unless c says otherwise.
func spreads(app, topologyKey string, c corev1.TopologySpreadConstraint) trait {
	c.TopologyKey = topologyKey
	c.MaxSkew = cmp.Or(c.MaxSkew, 1)
	c.WhenUnsatisfiable = cmp.Or(c.WhenUnsatisfiable, corev1.DoNotSchedule)
	c.LabelSelector = cmp.Or(c.LabelSelector, selecting("app", app))

	return func(pod *corev1.Pod) {
		pod.Spec.TopologySpreadConstraints = append(pod.Spec.TopologySpreadConstraints, c)
	}
}

type constraint = corev1.TopologySpreadConstraint

func lacks(amounts string, names ...corev1.ResourceName) Obstacle {
	return Obstacle{Cause: Resources, Reason: "there is no room for " + amounts, Lacks: names}
}

func pointer[T any](value T) *T {
	return &value
}
