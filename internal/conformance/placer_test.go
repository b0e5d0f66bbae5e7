package conformance

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"tolerate.example/tolerate/examples/placer"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

var placerSettings = client.ObjectKey{Namespace: "placer", Name: "placer"}

func placerFile(name string) string { return filepath.Join(root, "examples/placer/deploy", name) }

// startPlacer runs examples/placer on loopback, with its own registration and permissions.
// It returns a count of the times that the tainter has found harm.
func (c cluster) startPlacer() *atomic.Int64 {
	c.run("kubectl apply -f", placerFile("access.yaml"))
	c.run("kubectl apply --dry-run=server -f", placerFile("placer.yaml"))

	hook := envtest.WebhookInstallOptions{Paths: []string{placerFile("webhook.yaml")}, LocalServingHost: "127.0.0.1"}
	require.NoError(c, hook.Install(plane.env.Config))

	refusals := new(atomic.Int64)
	count := func(_, line string) {
		if strings.Contains(line, "Not tainting") {
			refusals.Add(1)
		}
	}

	account := rest.CopyConfig(plane.env.Config)
	account.Impersonate.UserName = "system:serviceaccount:placer:placer"
	manager := must(ctrl.NewManager(account, ctrl.Options{
		Cache:      placer.Cache(placerSettings),
		Controller: config.Controller{SkipNameValidation: new(true)},
		Logger:     funcr.New(count, funcr.Options{}),
		Metrics:    metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: hook.LocalServingHost, Port: hook.LocalServingPort, CertDir: hook.LocalServingCertDir,
		}),
	}))

	ctx, cancel := context.WithCancel(c.ctx)
	require.NoError(
		c,
		placer.Setup(ctx, manager, placer.Options{Settings: placerSettings, Recheck: 50 * time.Millisecond}),
	)

	var running sync.WaitGroup
	running.Go(func() {
		if err := manager.Start(ctx); err != nil {
			c.Error(err)
		}
	})
	c.Cleanup(func() {
		c.run("kubectl delete --ignore-not-found -f", placerFile("webhook.yaml"), "-f", placerFile("settings.yaml"))
		cancel()
		running.Wait()
		require.NoError(c, hook.Cleanup())
	})

	// The server takes a moment to start calling a new webhook, and the webhook to see the settings.
	c.run("kubectl apply -f", placerFile("settings.yaml"))
	c.waitFor("the webhook", func() bool {
		probe := placedYAML("probe", 1, "")
		out, _, _ := c.try(probe, "kubectl", "-n", c.namespace, "create", "--dry-run=server", "-oyaml", "-f-")
		return strings.Contains(out, "pool: batch")
	})

	return refusals
}

// startDeploymentController runs the controller that makes revisions. Nothing makes Pods for them.
func (c cluster) startDeploymentController() {
	c.run("kubectl delete deployments --all --all-namespaces") // those that other tests have left
	manager := c.command("kube-controller-manager", "--kubeconfig", os.Getenv("KUBECONFIG"), "--leader-elect=false",
		"--secure-port=0", "--controllers=deployment-controller", "--kube-api-qps=200", "--kube-api-burst=200")
	require.NoError(c, manager.Start())
	c.Cleanup(func() {
		stop(manager)
		c.kubectl("", "delete", "deployments,replicasets", "--all")
	})
}

func (c cluster) setPlacerSetting(key, value string) {
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "placer", Name: "placer"}}
	body := fmt.Appendf(nil, `{"data": {%q: %q}}`, key, value)
	require.NoError(c, c.Patch(c.ctx, settings, client.RawPatch(types.MergePatchType, body)))
}

// placedYAML is a Deployment that opts in. It has a list and a selector of its own, which an owner has to share.
func placedYAML(name string, image int, more string) string {
	text := deploymentYAML(
		name,
		"tolerations: [{key: own, operator: Exists}]\n      nodeSelector: {disk: ssd}\n      "+more,
	)

	return strings.NewReplacer(
		`metadata: {name: "`+name+`"}`, `metadata: {name: "`+name+`", labels: {`+placer.OptIn+`: "yes"}}`,
		"example.com/main", "example.com/main:"+strconv.Itoa(image),
	).Replace(text)
}

