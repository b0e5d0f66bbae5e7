package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/toleration"
)

// awaitPods returns the namespace's pods that have some label, once the controllers have made so many.
func (c cluster) awaitPods(label string, count int) []corev1.Pod {
	c.Helper()
	var pods corev1.PodList
	c.waitFor("the controllers' pods", func() bool {
		require.NoError(c, c.List(c.ctx, &pods, client.InNamespace(c.namespace), client.HasLabels{label}))
		return len(pods.Items) == count
	})
	return pods.Items
}

// requireNodes checks the scheduler's decisions on the controllers' pods, of which "" is Pending.
func (c cluster) requireNodes(label string, want ...string) {
	c.Helper()
	var got []string
	for _, pod := range c.awaitPods(label, len(want)) {
		got = append(got, c.decision(&pod))
	}
	require.ElementsMatch(c, want, got)
}

// runRecipe runs the block of a page that has some text, for a server that has the policies as v1beta1.
func (c cluster) runRecipe(page, text string) {
	c.Helper()
	blocks := fence.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(root, "docs", page)))), -1)
	blocks = slices.DeleteFunc(blocks, func(block []string) bool { return !strings.Contains(block[2], text) })
	require.Len(c, blocks, 1)

	const apply = "kubectl apply -f policy.yaml"
	require.Contains(c, blocks[0][2], "> policy.yaml")
	c.run("sh -ec", strings.ReplaceAll(blocks[0][2], apply, ""))
	c.enforce(c.read("policy.yaml"))
}

func policyPlacesCoreDNS(c cluster) {
	var deployment string
	for document := range strings.SplitSeq(public(c, "coredns/coredns.yaml.sed"), "\n---\n") {
		if strings.Contains(document, "kind: Deployment") {
			deployment = document
		}
	}
	c.addNodes(newNode(c, "worker", "example.com/worker=true:NoSchedule", linux))
	system := c.in("kube-system")
	system.kubectl(deployment, "apply", "-f", "-")
	system.requireNodes("k8s-app", "")

	c.runRecipe("jobs.md", "-l k8s-app=kube-dns")

	// Its owner puts the Deployment back as it was.
	system.kubectl(deployment, "replace", "-f", "-")
	system.deletePods()
	system.requireNodes("k8s-app", "worker")
	require.Equal(c, "CriticalAddonsOnly", system.stored("coredns").Tolerations.String())
}

func policyPlacesFlux(c cluster) {
	c.addNodes(newNode(c, "dedicated", "dedicated=Group:NoSchedule", linux))
	flux := c.in("flux-system")

	// Its quota would hold the pods back, since no controller here keeps a quota's status.
	var deployments []string
	for document := range strings.SplitSeq(c.run("flux install --export"), "\n---\n") {
		if strings.Contains(document, "\nkind: Deployment\n") {
			deployments = append(deployments, document)
		}
	}
	flux.kubectl(strings.Join(deployments, "\n---\n"), "apply", "--server-side", "-f", "-")
	flux.requireNodes("app", "", "", "", "")

	c.runRecipe("jobs.md", "-n flux-system >")
	flux.deletePods()
	flux.requireNodes("app", "dedicated", "dedicated", "dedicated", "dedicated")
}

func policyWidensDaemonSet(c cluster) {
	const notReady = "node.kubernetes.io/not-ready:NoExecute"
	c.addNodes(
		newNode(c, "plain", "", nil),
		newNode(c, "tainted", "pool=infra:NoSchedule", map[string]string{"pool": "infra"}),
	)
	old := c.daemonSet(nil, map[string]string{"old": ""}, nil)
	old.Spec.UpdateStrategy.Type = appsv1.OnDeleteDaemonSetStrategyType // with no kubelet, a rollout would not end
	c.create(old)
	c.requireNodes("old", "plain")

	c.enforce(c.run("tolerate patch --format admission-policy --node-selector pool=infra",
		"-t", "pool=infra:NoSchedule,"+notReady+":30", "-n", c.namespace))

	c.kubectl("", "annotate", "daemonset", old.Name, "touched=yes")
	c.requireNodes("old", "plain", "tainted")

	c.create(c.daemonSet(nil, map[string]string{"new": ""}, nil))
	c.requireNodes("new", "plain", "tainted")
	for _, pod := range c.awaitPods("new", 2) {
		require.Empty(c, pod.Spec.NodeSelector)
		require.Equal(c, "pool=infra:NoSchedule,"+notReady, toleration.List(pod.Spec.Tolerations[:2]).String())
	}
}

func policyLivesBesideHelm(c cluster) {
	workload := strings.Replace(deploymentYAML("web", "tolerations: [{key: {{ .Values.key }}, operator: Exists}]"),
		"app: web", "app: KIND", 2)
	c.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}\n")
	c.write("chart/values.yaml", "key: own\n")
	for _, kind := range []string{"Deployment", "DaemonSet"} {
		c.write(
			"chart/templates/"+kind+".yaml",
			strings.NewReplacer("Deployment", kind, "KIND", kind).Replace(workload),
		)
	}

	upgrade := func(key string) (template string, generation int64) {
		c.run("helm upgrade --install --server-side=true web ./chart -n", c.namespace, "--set", "key="+key)
		require.Equal(c, key, c.stored("web").Tolerations.String())

		d := appsv1.DaemonSet{ObjectMeta: c.meta("web")}
		c.refresh(&d)
		return toleration.List(d.Spec.Template.Spec.Tolerations).String(), d.Generation
	}

	c.addNodes(newNode(c, "tainted", "pool=infra:NoSchedule", nil))
	upgrade("own")
	c.requireNodes("pod-template-hash", "")

	c.enforce(c.run("tolerate patch --format admission-policy -t pool=infra:NoSchedule -n", c.namespace))
	c.deletePods()
	template, generation := upgrade("own")
	require.Equal(c, "own,pool=infra:NoSchedule", template)
	c.requireNodes("app", "tainted", "tainted")

	again, unchanged := upgrade("own")
	require.Equal(c, template, again)
	require.Equal(c, generation, unchanged, "an upgrade that changes nothing starts no rollout")

	template, _ = upgrade("other")
	require.Equal(c, "other,pool=infra:NoSchedule", template)
}

// policyRecipesWork runs the commands of the page on policies, which need this control plane.
func policyRecipesWork(c cluster) {
	rook := c.in("rook-ceph")
	for _, block := range fence.FindAllStringSubmatch(string(must(os.ReadFile(root+"/docs/policy.md"))), -1) {
		if block[1] != "shell" {
			continue
		}

		// This server needs the step that the page gives for its version.
		if strings.Contains(block[2], "> policy.yaml") {
			c.run("sh -ec", strings.Replace(block[2], "kubectl apply -f policy.yaml", "", 1))
			continue
		}
		c.run("sh -ec", block[2])
		c.awaitPolicies()

		want := placementOf(defaultTolerations+",pool=storage:NoSchedule", "pool=storage")
		if strings.Contains(block[2], "kubectl delete") {
			want = placementOf(defaultTolerations, "")
		}
		c.requirePlacement(want, rook.admitted(&corev1.Pod{}), block[2])
	}
}
