package fleet_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// world is a random cluster of live Pods, which admission has dealt with already.
type world struct {
	nodes   []*corev1.Node
	pods    []*corev1.Pod
	cluster *fleet.Cluster
}

func newWorld(t *testing.T, g *tolerationtest.Generator, r *rand.Rand) world {
	w := world{cluster: &fleet.Cluster{Features: toleration.Features{ComparisonOperators: true}}}
	var objects []runtime.Object
	for i := range 4 + r.IntN(12) {
		node := g.Node()
		if i > 0 && r.IntN(2) == 0 {
			node.Spec = w.nodes[r.IntN(i)].Spec
		}
		node.Name = fmt.Sprint("node-", i)
		metav1.SetMetaDataLabel(&node.ObjectMeta, "picked", fmt.Sprint(i%2))
		w.nodes = append(w.nodes, node)
		objects = append(objects, node)
	}
	for i := range 10 {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("pod-", i), UID: "live"}, Spec: *g.PodSpec()}
		if i > 0 && r.IntN(3) == 0 {
			pod.Spec = w.pods[i-1].Spec // a replica
		}
		if r.IntN(2) == 0 {
			pod.Spec.NodeName = w.nodes[r.IntN(len(w.nodes))].Name
		}
		w.pods = append(w.pods, pod)
		objects = append(objects, pod)
	}
	_, err := w.cluster.Add(objects...)
	require.NoError(t, err)
	return w
}

// Law 12, for Explain: judging nodes by their classes gives what judging each does.
func FuzzExplain(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		w := newWorld(t, g, rand.New(rand.NewPCG(seed, 12)))
		for i, e := range slices.Collect(w.cluster.Explain()) {
			if w.pods[i].Spec.NodeName != "" {
				continue
			}
			results := map[string]match.Result{}
			var eligible, discouraged, evicting []string
			for _, node := range w.nodes {
				r := match.Explain(&w.pods[i].Spec, node)
				results[node.Name] = r
				if !r.Eligible() {
					continue
				}
				eligible = append(eligible, node.Name)
				if len(r.Discouraged) > 0 {
					discouraged = append(discouraged, node.Name)
				}
				if eviction, evicts := match.Evicts(w.pods[i].Spec.Tolerations, node.Spec.Taints); evicts {
					evicting = append(evicting, fmt.Sprint(node.Name, " ", int64(eviction.After.Seconds())))
				}
			}
			require.Equal(t, eligible, e.Eligible)
			require.Equal(t, discouraged, e.Discouraged)
			var evictions []string
			for _, eviction := range e.Evictions {
				for _, node := range eviction.Nodes {
					evictions = append(evictions, fmt.Sprint(node, " ", eviction.AfterSeconds))
				}
			}
			require.ElementsMatch(t, evicting, evictions)
			grouped := 0
			for _, group := range e.Groups {
				requireCommonReasons(t, group, results)
				grouped += len(group.Nodes)
			}
			require.Equal(t, len(w.nodes), grouped+len(eligible))
		}
	})
}

// ExplainNearest looks at few of the nodes, and still gives the start of what Explain gives.
func FuzzExplainNearest(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		w := newWorld(t, g, rand.New(rand.NewPCG(seed, 12)))
		most := 1 + int(seed%3)

		want := slices.Collect(w.cluster.Explain())
		for i := range want {
			e := &want[i]
			requireDistinctGroups(t, e.Groups)

			e.OmittedGroups = max(len(e.Groups)-most, 0)
			e.Groups = slices.Clone(e.Groups[:len(e.Groups)-e.OmittedGroups])
			for j := range e.Groups {
				group := &e.Groups[j]
				group.OmittedNodes = max(len(group.Nodes)-most, 0)
				group.Nodes = group.Nodes[:len(group.Nodes)-group.OmittedNodes]
			}
		}

		require.Equal(t, want, slices.Collect(w.cluster.ExplainNearest(most)))
	})
}

// requireDistinctGroups fails if nodes that fail alike are in two groups.
func requireDistinctGroups(t *testing.T, groups []fleet.Group) {
	var seen []string
	for _, group := range groups {
		text := group.Meant.String()
		for _, r := range group.Reasons {
			r.Hint = ""
			text += "\n" + r.Field + r.String()
		}

		require.NotContains(t, seen, text)
		seen = append(seen, text)
	}
}

func requireCommonReasons(t *testing.T, group fleet.Group, results map[string]match.Result) {
	name := func(r match.Reason) string {
		r.Hint = ""
		return r.Field + r.String()
	}
	hints := map[string]string{}
	for i, node := range group.Nodes {
		require.Len(t, results[node].Reasons, len(group.Reasons))
		for _, r := range results[node].Reasons {
			if i > 0 && hints[name(r)] != r.Hint {
				r.Hint = ""
			}
			hints[name(r)] = r.Hint
		}
	}
	got := map[string]string{}
	for _, r := range group.Reasons {
		got[name(r)] = r.Hint
	}
	require.Equal(t, hints, got)
}