// deployers are the ways in which a user deploys a manifest. Each returns what the program has said.
var deployers = map[string]func(c cluster, name, manifest string, flags ...string) (stderr string, status int){
	"helm": func(c cluster, name, manifest string, flags ...string) (string, int) {
		c.write(name+"/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
		c.write(name+"/templates/deployment.yaml", manifest)

		return c.tryHere("", "helm upgrade --install "+name+" ./"+name, flags)
	},
	"client-side": func(c cluster, _, manifest string, flags ...string) (string, int) {
		return c.tryHere(manifest, "kubectl apply -f-", flags)
	},
	"server-side": func(c cluster, _, manifest string, flags ...string) (string, int) {
		return c.tryHere(manifest, "kubectl apply --server-side -f-", flags)
	},
}

// tryHere runs a program in the test's namespace.
func (c cluster) tryHere(stdin, words string, flags []string) (stderr string, status int) {
	_, stderr, status = c.try(stdin, slices.Concat(strings.Fields(words), flags, []string{"-n", c.namespace})...)
	return stderr, status
}

// deploy uses the deployer that the Deployment is named for.
func (c cluster) deploy(name, manifest string, flags ...string) string {
	c.Helper()
	stderr, status := deployers[name](c, name, manifest, flags...)
	require.Zero(c, status, "%s: %s", name, stderr)

	return stderr
}

// rollout is what a Deployment has come to.
type rollout struct {
	Revision              int
	Image                 int
	Tolerations, Selector string
}

// requireRollout waits for a Deployment to have a placement, and for its controller to have seen that.
func (c cluster) requireRollout(name string, want rollout) *appsv1.Deployment {
	c.Helper()

	var d *appsv1.Deployment
	var got rollout
	c.waitFor(fmt.Sprint(name, " to become ", want), func() bool {
		d = &appsv1.Deployment{ObjectMeta: c.meta(name)}
		c.refresh(d)

		p := patch.PlacementOf(&d.Spec.Template.Spec)
		got = rollout{Tolerations: p.Tolerations.String(), Selector: p.NodeSelector.String()}

		return got.Tolerations == want.Tolerations && d.Status.ObservedGeneration == d.Generation
	})

	got.Revision = must(strconv.Atoi(d.Annotations["deployment.kubernetes.io/revision"]))
	got.Image = must(strconv.Atoi(strings.TrimPrefix(d.Spec.Template.Spec.Containers[0].Image, "example.com/main:")))
	require.Equal(c, want, got, name)

	return d
}

func TestPlacerBesideHelmAndKubectl(t *testing.T) {
	c := newCluster(t)
	need(t, "helm")
	c.startDeploymentController()
	c.startPlacer()

	// Revisions only go up, so one too many at any step shows at the next.
	each := func(what string, want rollout, do func(name string)) {
		t.Log(what)
		for name := range deployers {
			do(name)
			c.requireRollout(name, want)
		}
	}
	deploy := func(image int) func(string) {
		return func(name string) { c.deploy(name, placedYAML(name, image, "")) }
	}
	undo := func(name string) { c.kubectl("", "rollout", "undo", "deployment/"+name) }
	wait := func(string) {}

	const batch, onBatch = "own,dedicated=batch:NoExecute", "disk=ssd,pool=batch"
	each("Install.", rollout{1, 1, batch, onBatch}, deploy(1))
	each("The same manifest again.", rollout{1, 1, batch, onBatch}, deploy(1))
	each("A new image.", rollout{2, 2, batch, onBatch}, deploy(2))
	each("Undo.", rollout{3, 1, batch, onBatch}, undo)

	const gpu, onGPU = "own,gpu", "disk=ssd,pool=gpu"
	c.setPlacerSetting("placement", "{tolerations: gpu, nodeSelector: pool=gpu}")
	each("The placer wants something else.", rollout{4, 1, gpu, onGPU}, wait)
	each("The same manifest after that.", rollout{4, 1, gpu, onGPU}, deploy(1))

	// This is the second revision, which has the placement and the record of that time.
	each("Undo to before the placer changed its mind.", rollout{5, 2, gpu, onGPU}, func(name string) {
		c.kubectl("", "rollout", "undo", "deployment/"+name, "--to-revision=2")
	})

	// With or without the placer, an undo makes kubectl the manager of what it has changed, which is the image too.
	each("A new image after an undo.", rollout{6, 3, gpu, onGPU}, func(name string) {
		if name == "client-side" {
			deploy(3)(name)
			return
		}

		stderr, _ := deployers[name](c, name, placedYAML(name, 3, ""))
		require.Contains(t, stderr, `.containers[name="main"].image`)
		c.deploy(name, placedYAML(name, 3, ""), "--force-conflicts")
	})

	const elsewhere = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [general]}]}]}}}"
	each("The user requires another pool.", rollout{7, 3, "own", "disk=ssd"}, func(name string) {
		require.Contains(t, c.deploy(name, placedYAML(name, 3, elsewhere)), "has not placed this")
	})
	each("The user no longer does.", rollout{8, 4, gpu, onGPU}, deploy(4))

	c.run("kubectl delete -f", placerFile("settings.yaml"))
	each("Release.", rollout{9, 4, "own", "disk=ssd"}, wait)
	each("A new image after the release.", rollout{10, 5, "own", "disk=ssd"}, deploy(5))

	for name := range deployers {
		d := c.requireRollout(name, rollout{10, 5, "own", "disk=ssd"})
		require.Nil(t, d.Spec.Template.Spec.Affinity)
		for key := range d.Annotations {
			require.NotContains(t, key, placer.Me)
		}
	}
}

