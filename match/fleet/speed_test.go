package fleet_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func evictingZone() fleet.NodeChange {
	return fleet.NodeChange{
		Selector:  nodeselector.Labels{corev1.LabelTopologyZone: "z0"},
		AddTaints: toleration.Taints{{Key: "outage", Effect: corev1.TaintEffectNoExecute}},
	}
}

func busyObjects(nodes, pods int) []runtime.Object {
	var objects []runtime.Object
	for _, node := range law.BusyNodes(nodes) {
		objects = append(objects, &node)
	}
	for _, pod := range law.BusyPods(pods, nodes) {
		objects = append(objects, &pod)
	}

	return objects
}

func filledWith(b *testing.B, objects []runtime.Object) *fleet.Cluster {
	var cluster fleet.Cluster
	_, err := cluster.Add(objects...)
	require.NoError(b, err)

	return &cluster
}

// The cluster has 5,000 nodes and 50,000 Pods.
func BenchmarkLiveCluster(b *testing.B) {
	objects := busyObjects(5000, 50_000)
	cluster := filledWith(b, objects)

	change := evictingZone()
	change.Selector["pool"] = "p0"

	impact := func(b *testing.B) {
		_, err := cluster.Impact(change)
		require.NoError(b, err)
	}
	set := func(b *testing.B, event int) {
		_, err := cluster.Set(objects[event*7919%len(objects)])
		require.NoError(b, err)
	}

	b.Run("DeepCopy", func(b *testing.B) {
		copies := make([]runtime.Object, len(objects))
		for range b.N {
			for i, obj := range objects {
				copies[i] = obj.DeepCopyObject()
			}
		}
	})
	b.Run("Add", func(b *testing.B) {
		for range b.N {
			filledWith(b, objects)
		}
	})
	b.Run("Impact", func(b *testing.B) {
		for range b.N {
			impact(b)
		}
	})
	b.Run("Set", func(b *testing.B) {
		for event := range b.N {
			set(b, event)
		}
	})
	b.Run("SetAndImpact", func(b *testing.B) {
		for event := range b.N {
			set(b, event)
			impact(b)
		}
	})
}

// In each pair of events a Pod goes, and one comes with a name and a spec that were never seen.
func BenchmarkMillionEvents(b *testing.B) {
	const nodes = 5000

	for range b.N {
		objects := busyObjects(nodes, 50_000)
		cluster := filledWith(b, objects)
		pods := objects[nodes:]

		for pair := range 500_000 {
			pod, _ := pods[pair%len(pods)].(*corev1.Pod)
			require.NoError(b, cluster.Delete(pod))

			pod.Name = fmt.Sprint("new-", pair)
			pod.Spec.Tolerations[1].Key = pod.Name
			_, err := cluster.Set(pod)
			require.NoError(b, err)

			if events := 2 * (pair + 1); events == 200_000 || events == 600_000 || events == 1_000_000 {
				b.ReportMetric(heapInMB(), fmt.Sprintf("MB-after-%dk", events/1000))
			}
		}

		goruntime.KeepAlive(cluster)
		goruntime.KeepAlive(objects)
	}
}

func heapInMB() float64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)

	return float64(stats.HeapAlloc) / 1e6
}

// repeated returns a text for each number below n, in which # stands for the number.
func repeated(n int, text, separator string) string {
	all := make([]string, n)
	for i := range all {
		all[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}

	return strings.Join(all, separator)
}

func manyNodes(n int, spec string) string {
	const node = `{"apiVersion": "v1", "kind": "Node",
		"metadata": {"name": "n#", "labels": {"kubernetes.io/hostname": "n#", "topology.kubernetes.io/zone": "z0"}},
		"status": {"allocatable": {"cpu": "8", "pods": "110"}}, "spec": %s}`

	return repeated(n, fmt.Sprintf(node, spec), "\n")
}

func manyDeployments(n int, spec string) string {
	const deployment = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "w#"},
		"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "main"}], %s}}}}`

	return repeated(n, fmt.Sprintf(deployment, spec), "\n")
}

type growingInput struct {
	name string
	// size is that of the larger input.
	size      int
	text      func(n int) string
	forImpact bool
}

