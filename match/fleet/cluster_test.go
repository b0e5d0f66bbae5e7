package fleet_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

func TestAdd(t *testing.T) {
	var c fleet.Cluster
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n", Labels: map[string]string{"pool": "a"}}}
	pod := &unstructured.Unstructured{
		Object: map[string]any{"kind": "Pod", "spec": map[string]any{"nodeSelector": map[string]any{"pool": "a"}}},
	}
	_, err := c.Add(&corev1.NodeList{Items: []corev1.Node{*node}}, pod)
	require.NoError(t, err)
	node.Labels["pool"] = "changed since"
	require.Equal(t, []string{"n"}, slices.Collect(c.Explain())[0].Eligible)

	var admitting fleet.Cluster
	class := &nodev1.RuntimeClass{ObjectMeta: metav1.ObjectMeta{Name: "c"}}
	_, err = admitting.Add(class, &corev1.Pod{Spec: corev1.PodSpec{RuntimeClassName: &class.Name}})
	require.NoError(t, err)
	require.Empty(t, slices.Collect(admitting.Explain())[0].MissingRuntimeClass, "its Go type says what it is")

	for _, bad := range []runtime.Object{node, nil, &unstructured.Unstructured{}} {
		_, err = c.Add(pod, bad)
		require.Error(t, err)
	}
	require.Error(t, c.Assume("p", nil, toleration.Taints{{Key: "x"}}))
	nodes, workloads := c.Size()
	require.Equal(t, []int{1, 1}, []int{nodes, workloads}, "an error adds nothing")
}

func TestAFilledClusterServesSeveralGoroutines(t *testing.T) {
	c := read(t, twoNodes+pools+admissionObjects+daemonSet+livePod("p", "", "{nodeName: a1}"))
	ch := change(t, "x:NoExecute", "disk-")
	answers := make([]string, 4)
	var running sync.WaitGroup
	for i := range answers {
		running.Add(1)
		go func() {
			defer running.Done()
			impact, err := c.Impact(ch)
			answers[i] = fmt.Sprint(impact, err, slices.Collect(c.Explain())[0].Eligible)
		}()
	}
	running.Wait()
	require.Len(t, slices.Compact(answers), 1)
}

func TestSetAndDelete(t *testing.T) {
	node := func(name, pool string) *corev1.Node {
		return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": pool}}}
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "p", UID: "u"},
		Spec:       corev1.PodSpec{NodeSelector: map[string]string{"pool": "a"}},
	}

	var cluster fleet.Cluster
	set := func(objects ...runtime.Object) {
		_, err := cluster.Set(objects...)
		require.NoError(t, err)
	}
	eligible := func() []string { return slices.Collect(cluster.Explain())[0].Eligible }

	set(pod, node("n1", "b"), node("n2", "a"))
	require.Equal(t, list("n2"), eligible())

	set(node("n1", "a"))
	require.Equal(t, list("n1", "n2"), eligible(), "a node that is replaced keeps its place")

	require.Error(t, cluster.Delete(node("n2", ""), node("", "")), "one has no name")
	require.Error(t, cluster.Delete(node("n2", ""), &unstructured.Unstructured{}), "one has no kind")
	require.Error(t, cluster.Delete(node("n2", ""), nil))
	_, err := cluster.Set(node("n2", "b"), node("", "b"))
	require.Error(t, err)
	require.Equal(t, list("n1", "n2"), eligible(), "an error changes nothing")

	require.NoError(t, cluster.Delete(&corev1.NodeList{Items: []corev1.Node{*node("n1", ""), *node("absent", "")}}))
	require.Equal(t, list("n2"), eligible())

	_, err = cluster.Impact(fleet.NodeChange{Nodes: list("n1"), Cordon: true})
	require.ErrorIs(t, err, fleet.ErrNoSuchNode)

	require.NoError(t, cluster.Delete(&metav1.PartialObjectMetadata{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}, ObjectMeta: metav1.ObjectMeta{Name: "n2"},
	}))
	require.Empty(t, eligible())

	pod.Status.Phase = corev1.PodSucceeded
	set(pod)
	nodes, workloads := cluster.Size()
	require.Zero(t, nodes+workloads, "a Pod that has finished is taken out")
}

func TestDeletingWhatIsAbsentKeepsNoPlaceForIt(t *testing.T) {
	first := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "n1"},
	}
	second := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "n2"},
	}

	var cluster fleet.Cluster
	require.NoError(t, cluster.Delete(second))

	_, err := cluster.Add(first, second, &corev1.Pod{})
	require.NoError(t, err)
	require.Equal(t, list("n1", "n2"), slices.Collect(cluster.Explain())[0].Eligible)
}

func TestSetReplacesAPoolOnlyByItsOwnObject(t *testing.T) {
	named := func(version, kind string) runtime.Object {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": version, "kind": kind, "metadata": map[string]any{"name": "k"},
		}}
	}
	cluster := read(t, nodePool("k", "", ""))

	_, err := cluster.Set(named("karpenter.sh/v1", "NodePool"))
	require.NoError(t, err)

	_, err = cluster.Set(named("kops.k8s.io/v1alpha2", "InstanceGroup"))
	require.ErrorContains(t, err, "pool/k is given twice")

	_, err = cluster.Add(named("karpenter.sh/v1", "NodePool"))
	require.ErrorContains(t, err, "pool/k is given twice")
}
