package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// A timed toleration here is short enough to wait for, or too long to run out.
const shortSeconds, longSeconds = 2, 100_000

// randomTolerations are about the taints that the changes below add.
func randomTolerations(r *rand.Rand) (l toleration.List) {
	choices := toleration.MustParseList(
		fmt.Sprintf("a,a=1:NoExecute,a=2,b,b=:NoExecute,b:NoSchedule,c:NoExecute,*:NoSchedule,"+
			"a:NoExecute:%[1]d,b:NoExecute:0,c:NoExecute:%[1]d,*:NoExecute:%[2]d,a:NoExecute:%[2]d", shortSeconds, longSeconds),
	)
	for range r.IntN(5) {
		l = append(l, choices[r.IntN(len(choices))])
	}
	return l
}

func TestImpactNamesWhatTheControllersDelete(t *testing.T) {
	c := newCluster(t)
	r := rand.New(rand.NewPCG(14, 12))
	changes := [][]string{
		{"--taint", "a=1:NoExecute"},
		{"--taint", "a=2:NoExecute b:NoExecute"},
		{"--taint", "b:NoSchedule", "--label", "disk-"},
		{"--label", "disk=hdd zone=b", "--cordon"},
		{"--taint", "c=x:NoExecute", "--label", "zone-"},
	}
	const nodesPerPool, daemonSets = 2, 8
	var nodes []string
	for i := range len(changes) * nodesPerPool {
		nodes = append(nodes, unique("node-"))
		node := newNode(
			t,
			nodes[i],
			"",
			map[string]string{"pool": fmt.Sprint(i / nodesPerPool), "disk": "ssd", "zone": "a"},
		)
		node.Status.Allocatable = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("100")}
		c.create(node)
	}
	for range 320 {
		c.newPod(
			corev1.PodSpec{
				Containers:   container(),
				NodeName:     nodes[r.IntN(len(nodes))],
				Tolerations:  randomTolerations(r),
				NodeSelector: map[string]string{"disk": "ssd"},
			},
		)
	}
	for i := range daemonSets {
		ds := &appsv1.DaemonSet{ObjectMeta: c.meta(unique("daemon-"))}
		ds.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": ds.Name}}
		ds.Spec.Template.Labels = ds.Spec.Selector.MatchLabels
		ds.Spec.Template.Spec = *patch.Placement{
			Tolerations:  randomTolerations(r),
			NodeSelector: nodeselector.MustParse([]string{"", "disk=ssd"}[i%2]),
			NodeAffinity: must(nodeselector.ParseRequirements([]string{"", "zone", "zone in (a)", "zone notin (b)"}[i/2])).Affinity(),
		}.PodSpec()
		ds.Spec.Template.Spec.Containers = container()
		c.create(ds)
	}
	manager := c.controllerManager()
	require.NoError(t, manager.Start())
	defer func() {
		stop(manager)
		require.NoError(t, c.DeleteAllOf(c.ctx, &appsv1.DaemonSet{}, client.InNamespace(c.namespace)))
	}()
	podsWhere := func(holds func(corev1.Pod) bool) (names []string) {
		var pods corev1.PodList
		require.NoError(t, c.List(c.ctx, &pods, client.InNamespace(c.namespace)))
		for _, pod := range pods.Items {
			if holds(pod) {
				names = append(names, pod.Name)
			}
		}
		return names
	}
	var all []string
	c.waitFor("the DaemonSets' pods", func() bool {
		all = podsWhere(func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" })
		return len(all) == 320+daemonSets*len(nodes)
	})
	c.write("nodes.json", c.run("kubectl get nodes -o json"))
	c.write("pods.json", c.kubectl("", "get", "pods,daemonsets", "-o", "json"))

	var named []string
	for pool, flags := range changes {
		selector := fmt.Sprint("pool=", pool)
		stdout, stderr, status := c.try(
			"",
			append(
				[]string{"tolerate", "impact", "--nodes", "nodes.json", "--pool", selector, "-o", "json", "pods.json"},
				flags...)...)
		require.Equal(t, 1, status, stderr)
		var affected []fleet.Affected
		require.NoError(t, json.Unmarshal([]byte(stdout), &affected))
		for _, w := range affected {
			for _, e := range w.Evictions {
				if e.AfterSeconds <= shortSeconds {
					named = append(named, e.Pod)
				}
			}
		}
		for flag := range slices.Chunk(flags, 2) {
			c.run(
				map[string]string{"--taint": "kubectl taint nodes --overwrite", "--label": "kubectl label nodes --overwrite", "--cordon": "kubectl cordon"}[flag[0]],
				append([]string{"-l", selector}, strings.Fields(strings.Join(flag[1:], ""))...)...)
		}
	}
	// With no kubelet, a Pod that is deleted stays, and is marked.
	deleted := func() []string {
		return podsWhere(
			func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil && slices.Contains(all, pod.Name) },
		)
	}
	c.waitFor("the evictions", func() bool { return len(deleted()) >= len(named) })
	time.Sleep(2 * shortSeconds * time.Second) // for any that should not come
	require.ElementsMatch(t, named, deleted())
	t.Logf("%d of %d pods were deleted", len(named), len(all))
}

