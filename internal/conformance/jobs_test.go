package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

var linux = map[string]string{"kubernetes.io/os": "linux"}

// requirePlaced makes a pod from each stored Deployment, and checks where it goes.
func (c cluster) requirePlaced(count int, node string) {
	c.Helper()
	var all appsv1.DeploymentList
	require.NoError(c, c.List(c.ctx, &all, client.InNamespace(c.namespace)))
	require.Len(c, all.Items, count)
	for _, d := range all.Items {
		require.Equal(c, node, c.decision(c.newPod(d.Spec.Template.Spec)), d.Name)
	}
}

// fluxComponents returns the controllers, labelled as "flux bootstrap" writes them.
func fluxComponents(t *testing.T) string {
	text := public(t, "flux/helm-controller.yaml") + "---\n" + public(t, "flux/kustomize-controller.yaml")
	return strings.ReplaceAll(text, "\n  labels:\n", "\n  labels:\n    app.kubernetes.io/part-of: flux\n")
}

func TestFluxJob(t *testing.T) {
	components := fluxComponents(t)
	c := newCluster(t)
	c.addNodes(newNode(t, "dedicated", "dedicated=Group:NoSchedule", linux))
	c.kubectl(components, "apply", "-f", "-")
	c.requirePlaced(2, "")

	c.write("gotk-components.yaml", components)
	c.write("kustomization.yaml", "resources: [gotk-components.yaml]\n"+
		c.run(
			"tolerate patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux",
		))
	c.kubectl(c.run("kustomize build"), "apply", "-f", "-")
	c.requirePlaced(2, "dedicated")

	stdout, stderr, status := c.try(
		"",
		strings.Fields("tolerate patch --format kustomize -t name=dedicated,value=Group --kind Deployment")...)
	require.Equal(t, []any{"", 2}, []any{stdout, status})
	require.Contains(t, stderr, `"dedicated=Group"`)
}

// TestFluxBuildsThePatches uses Flux's own manifests, and its own copy of kustomize.
func TestFluxBuildsThePatches(t *testing.T) {
	need(t, "tolerate")
	const place = "tolerate patch -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux "
	const added, old = "dedicated=Group:NoSchedule", "old,"
	for name, c := range map[string]struct{ command, want string }{
		"blind":  {place + "--into .", added},
		"merged": {place + "--into . -f gotk-components.yaml", old + added},
		"append": {place + "--format kustomize-append > place/kustomization.yaml; echo 'components: [place]' >> kustomization.yaml", old + added},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, map[string]string{
				"kustomization.yaml":       "resources: [gotk-components.yaml]\n",
				"place/kustomization.yaml": "",
				"sync.yaml":                "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: flux-system, namespace: flux-system}\n",
			})
			f.write("gotk-components.yaml", f.run("flux install --export --toleration-keys old"))
			f.run("sh -ec", c.command)
			found := must(
				patch.Find(
					[]byte(
						f.run("flux build kustomization flux-system --dry-run --path . --kustomization-file sync.yaml"),
					),
				),
			)
			require.Len(t, found, 4)
			for _, w := range found {
				require.Equal(t, c.want, w.Placement.Tolerations.String(), w.Target)
			}
		})
	}
}

// evaluate returns the value of an HCL expression, as JSON.
func (f folder) evaluate(expression string) string {
	f.Helper()
	tofu := newFolder(
		f.TB,
		map[string]string{"main.tf": "locals {\n" + expression + "}\noutput \"it\" {\nvalue = local.it\n}\n"},
	)
	tofu.run("tofu apply -auto-approve")
	return tofu.run("tofu output -json it")
}

func (f folder) kustomizationOf(attribute string) (text string) {
	f.Helper()
	require.Equal(f, attribute, f.pipe(attribute, "tofu", "fmt", "-"))
	require.NoError(f, json.Unmarshal([]byte(f.evaluate(attribute+"it = local.kustomization\n")), &text))
	return text
}

