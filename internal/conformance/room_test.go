package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

var roomScale = flag.Int("room-scale", 1, "how many times the usual number of clusters and pods TestRoom tries")

// TestRoom holds what package fleet says of room to the scheduler. It has a control plane of
// its own, since its controllers would make pods for the workloads that other tests leave behind.
func TestRoom(t *testing.T) {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	need(t, "kube-controller-manager")

	var own controlPlane
	t.Cleanup(func() { require.NoError(t, own.stop()) })
	own.start(t, kubeconfig, map[string]string{
		"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
	})

	// The usual scheduler spends most of such a test waiting for its own rate limit.
	stop(own.scheduler)
	own.scheduler = newFolder(t, nil).command("kube-scheduler", "--kubeconfig", kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000", "--pod-max-in-unschedulable-pods-duration=10s")
	require.NoError(t, own.scheduler.Start())

	t.Run("ExplainCountsAsTheScheduler", func(t *testing.T) { testExplainCountsAsTheScheduler(t, &own) })
	t.Run("PendingIsSound", func(t *testing.T) { testPendingIsSound(t, &own) })
}

// site is one generated cluster, on a control plane that has no other nodes meanwhile.
type site struct {
	cluster
	*siteGenerator
	// marker is a pod that only a node of its own has room for.
	marker corev1.PodSpec
}

// markers is the namespace of the marker pods, which no question is about.
const markers = "default"

func newSite(t testing.TB, p *controlPlane, r *rand.Rand) *site {
	s := &site{cluster: p.newCluster(t)}
	s.siteGenerator = newSiteGenerator(r, s.namespace)

	t.Cleanup(func() {
		for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{}} {
			require.NoError(t, s.DeleteAllOf(s.ctx, kind, client.InNamespace(s.namespace)))
		}
		require.NoError(t, s.DeleteAllOf(s.ctx, &corev1.PersistentVolume{}))
	})

	for _, node := range s.nodes {
		s.create(node)
	}

	return s
}

func (s *site) addClaim(namespace, name string) {
	volume, claim := s.boundClaim(namespace, name)
	s.create(volume)
	s.create(claim)
}

// catchUp returns once the scheduler knows of all the nodes, volumes, claims and pods so far.
// It learns of each kind in order, so a pod that needs the last of each shows that.
func (s *site) catchUp() {
	node := newNode(s, unique("marker-"), "marker:NoSchedule", nil)
	s.marker = corev1.PodSpec{Tolerations: toleration.MustParseList("marker")}
	reserve(node, &s.marker)
	s.create(node)

	volume, claim := newBoundClaim(markers, node.Name)
	s.create(volume)
	s.create(claim)
	s.marker.Volumes = []corev1.Volume{mounting(claim.Name)}

	s.passMarker()
}

// passMarker returns once the scheduler has come to a pod that is made now.
func (s *site) passMarker() {
	s.waitFor("a marker to be bound", func() bool {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: markers, Name: unique("marker-")}, Spec: s.marker}
		s.create(pod)
		s.awaitVerdict(pod)
		s.remove(pod)

		return pod.Spec.NodeName != ""
	})
}

// awaitVerdict is [cluster.decision] for a test that asks hundreds of times in a row.
func (s *site) awaitVerdict(pod *corev1.Pod) {
	deadline := time.Now().Add(2 * time.Minute)
	for pause := 2 * time.Millisecond; pod.Spec.NodeName == "" && len(pod.Status.Conditions) == 0; pause += pause / 2 {
		require.True(s, time.Now().Before(deadline), "gave up waiting for a decision on %s", pod.Name)
		time.Sleep(min(pause, time.Second))
		s.refresh(pod)
	}
}

// remove deletes a pod at once, as its kubelet does when it has stopped.
func (s *site) remove(pod *corev1.Pod) {
	require.NoError(s, client.IgnoreNotFound(s.Delete(s.ctx, pod, client.GracePeriodSeconds(0))))
}

// listing returns what a user would give to the library.
func (s *site) listing() string {
	return s.kubectl("", "get", "nodes,namespaces,pv,pvc,pods,deployments,replicasets,statefulsets", "-o", "json")
}

func (s *site) readListing(listing string) *fleet.Cluster {
	var known fleet.Cluster
	_, err := known.Read("listing", strings.NewReader(listing), fleet.Everything)
	require.NoError(s, err)

	return &known
}

// keep saves the input of a wrong answer, since a seed does not repeat the scheduler's choices.
func keep(t testing.TB, text string) string {
	file, err := os.CreateTemp("", "tolerate-room-*.json")
	require.NoError(t, err)

	_, err = file.WriteString(text)
	require.NoError(t, err)
	require.NoError(t, file.Close())

	return fmt.Sprint("the cluster is in ", file.Name())
}

// roomCauses are the ways in which an eligible node may have no room.
var roomCauses = []string{"resources", "volumes", "ports", "affinity", "anti-affinity", "spread"}

func hasEvery(causes map[string]int) bool {
	for _, cause := range roomCauses {
		if causes[cause] == 0 {
			return false
		}
	}

	return true
}
