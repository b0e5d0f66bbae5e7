package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// pooledNodes returns nodes in 50 pools, with five labels and up to two taints each.
func pooledNodes(t testing.TB, n int, ownTaint bool) (nodes []*corev1.Node) {
	for i := range n {
		pool, name := i%50, fmt.Sprint("node-", i)
		taints := []string{"", "pool=p%[1]d:NoSchedule", "pool=p%[1]d:NoSchedule,team%[1]d:NoExecute"}[min(pool%5, 2)]
		if taints != "" {
			taints = fmt.Sprintf(taints, pool)
		}
		if ownTaint {
			taints += fmt.Sprintf(",own%d:NoSchedule", i)
		}
		nodes = append(nodes, newNode(t, name, taints, map[string]string{
			"kubernetes.io/hostname": name,
			"kubernetes.io/os":       "linux",
			"pool":                   fmt.Sprint("p", pool),
			"zone":                   fmt.Sprint("z", i%3),
			"generation":             fmt.Sprint(i % 7),
		}))
	}
	return nodes
}

// pods all differ, with four tolerations and two selector labels. One in five has
// node affinity, if any does.
func pods(n int, affinity bool) (specs []*corev1.PodSpec) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		pool := r.IntN(50)
		spec := &corev1.PodSpec{
			Tolerations: toleration.MustParseList(
				fmt.Sprintf(
					"pool=p%d:NoSchedule,team%[1]d,own%d:NoSchedule,node.kubernetes.io/not-ready:NoExecute:%d",
					pool,
					r.IntN(5000),
					i,
				),
			),
			NodeSelector: map[string]string{"kubernetes.io/os": "linux", "pool": fmt.Sprint("p", pool)},
		}
		if affinity && i%5 == 0 {
			reqs := must(
				nodeselector.ParseRequirements(
					fmt.Sprintf("zone in (z%d,z%d),generation>%d", r.IntN(3), r.IntN(3), r.IntN(6)),
				),
			)
			spec.Affinity = &corev1.Affinity{NodeAffinity: reqs.Affinity()}
		}
		specs = append(specs, spec)
	}
	return specs
}

// countAsControllersDo is the loop that a controller writes on component-helpers:
// taints and then labels, as in the scheduler. With labelsFirst it is tuned by
// hand, since the check of taints allocates, and the selector rules out most nodes.
func countAsControllersDo(spec *corev1.PodSpec, nodes []*corev1.Node, labelsFirst bool) (n int) {
	required := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *spec})
	selected := func(node *corev1.Node) bool {
		matches, err := required.Match(node)

		return matches && err == nil
	}
	blocks := func(t *corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }
	for _, node := range nodes {
		if labelsFirst && !selected(node) {
			continue
		}

		taints := node.Spec.Taints
		_, blocked := helpers.FindMatchingUntoleratedTaint(logr.Discard(), taints, spec.Tolerations, blocks, false)
		if !blocked && (labelsFirst || selected(node)) {
			n++
		}
	}
	return n
}

func countEligible(spec *corev1.PodSpec, nodes []*corev1.Node) (n int) {
	for _, node := range nodes {
		if match.Eligible(spec, node) {
			n++
		}
	}
	return n
}

func countPrepared(spec *corev1.PodSpec, nodes []*corev1.Node) (n int) {
	pod := match.Prepare(spec)
	for _, node := range nodes {
		if pod.Eligible(node) {
			n++
		}
	}
	return n
}

func TestBenchmarkedCountsAgree(t *testing.T) {
	for _, ownTaint := range []bool{false, true} {
		nodes, total := pooledNodes(t, 5000, ownTaint), 0
		x := match.NewIndex(nodes)
		for _, spec := range pods(300, true) {
			want := countAsControllersDo(spec, nodes, false)
			require.Equal(
				t,
				[]int{want, want, want},
				[]int{x.Count(spec), countPrepared(spec, nodes), countEligible(spec, nodes)},
			)
			total += want
		}
		require.Positive(t, total)
	}
}

// One operation is one pod against the whole fleet.
func BenchmarkMatch(b *testing.B) {
	mixed, plain := pods(150_000, true), pods(150_000, false)
	each := func(name string, specs []*corev1.PodSpec, count func(*corev1.PodSpec) int) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				count(specs[i%len(specs)])
			}
		})
	}
	nodes := pooledNodes(b, 5000, false)
	loops := func(name string, specs []*corev1.PodSpec) {
		each(name+"/loop", specs, func(s *corev1.PodSpec) int { return countAsControllersDo(s, nodes, false) })
		each(name+"/labels first", specs, func(s *corev1.PodSpec) int { return countAsControllersDo(s, nodes, true) })
	}
	loops("pools", mixed)
	each("pools/Index", mixed, match.NewIndex(nodes).Count)
	prepared := func(s *corev1.PodSpec) int { return countPrepared(s, nodes) }
	each("pools/Prepare", mixed, prepared)
	affine := slices.DeleteFunc(slices.Clone(mixed), func(s *corev1.PodSpec) bool { return s.Affinity == nil })
	loops("all affinity", affine)
	each("all affinity/Prepare", affine, prepared)
	loops("no affinity", plain)
	each("no affinity/Eligible", plain, func(s *corev1.PodSpec) int { return countEligible(s, nodes) })
	for _, n := range []int{5000, 50_000} {
		nodes = pooledNodes(b, n, true)
		loops(fmt.Sprint("own taints/", n), mixed)
		each(fmt.Sprint("own taints/", n, "/Index"), mixed, match.NewIndex(nodes).Count)
	}
}

