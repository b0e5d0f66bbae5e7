package conformance

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// recordedChange is a taint for some nodes of a real cluster, with the Pods that were made again.
type recordedChange struct {
	Name               string
	Flags              []string
	Objects            []*unstructured.Unstructured
	Deleted, Restarted []string
}

// These are the workloads of the recorded cluster that were left pending, and that Impact does not
// foresee. Each lost a race: the real scheduler finds it a node if its Pod is made a little sooner.
// So by law 13, no answer may count one of them.
func TestUnforeseenWorkloadsLostARace(t *testing.T) {
	changes := recordedChanges(t)

	for _, c := range []struct{ change, workload string }{
		{"noexec-gpu", "infer-7fcf98bf8f"},
		{"noexec-node", "redis"},
		{"noexec-node", "search-7bd68d445d"},
		{"noexec-zone", "infer-7fcf98bf8f"},
		{"noexec-zone", "svc7-7c5db4c8cc"},
		{"nosched-zone", "orders-fccf9dc89"},
	} {
		t.Run(c.change+"/"+c.workload, func(t *testing.T) {
			s := &site{cluster: newClusterForReplay(t)}
			moving := s.replay(changes[c.change])
			s.catchUp()

			// The scheduler's queue goes by priority first, and then by age.
			isOurs := func(pod *corev1.Pod) bool { return pod.GenerateName == c.workload+"-" }
			ours := slices.DeleteFunc(slices.Clone(moving), func(pod *corev1.Pod) bool { return !isOurs(pod) })
			require.NotEmpty(t, ours)

			queue := slices.Concat(ours, slices.DeleteFunc(moving, isOurs))
			slices.SortStableFunc(queue, func(a, b *corev1.Pod) int {
				return cmp.Compare(*b.Spec.Priority, *a.Spec.Priority)
			})
			for _, pod := range queue {
				s.create(pod)
				s.awaitVerdict(pod)
			}

			for _, pod := range ours {
				s.refresh(pod)
				require.NotEmpty(t, pod.Spec.NodeName, "%s: %v", pod.Name, pod.Status.Conditions)
				require.Nil(t, pod.DeletionTimestamp, "%s was preempted", pod.Name)
			}
		})
	}
}

func recordedChanges(t *testing.T) map[string]recordedChange {
	file, err := os.Open("../../match/fleet/testdata/clusters.jsonl.gz")
	require.NoError(t, err)
	defer file.Close() //nolint:errcheck // it is only read

	text, err := gzip.NewReader(file)
	require.NoError(t, err)

	changes := map[string]recordedChange{}
	for rows := json.NewDecoder(text); rows.More(); {
		var row recordedChange
		require.NoError(t, rows.Decode(&row))
		changes[row.Name] = row
	}

	return changes
}

// newClusterForReplay starts a control plane that takes Pods as an earlier one has admitted them.
func newClusterForReplay(t *testing.T) cluster {
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)

	var own controlPlane
	t.Cleanup(func() { require.NoError(t, own.stop()) })
	own.start(t, kubeconfig, map[string]string{
		"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition,Priority,RuntimeClass",
	})

	return own.newCluster(t)
}

// replay makes the cluster as it was after the change, without the Pods that left their
// nodes. It returns the replacements of those, which are yet to be created.
func (s *site) replay(change recordedChange) (moving []*corev1.Pod) {
	require.Equal(s, []string{"--pool", "--taint"}, []string{change.Flags[0], change.Flags[2]})
	pool := nodeselector.MustParse(change.Flags[1])
	taints := must(toleration.ParseTaints(change.Flags[3]))

	for _, kind := range []string{"Namespace", "Node", "PersistentVolume", "PersistentVolumeClaim"} {
		for _, recorded := range change.Objects {
			if recorded.GetKind() != kind {
				continue
			}

			obj := recorded.DeepCopy()
			obj.SetResourceVersion("")
			require.NoError(s, client.IgnoreAlreadyExists(s.Create(s.ctx, obj)))

			if kind == "Node" && pool.Matches(obj.GetLabels()) {
				node := typed[corev1.Node](s, obj)
				node.Spec.Taints = toleration.Taints(node.Spec.Taints).Merge(taints)
				require.NoError(s, s.Update(s.ctx, node))
			}
		}
	}

	left := slices.Concat(change.Deleted, change.Restarted)
	for _, recorded := range change.Objects {
		if recorded.GetKind() != "Pod" {
			continue
		}

		old := typed[corev1.Pod](s, recorded)
		pod := &corev1.Pod{Spec: old.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: old.Namespace, Name: old.Name, GenerateName: old.GenerateName, Labels: old.Labels,
		}}
		owner := metav1.GetControllerOf(old)

		switch {
		case old.Status.Phase == corev1.PodSucceeded || old.Status.Phase == corev1.PodFailed:
			// It takes no room.
		case old.Spec.NodeName != "" && !slices.Contains(left, old.Namespace+"/"+old.Name):
			s.create(pod)
		case owner != nil && owner.Kind != "DaemonSet":
			pod.Spec.NodeName = ""
			moving = append(moving, pod)
		}
	}

	return moving
}

func typed[T corev1.Node | corev1.Pod](t testing.TB, obj *unstructured.Unstructured) *T {
	var value T
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &value))

	return &value
}