func TestAdmissionAgreesWithTheServer(t *testing.T) {
	c := newCluster(t)
	r := rand.New(rand.NewPCG(14, 5))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	tolerations := func() toleration.List {
		l := randomTolerations(r)
		if len(l) > 0 && l[0].Operator == toleration.Equal && r.IntN(2) == 0 {
			l[0].Operator = ""
		}
		return l
	}
	selector := func() nodeselector.Labels {
		return nodeselector.MustParse(pick("", "", "pool=a", "pool=b", "disk=ssd"))
	}
	// This server adds no default tolerations, so each pod brings them.
	defaults := match.WithPodDefaults(nil)
	var refused int
	for range 20 {
		namespace := &corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: unique("admits-"), Annotations: map[string]string{
				wellknown.NamespaceTolerations: string(must(json.Marshal(append(toleration.List{}, tolerations()...)))),
				wellknown.NamespaceSelector:    selector().String(),
			}},
		}
		if r.IntN(3) == 0 {
			allowed := slices.Concat(
				defaults,
				tolerations(),
				toleration.MustParseList(pick("a,b,*:NoSchedule", "*:NoExecute,b,a=2")),
			)
			namespace.Annotations[wellknown.NamespaceAllowed] = string(must(json.Marshal(allowed)))
		}
		class := &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: unique("class-")}, Handler: "h"}
		class.Scheduling = &nodev1.Scheduling{NodeSelector: selector(), Tolerations: tolerations().Simplify()}
		c.create(namespace)
		c.create(class)
		request := admission.Request{
			Namespace: admission.ReadNamespace(manifest.ObjectOf(must(tree.FromValue(namespace)))),
			RuntimeClass: admission.ReadRuntimeClass(
				new(codec.Decoder),
				manifest.ObjectOf(must(tree.FromValue(class))),
			),
		}
		for range 15 {
			request.Placement = codec.Placement{
				Tolerations:  slices.Concat(tolerations(), defaults),
				NodeSelector: selector(),
			}
			request.BestEffort = r.IntN(2) == 0
			pod := &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "a"},
				Spec:       *patch.Placement(request.Placement).PodSpec(),
			}
			pod.Spec.Containers = container()
			pod.Spec.RuntimeClassName = &class.Name
			if !request.BestEffort {
				pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("1")}
			}
			var cluster fleet.Cluster
			must(cluster.Add(namespace, class, pod))
			ours, ourErr := request.Admit()
			theirErr := c.Create(c.ctx, pod, client.DryRunAll)
			require.Equal(t, theirErr != nil, ourErr != nil, "%v, %v", theirErr, ourErr)
			require.Equal(t, theirErr != nil, slices.Collect(cluster.Explain())[0].Refused != "")
			if theirErr != nil {
				refused++
				continue
			}
			require.Equal(t, pod.Spec.Tolerations, []corev1.Toleration(ours.Tolerations))
			require.True(t, maps.Equal(pod.Spec.NodeSelector, ours.NodeSelector))
		}
	}
	require.InDelta(t, 150, refused, 120, "both verdicts must be common")
}

func TestTheRealCRDTakesOurNodePool(t *testing.T) {
	c := newCluster(t)
	crd := public(t, "crds/nodepools.yaml")
	c.install(crd)
	c.write("pool.json", c.kubectl(`---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: gpu}, spec: {template: {
  metadata: {labels: {pool: gpu}},
  spec: {nodeClassRef: {group: example.com, kind: Class, name: a}, taints: [{key: gpu, effect: NoSchedule}], startupTaints: [{key: starting, effect: NoExecute}],
    requirements: [{key: example.com/cores, operator: Gte, values: ["8"]}]}}}}`, "create", "--dry-run=server", "--validate=strict", "-o", "json", "-f", "-"))
	require.Contains(t, c.run("tolerate pin --nodes pool.json --pool pool=gpu,example.com/cores=8 "), `key: "gpu"`)
	require.Empty(t, c.run("tolerate check --strict pool.json"))
}