func TestPlacerTaintsOnlyWithoutHarm(t *testing.T) {
	c := newCluster(t)
	pool := map[string]string{"pool": "batch"}
	c.addNodes(
		newNode(t, "batch-1", "own:PreferNoSchedule", pool),
		newNode(t, "batch-2", "", pool),
		newNode(t, "web-1", "", nil),
	)
	onPool := func(tolerations string) *corev1.Pod {
		return c.newPod(
			corev1.PodSpec{
				Containers:  container(),
				NodeName:    "batch-1",
				Tolerations: toleration.MustParseList(tolerations),
			},
		)
	}
	onPool("dedicated")
	stranger := onPool("")

	// Other tests leave Deployments behind, which the taints might strand.
	c.run("kubectl delete deployments,daemonsets,statefulsets --all --all-namespaces")
	refusals := c.startPlacer()

	taintsAre := func(want ...string) func() bool {
		return func() bool {
			var got []string
			for _, name := range []string{"batch-1", "batch-2", "web-1"} {
				node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
				c.refresh(node)
				got = append(got, toleration.Taints(node.Spec.Taints).String())
			}

			return slices.Equal(want, got)
		}
	}
	requireRefusal := func(taints ...string) {
		t.Helper()
		before := refusals.Load()
		c.waitFor("the tainter to find harm", func() bool { return refusals.Load() > before+2 })
		require.True(t, taintsAre(taints...)())
	}
	remove := func(pod *corev1.Pod) { require.NoError(t, c.Delete(c.ctx, pod, client.GracePeriodSeconds(0))) }
	const own, dedicated = "own:PreferNoSchedule", "dedicated=batch:NoExecute"

	t.Log("A Pod would be evicted, until it goes.")
	requireRefusal(own, "", "")
	remove(stranger)
	c.waitFor("the taints", taintsAre(own+","+dedicated, dedicated, ""))

	t.Log("A node joins the pool with a Pod that was made after the placer started, and another node leaves.")
	late := c.newPod(corev1.PodSpec{Containers: container(), NodeName: "web-1"})
	c.run("kubectl label node batch-2 pool-")
	c.waitFor("a node's release", taintsAre(own+","+dedicated, "", ""))
	c.run("kubectl label node web-1 pool=batch")
	requireRefusal(own+","+dedicated, "", "")

	t.Log("That Pod comes to tolerate the taint.")
	tolerate := patch.Add(patch.Placement{Tolerations: toleration.MustParseList("dedicated")})
	body := must(patch.Diff(late, tolerate, types.MergePatchType, &patch.Options{NoLock: true}))
	require.NoError(t, c.Patch(c.ctx, late, client.RawPatch(types.MergePatchType, body)))
	c.waitFor("the new node's taint", taintsAre(own+","+dedicated, "", dedicated))

	c.run("kubectl delete -f", placerFile("settings.yaml"))
	c.waitFor("the release", taintsAre(own, "", ""))
}

// The manual says what a direct patch does to the user's next apply.
func TestDirectPatchBesideHelmAndKubectl(t *testing.T) {
	c := newCluster(t)
	need(t, "helm")
	c.startDeploymentController()

	const me patch.Owner = "direct.example.com"
	own := func(name, tolerations string) {
		d := &appsv1.Deployment{ObjectMeta: c.meta(name)}
		c.refresh(d)

		want := patch.Placement{Tolerations: toleration.MustParseList(tolerations)}
		if body := must(me.Diff(d, want, types.MergePatchType, &patch.Options{NoLock: true})); body != nil {
			require.NoError(t, c.Patch(c.ctx, d, client.RawPatch(types.MergePatchType, body)))
		}
	}
	for name := range deployers {
		c.deploy(name, placedYAML(name, 1, ""))
		c.requireRollout(name, rollout{1, 1, "own", "disk=ssd"})
		own(name, "gpu")
		c.requireRollout(name, rollout{2, 1, "own,gpu", "disk=ssd"})
	}

	for _, name := range []string{"helm", "server-side"} {
		stderr, status := deployers[name](c, name, placedYAML(name, 2, ""))
		require.NotZero(t, status)
		require.Contains(t, stderr, "conflict")
	}
	c.deploy("helm", placedYAML("helm", 2, ""), "--force-conflicts")
	c.requireRollout("helm", rollout{3, 2, "own", "disk=ssd"})

	t.Log("A client-side apply makes two revisions, and undo stays with the new image.")
	const name = "client-side"
	c.deploy(name, placedYAML(name, 2, ""))
	c.requireRollout(name, rollout{3, 2, "own", "disk=ssd"})
	own(name, "gpu")
	c.requireRollout(name, rollout{4, 2, "own,gpu", "disk=ssd"})
	c.kubectl("", "rollout", "undo", "deployment/"+name)
	c.requireRollout(name, rollout{5, 2, "own", "disk=ssd"})

	t.Log("The way out for a record in an old ReplicaSet: the user takes the entry over, and keeps it through an undo.")
	own(name, "")
	c.kubectl("", "annotate", "replicasets", "--all", string(me)+"/owned-placement-")
	c.kubectl("", "rollout", "undo", "deployment/"+name)
	own(name, "")
	c.requireRollout(name, rollout{6, 2, "own,gpu", "disk=ssd"})
}