func TestAkuityJob(t *testing.T) {
	// The agents' manifests are not public, so other real Deployments stand in.
	agents := public(t, "flux/helm-controller.yaml") + "---\n" + public(t, "flux/kustomize-controller.yaml")
	c := newCluster(t)
	c.addNodes(newNode(t, "system", "workload=akpsystem:NoSchedule", linux))
	c.kubectl(agents, "apply", "-f", "-")
	c.requirePlaced(2, "")

	attribute := c.run("tolerate patch --format terraform-kustomize -t workload=akpsystem:NoSchedule --kind Deployment")
	c.write("agents.yaml", agents)
	c.write("kustomization.yaml", c.kustomizationOf(attribute)+"resources: [agents.yaml]\n")
	c.kubectl(c.run("kustomize build"), "apply", "-f", "-")
	c.requirePlaced(2, "system")

	example := c.run("go run -C", root, "./examples/akuity")
	require.Equal(t, example, c.pipe(example, "tofu", "fmt", "-"))
}

func TestCoreDNSJob(t *testing.T) {
	var deployment string
	for doc := range strings.SplitSeq(public(t, "coredns/coredns.yaml.sed"), "\n---\n") {
		if strings.Contains(doc, "kind: Deployment") {
			deployment = strings.Replace(doc, "  namespace: kube-system\n", "", 1)
		}
	}
	start := func(t *testing.T) cluster {
		c := newCluster(t)
		c.addNodes(newNode(t, "worker", "example.com/worker=true:NoSchedule", linux))
		c.kubectl(deployment, "apply", "-f", "-")
		c.requirePlaced(1, "")
		return c
	}
	for _, format := range []string{"merge", "strategic", "json"} {
		for _, added := range []string{"example.com/worker=true:NoSchedule", "*"} {
			t.Run(format+" "+added, func(t *testing.T) {
				c := start(t)
				c.write("live.yaml", c.kubectl("", "get", "deployment", "coredns", "-o", "yaml"))
				body := c.run("tolerate patch -f live.yaml --format", format, "-t", added)
				c.kubectl("", "patch", "deployment", "coredns", "--type", format, "-p", body)
				c.requirePlaced(1, "worker")
				live := appsv1.Deployment{ObjectMeta: c.meta("coredns")}
				c.refresh(&live)
				require.Equal(
					t,
					"CriticalAddonsOnly,"+added,
					toleration.List(live.Spec.Template.Spec.Tolerations).String(),
				)
			})
		}
	}
	t.Run("namespace", func(t *testing.T) {
		c := start(t)
		c.kubectl(
			c.run("tolerate patch --format namespace -t example.com/worker=true:NoSchedule -n", c.namespace),
			"apply",
			"-f",
			"-",
		)
		c.awaitAdmission("example.com/worker")
		c.requirePlaced(1, "worker")
	})
}

// awaitAdmission returns a Pod's spec once admission, which reads Namespaces
// from a cache, gives it a toleration with the key.
func (c cluster) awaitAdmission(key string) corev1.PodSpec {
	var pod corev1.Pod
	c.waitFor("the Namespace's defaults", func() bool {
		pod = corev1.Pod{ObjectMeta: c.meta("probe"), Spec: corev1.PodSpec{Containers: container()}}
		require.NoError(c, c.Create(c.ctx, &pod, client.DryRunAll))
		return len(pod.Spec.Tolerations) > 0 && pod.Spec.Tolerations[0].Key == key
	})
	return pod.Spec
}

func (c cluster) installCRDs(crds ...string) {
	for _, crd := range crds {
		c.install(crd)
	}
}

func (c cluster) installOCM() {
	for _, name := range []string{"klusterlets", "clustermanagers", "managedclusters", "clustermanagementaddons", "managedclusteraddons", "addondeploymentconfigs"} {
		c.installCRDs(public(c, "ocm/"+name+".crd.yaml"))
	}
}