func growingInputs() []growingInput {
	return []growingInput{
		{name: "taint for each node", size: 5000, text: func(n int) string {
			return manyNodes(n, `{"taints": [{"key": "own", "value": "v#", "effect": "NoSchedule"}]}`) +
				manyDeployments(n, `"tolerations": [{"key": "own", "value": "v#"}]`)
		}},
		{name: "hostname for each workload", size: 5000, text: func(n int) string {
			return manyNodes(n, "{}") + manyDeployments(n, `"nodeSelector": {"kubernetes.io/hostname": "n#"}`)
		}},
		{name: "hostname and a common label", size: 5000, text: func(n int) string {
			const selector = `"nodeSelector": {"kubernetes.io/hostname": "n#", "topology.kubernetes.io/zone": "z0"}`

			return manyNodes(n, "{}") + manyDeployments(n, selector)
		}},
		{name: "term for every other node", size: 5000, text: func(n int) string {
			const term = `{"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["n#"]}]}`

			return manyNodes(n, "{}") + manyDeployments(1, `"affinity": {"nodeAffinity": {
				"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [`+repeated(n/2, term, ",")+`]}}}`)
		}},
		{name: "tolerations and a default", size: 10_000, text: func(n int) string {
			const namespace = `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "annotations": {
				"scheduler.alpha.kubernetes.io/defaultTolerations": "[{\"key\": \"team\", \"operator\": \"Exists\"}]"}}}`
			tolerations := repeated(n, `{"key": "k#", "operator": "Exists"}`, ",")

			return namespace + manyNodes(3, "{}") + manyDeployments(1, `"tolerations": [`+tolerations+`]`)
		}},
		{name: "kinds from CRDs", size: 10_000, text: func(n int) string {
			const kindAndObject = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
				"spec": {"group": "example.com", "names": {"kind": "Kind#"}, "versions": [{"name": "v1", "schema": {
				"openAPIV3Schema": {"properties": {"spec": {"properties": {"tolerations": {"type": "array", "items": {
				"properties": {"key": {}, "operator": {}, "value": {}, "effect": {}, "tolerationSeconds": {}}}}}}}}}}]}}
				{"apiVersion": "example.com/v1", "kind": "Kind#", "metadata": {"name": "one"}, "spec": {}}`

			return manyNodes(3, "{}") + repeated(n, kindAndObject, "\n")
		}},
		{name: "20 pools", size: 5000, forImpact: true, text: func(n int) string {
			const pool = `{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": "p#"}, "spec": {
				"template": {"metadata": {"labels": {"topology.kubernetes.io/zone": "z0"}}, "spec": {}}}}`

			return repeated(20, pool, "\n") + manyDeployments(n, `"nodeSelector": {"kubernetes.io/os": "linux"}`)
		}},
		{name: "busy cluster", size: 150_000, forImpact: true, text: func(n int) string {
			var text bytes.Buffer
			for _, obj := range busyObjects(n/30, n) {
				if err := json.NewEncoder(&text).Encode(obj); err != nil {
					panic(err)
				}
			}

			return text.String()
		}},
	}
}

// Each input comes in two sizes, one ten times the other. Explain keeps as many groups as the command prints.
func BenchmarkGrowth(b *testing.B) {
	for _, input := range growingInputs() {
		for _, size := range []int{input.size / 10, input.size} {
			b.Run(fmt.Sprint(input.name, "/", size), func(b *testing.B) {
				text := input.text(size)
				b.ResetTimer()

				for range b.N {
					readAndAsk(b, text, input.forImpact)
				}
			})
		}
	}
}

func readAndAsk(b *testing.B, text string, forImpact bool) {
	var cluster fleet.Cluster
	_, err := cluster.Read("", strings.NewReader(text), fleet.Everything)
	require.NoError(b, err)

	if forImpact {
		impact, err := cluster.Impact(evictingZone())
		require.NoError(b, err)
		require.True(b, impact.Harms())

		return
	}

	running := 0
	for e := range cluster.ExplainNearest(5) {
		if e.Runs() {
			running++
		}
	}
	require.Positive(b, running)
}
