package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"tolerate.example/tolerate/toleration"
)

// controlPlane is etcd, an API server and a scheduler, on loopback. It has no kubelet.
type controlPlane struct {
	env       *envtest.Environment
	scheduler *exec.Cmd
	client    client.Client
}

// One control plane serves all the tests that need no feature gate, and they take turns.
// It adds no default tolerations, so a Pod is what was sent.
var plane struct {
	controlPlane
	names atomic.Int64
}

func startCluster(t testing.TB) {
	plane.start(t, os.Getenv("KUBECONFIG"), map[string]string{
		"enable-admission-plugins":  "PodTolerationRestriction,PodNodeSelector",
		"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition,DefaultTolerationSeconds",
	})
}

// start gives the API server some flags, and writes the way to it into the file kubeconfig.
func (p *controlPlane) start(t testing.TB, kubeconfig string, flags map[string]string) {
	log.SetLogger(logr.Discard())
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}
	env.ControlPlane.Etcd = &envtest.Etcd{Path: need(t, "etcd")}
	env.ControlPlane.KubectlPath = need(t, "kubectl")
	server := env.ControlPlane.GetAPIServer()
	server.Path, server.Address = need(t, "kube-apiserver"), "127.0.0.1"
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for name, value := range flags {
		server.Configure().Set(name, value)
	}
	scheduler := exec.Command(
		need(t, "kube-scheduler"),
		"--kubeconfig",
		kubeconfig,
		"--leader-elect=false",
		"--secure-port=0",
	)

	config, err := env.Start()
	require.NoError(t, err)
	p.env = env
	require.NoError(t, os.WriteFile(kubeconfig, env.KubeConfig, 0o600))
	require.NoError(t, scheduler.Start())
	p.scheduler = scheduler
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	p.client, err = client.New(config, client.Options{})
	require.NoError(t, err)
}

func stopCluster() error { return plane.stop() }

func (p *controlPlane) stop() error {
	if p.scheduler != nil {
		stop(p.scheduler)
	}
	if p.env == nil {
		return nil
	}
	return p.env.Stop()
}

func stop(cmd *exec.Cmd) {
	cmd.Process.Kill() //nolint:errcheck // it may have ended already
	cmd.Wait()         //nolint:errcheck // it reports the kill
}

// cluster is the control plane, with a namespace for one test.
type cluster struct {
	folder
	client.Client
	ctx       context.Context
	namespace string
}

func unique(prefix string) string { return fmt.Sprint(prefix, plane.names.Add(1)) }

func newCluster(t testing.TB) cluster {
	if plane.env == nil {
		startCluster(t)
	}
	return plane.newCluster(t)
}

func (p *controlPlane) newCluster(t testing.TB) cluster {
	c := cluster{newFolder(t, nil), p.client, context.Background(), unique("test-")}
	c.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.namespace}})
	t.Cleanup(func() {
		c.deletePods()
		require.NoError(t, c.DeleteAllOf(c.ctx, &corev1.Node{}))
	})
	return c
}

func (c cluster) create(obj client.Object) {
	c.Helper()
	require.NoError(c, c.Create(c.ctx, obj))
}

func (c cluster) refresh(obj client.Object) {
	c.Helper()
	require.NoError(c, c.Get(c.ctx, client.ObjectKeyFromObject(obj), obj))
}

func (c cluster) deletePods() {
	require.NoError(
		c,
		c.DeleteAllOf(c.ctx, &corev1.Pod{}, client.InNamespace(c.namespace), client.GracePeriodSeconds(0)),
	)
}

func (c cluster) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: c.namespace, Name: name}
}

func (c cluster) kubectl(stdin string, args ...string) string {
	c.Helper()
	return c.pipe(stdin, append([]string{"kubectl", "-n", c.namespace}, args...)...)
}

// install adds a CRD. It polls, since "kubectl wait" fails on one that has no conditions yet.
func (c cluster) install(crd string) {
	c.Helper()
	c.kubectl(crd, "apply", "--server-side", "-f", "-")
	c.waitFor("a CRD to be established", func() bool {
		_, _, status := c.try(crd, "kubectl", "wait", "--for=condition=Established", "-f", "-")
		return status == 0
	})
}

func (c cluster) waitFor(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(c, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func newNode(t testing.TB, name, taints string, labels map[string]string) *corev1.Node {
	parsed, err := toleration.ParseTaints(taints)
	require.NoError(t, err)
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Spec:       corev1.NodeSpec{Taints: parsed},
	}
}

func container() []corev1.Container {
	return []corev1.Container{{Name: "main", Image: "example.com/main"}}
}

// reserve makes node the only one with room for spec, by a resource of its own.
func reserve(node *corev1.Node, spec *corev1.PodSpec) {
	only := corev1.ResourceList{corev1.ResourceName("example.com/" + node.Name): resource.MustParse("1")}
	spec.Containers = container()
	spec.Containers[0].Resources.Limits = only
	node.Status.Allocatable = only.DeepCopy()
	node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("1")
}

// addNodes returns once the scheduler knows of the nodes, and has forgotten those
// of earlier tests. It learns in order, so a pod on a last node shows that.
func (c cluster) addNodes(nodes ...*corev1.Node) {
	c.Helper()
	last := newNode(c, unique("last-"), "last:NoSchedule", nil)
	pod := corev1.PodSpec{
		Tolerations: toleration.MustParseList("last"),
	}
	reserve(last, &pod)
	for _, node := range append(nodes, last) {
		if node.Status.Allocatable == nil {
			node.Status.Allocatable = corev1.ResourceList{
				"cpu":    resource.MustParse("64"),
				"memory": resource.MustParse("64Gi"),
				"pods":   resource.MustParse("100"),
			}
		}
		c.create(node)
	}
	c.bound(c.newPod(pod))
}

func (c cluster) newPod(spec corev1.PodSpec) *corev1.Pod {
	c.Helper()
	pod := &corev1.Pod{ObjectMeta: c.meta(unique("pod-")), Spec: spec}
	c.create(pod)
	return pod
}

func (c cluster) bound(pod *corev1.Pod) string {
	c.Helper()
	c.waitFor(pod.Name+" to be bound", func() bool { c.refresh(pod); return pod.Spec.NodeName != "" })
	return pod.Spec.NodeName
}

// decision returns the node that the scheduler chose, or "" if it found none.
func (c cluster) decision(pod *corev1.Pod) string {
	c.Helper()
	c.waitFor(
		"a decision on "+pod.Name,
		func() bool { c.refresh(pod); return pod.Spec.NodeName != "" || len(pod.Status.Conditions) > 0 },
	)
	return pod.Spec.NodeName
}

// controllerManager returns the controllers that delete pods, not yet started.
func (c cluster) controllerManager() *exec.Cmd {
	// Without the DaemonSet controller, the other lacks an index and ignores taints.
	return c.command(
		"kube-controller-manager",
		"--kubeconfig",
		os.Getenv("KUBECONFIG"),
		"--leader-elect=false",
		"--secure-port=0",
		"--controllers=daemonset-controller,taint-eviction-controller",
		"--kube-api-qps=200",
		"--kube-api-burst=200",
	)
}