func TestOCMJob(t *testing.T) {
	c := newCluster(t)
	c.installOCM()
	c.kubectl(`---
{apiVersion: operator.open-cluster-management.io/v1, kind: Klusterlet, metadata: {name: klusterlet}, spec: {nodePlacement: {tolerations: [{key: old, operator: Exists}]}}}
---
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: east}, spec: {hubAcceptsClient: true}}
---
{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: west}, spec: {hubAcceptsClient: true}}
---
{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ClusterManagementAddOn, metadata: {name: proxy}, spec: {supportedConfigs: [{group: example.com, resource: others}]}}
---
{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ManagedClusterAddOn, metadata: {name: work}, spec: {configs: [{group: example.com, resource: others, name: x}]}}
`, "apply", "-f", "-")
	const objects = "klusterlet/klusterlet managedcluster/east clustermanagementaddon/proxy managedclusteraddon/work"
	place := "tolerate ocm -t node-role.kubernetes.io/infra:NoSchedule --node-selector node-role.kubernetes.io/infra= current.yaml -n " + c.namespace
	c.write("current.yaml", c.kubectl("", strings.Fields("get -o yaml "+objects)...))
	c.env = []string{"ACM_CLUSTER=west"}
	c.pipe(c.run(place), "sh")

	const (
		selector = `{"node-role.kubernetes.io/infra":""}`
		infra    = `{"key":"node-role.kubernetes.io/infra","operator":"Exists","effect":"NoSchedule"}`
		config   = `"group":"addon.open-cluster-management.io","resource":"addondeploymentconfigs"`
	)
	ours := fmt.Sprintf(`"name":"tolerate-placement","namespace":%q`, c.namespace)
	for what, want := range map[string]string{
		"klusterlet/klusterlet .spec.nodePlacement":                                      `{"nodeSelector":` + selector + `,"tolerations":[{"key":"old","operator":"Exists"},` + infra + `]}`,
		"addondeploymentconfig/tolerate-placement .spec":                                 `{"agentInstallNamespace":"","nodePlacement":{"nodeSelector":` + selector + `,"tolerations":[` + infra + `]}}`,
		"clustermanagementaddon/proxy .spec.supportedConfigs":                            `[{"group":"example.com","resource":"others"},{` + config + `,"defaultConfig":{` + ours + `}}]`,
		"managedclusteraddon/work .spec.configs":                                         `[{"group":"example.com","resource":"others","name":"x"},{` + config + `,` + ours + `}]`,
		"managedcluster/east .metadata.annotations.open-cluster-management/nodeSelector": selector,
		"managedcluster/west .metadata.annotations.open-cluster-management/tolerations":  `[` + infra + `]`,
	} {
		object, path, _ := strings.Cut(what, " ")
		require.JSONEq(t, want, c.kubectl("", "get", object, "-o", "jsonpath={"+path+"}"), what)
	}

	c.write(
		"current.yaml",
		c.kubectl("", strings.Fields("get -o yaml addondeploymentconfig/tolerate-placement "+objects)...),
	)
	require.NotContains(t, c.run(place), " patch ", "a second run has nothing to do")
	stdout, _, status := c.try("", strings.Fields(place+" --node-affinity zone")...)
	require.Equal(t, []any{"", 2}, []any{stdout, status})
}

func TestPendingPodIsExplainedPinnedAndBound(t *testing.T) {
	c := newCluster(t)
	batch := map[string]string{"pool": "batch"}
	c.addNodes(
		newNode(t, "web", "", map[string]string{"pool": "web"}),
		newNode(t, "batch", "pool=batch:NoSchedule,gpu:NoExecute", batch),
	)
	pod := c.newPod(corev1.PodSpec{Containers: container(), NodeSelector: batch})
	require.Empty(t, c.decision(pod))

	c.write("pod.yaml", c.kubectl("", "get", "pod", pod.Name, "-o", "yaml"))
	for _, format := range []string{"json", "yaml"} {
		c.write("nodes", c.kubectl("", "get", "nodes", "-o", format))
		stdout, _, status := c.try("", "tolerate", "explain", "--nodes", "nodes", "pod.yaml")
		require.Equal(t, 1, status)
		require.Contains(
			t,
			stdout,
			"Nearest: 1 node (batch)\n    untolerated taint gpu:NoExecute\n    untolerated taint pool=batch:NoSchedule\n",
		)
	}
	c.write("batch.yaml", c.run("tolerate pin --nodes nodes --pool pool=batch"))
	body := c.run("tolerate patch --format strategic --placement batch.yaml -f pod.yaml")
	c.kubectl("", "patch", "pod", pod.Name, "-p", body)
	require.Equal(t, "batch", c.bound(pod))
}