func BenchmarkNewIndex(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc) / 1e6
	}
	for _, n := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			nodes := pooledNodes(b, n, true)
			var x *match.Index
			before := heap()
			for b.Loop() {
				x = match.NewIndex(nodes)
			}
			b.ReportMetric(heap()-before, "kept-MB")
			runtime.KeepAlive([]any{x, nodes})
		})
	}
}

// peak runs a program, and reports its peak memory. It polls /proc, since the
// figure from wait includes the memory of the test itself.
func (f folder) peak(b *testing.B, line string) {
	need(b, strings.Fields(line)[0])
	most := 0
	for b.Loop() {
		cmd, done := f.command(strings.Fields(line)...), make(chan error)
		require.NoError(b, cmd.Start())
		go func() { done <- cmd.Wait() }()
		for running := true; running; {
			select {
			case <-done:
				require.Contains(b, []int{0, 1}, cmd.ProcessState.ExitCode()) // 1 is an answer too
				running = false
			case <-time.After(5 * time.Millisecond):
				//nolint:errcheck // the program may have just ended
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				var kB int
				if _, after, ok := strings.Cut(string(status), "VmHWM:"); ok {
					must(fmt.Sscan(after, &kB))
				}
				most = max(most, kB)
			}
		}
	}
	b.ReportMetric(float64(most)/1000, "peak-MB")
}

func BenchmarkAdd(b *testing.B) {
	items := strings.NewReplacer("\n---\n", "\n- ", "\n", "\n  ").
		Replace("\n" + strings.TrimSpace(string(law.Deployments(20_000))))
	f := newFolder(b, map[string]string{
		"1MB.yaml":           string(law.Deployments(2000)),
		"10MB.yaml":          string(law.Deployments(20_000)),
		"10MB-list.yaml":     "kind: List\nitems:" + items + "\n",
		"kustomization.yaml": "resources: [1MB.yaml]\n",
	})
	f.run("tolerate patch --into . -t pool=batch:NoSchedule --kind Deployment")
	b.Run("kustomize/1MB", func(b *testing.B) { f.peak(b, "kustomize build") })
	for _, file := range []string{"1MB", "10MB", "10MB-list"} {
		b.Run("tolerate/"+file, func(b *testing.B) { f.peak(b, "tolerate add -t pool=batch:NoSchedule "+file+".yaml") })
	}
}

func BenchmarkExplain(b *testing.B) {
	list := corev1.NodeList{}
	list.Kind = "List"
	for _, node := range pooledNodes(b, 5000, false) {
		node.Kind = "Node"
		for i := range 70 { // 10 KB, as real nodes have
			node.Status.Images = append(
				node.Status.Images,
				corev1.ContainerImage{
					Names:     []string{fmt.Sprintf("example.com/team/image-%d@sha256:%064d", i, i)},
					SizeBytes: 123456789,
				},
			)
		}
		list.Items = append(list.Items, *node)
	}
	text := must(yaml.Marshal(list))
	f := newFolder(
		b,
		map[string]string{"yaml": string(text), "json": string(must(yaml.YAMLToJSON(text))), "pod": "kind: Pod"},
	)
	for _, format := range []string{"json", "yaml"} {
		b.Run(format, func(b *testing.B) { f.peak(b, "tolerate explain pod --nodes "+format) })
	}
}

func listOf[T any](kind string, items []T) string {
	return string(must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": kind, "items": items})))
}

// One operation is a whole run on 5,000 nodes.
func BenchmarkExplainWorkloads(b *testing.B) {
	var templates []corev1.PodTemplate
	for i, spec := range pods(2000, true) {
		templates = append(
			templates,
			corev1.PodTemplate{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("w", i)},
				Template:   corev1.PodTemplateSpec{Spec: *spec},
			},
		)
	}
	f := newFolder(b, map[string]string{
		"nodes.json": listOf("NodeList", pooledNodes(b, 5000, false)),
		"2000.json":  listOf("PodTemplateList", templates), "200.json": listOf("PodTemplateList", templates[:200]),
	})
	need(b, "tolerate")
	for _, c := range []struct {
		name, program string
		workloads     int
	}{{"released", firstRelease.build(b), 200}, {"today", "tolerate", 2000}} {
		b.Run(c.name, func(b *testing.B) {
			f.peak(b, fmt.Sprintf("%s explain --nodes nodes.json %d.json", c.program, c.workloads))
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*c.workloads), "ms/workload")
		})
	}
}

// The larger cluster has 5,000 nodes and 150,000 Pods, and the smaller a tenth of each.
func BenchmarkImpact(b *testing.B) {
	f := newFolder(b, map[string]string{
		"large-nodes.json": listOf("List", law.BusyNodes(5000)),
		"large-pods.json":  listOf("List", law.BusyPods(150_000, 5000)),
		"small-nodes.json": listOf("List", law.BusyNodes(500)),
		"small-pods.json":  listOf("List", law.BusyPods(15_000, 500)),
	})

	b.Run("PodList", func(b *testing.B) {
		for b.Loop() {
			text := must(os.ReadFile(filepath.Join(f.dir, "large-pods.json")))
			require.NoError(b, json.Unmarshal(text, new(corev1.PodList)))
		}
	})

	for _, change := range []struct{ name, flags string }{
		{name: "one node", flags: "--node node-0 --drain"},
		{name: "one zone", flags: "--pool topology.kubernetes.io/zone=z0 --taint outage:NoExecute"},
		{name: "all nodes", flags: "--pool kubernetes.io/os=linux --taint outage:NoExecute"},
	} {
		for _, size := range []string{"small", "large"} {
			b.Run(change.name+"/"+size, func(b *testing.B) {
				f.peak(b, fmt.Sprintf("tolerate impact %s %s-nodes.json %[2]s-pods.json", change.flags, size))
			})
		}
	}
}