// Law 12, for Impact: it gives what a plain loop over Explain and Evicts does on the changed nodes.
func FuzzImpact(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 12))
		w := newWorld(t, g, r)
		change := fleet.NodeChange{
			Selector: nodeselector.Labels{
				"picked": "0",
			},
			AddTaints:    g.Taints(),
			RemoveTaints: w.nodes[r.IntN(4)].Spec.Taints,
			SetLabels:    g.Node().Labels,
			RemoveLabels: slices.Collect(maps.Keys(g.Node().Labels)),
			Cordon:       r.IntN(8) == 0,
		}
		changed := map[string]*corev1.Node{}
		for _, node := range w.nodes {
			changed[node.Name] = applied(change, node)
		}
		want := map[string]fleet.Affected{}
		for _, pod := range w.pods {
			if a := w.byHand(pod, changed); a.Before != a.After || len(a.Evictions) > 0 {
				want[pod.Name] = a
			}
		}
		impact, err := w.cluster.Impact(change)
		if err != nil {
			require.ErrorContains(t, err, "changes nothing")
		}
		got := map[string]fleet.Affected{}
		for _, a := range impact.Workloads {
			if a.Before == a.After && len(a.Evictions) == 0 {
				require.Equal(t, finding.StrandedLater, a.Notes[0].Code)
				continue
			}

			got[a.Workload.Name] = fleet.Affected{
				Before:    a.Before,
				After:     a.After,
				Evictions: append([]fleet.PodEviction(nil), a.Evictions...),
			}
			if pod := w.pods[a.Workload.Name[len("pod-")]-'0']; len(a.SparedBy) > 0 {
				_, evicts := match.Evicts(toleration.List(pod.Spec.Tolerations).Merge(a.SparedBy), change.AddTaints)
				require.False(t, evicts, "%v does not spare %v", a.SparedBy, pod.Spec.Tolerations)
			}
		}
		require.Equal(t, want, got)
	})
}

func applied(change fleet.NodeChange, node *corev1.Node) *corev1.Node {
	node = node.DeepCopy()
	if node.Labels["picked"] == "0" {
		node.Spec.Taints = toleration.Taints(node.Spec.Taints).Without(change.RemoveTaints).Merge(change.AddTaints)
		maps.DeleteFunc(node.Labels, func(key, _ string) bool { return slices.Contains(change.RemoveLabels, key) })
		maps.Copy(node.Labels, change.SetLabels)
		node.Spec.Unschedulable = node.Spec.Unschedulable || change.Cordon
	}
	return node
}

func (w world) byHand(pod *corev1.Pod, changed map[string]*corev1.Node) (a fleet.Affected) {
	for _, node := range w.nodes {
		if match.Explain(&pod.Spec, node).Eligible() {
			a.Before++
		}
		if match.Explain(&pod.Spec, changed[node.Name]).Eligible() {
			a.After++
		}
		was, wasEvicted := match.Evicts(pod.Spec.Tolerations, node.Spec.Taints)
		now, evicted := match.Evicts(pod.Spec.Tolerations, changed[node.Name].Spec.Taints)
		if pod.Spec.NodeName == node.Name && evicted &&
			(!wasEvicted || was.After > 0 && hasUntoleratedNoExecute(pod, changed[node.Name])) {
			a.Evictions = []fleet.PodEviction{
				{Pod: pod.Name, Node: node.Name, AfterSeconds: int64(now.After.Seconds())},
			}
		}
	}
	return a
}

// hasUntoleratedNoExecute reports whether a Pod is deleted without a timer. One that is running is never restarted.
func hasUntoleratedNoExecute(pod *corev1.Pod, node *corev1.Node) bool {
	untolerated := toleration.List(pod.Spec.Tolerations).Untolerated(node.Spec.Taints)

	return slices.ContainsFunc(untolerated, func(t corev1.Taint) bool { return t.Effect == toleration.NoExecute })
}

// No text makes Read, or a question about what it has read, panic.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{twoNodes + daemonSet, pools + deployment("{nodeSelector: {a: b}}"), admissionObjects + twoNodes} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var c fleet.Cluster
		_, err := c.Read("", strings.NewReader(text), fleet.Everything)
		_, workloads := c.Size()
		require.Len(t, slices.Collect(c.Explain()), workloads)
		_, impactErr := c.Impact(
			fleet.NodeChange{Selector: nodeselector.Labels{"pool": "a"}, RemoveLabels: []string{"pool"}},
		)
		require.False(t, err != nil && impactErr == nil, "an error leaves the cluster empty")
	})
}
