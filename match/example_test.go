package match_test

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func ExampleExplain() {
	spec := &corev1.PodSpec{Tolerations: toleration.MustParseList("os=windows:NoSchedule")}
	win := &corev1.Node{}
	win.Name = "win-1"
	win.Spec.Taints = []corev1.Taint{{Key: "os", Value: "windows", Effect: toleration.NoExecute}}
	fmt.Println(match.Eligible(spec, win))
	fmt.Println(match.Explain(spec, win))
	// Output:
	// false
	// win-1: untolerated taint os=windows:NoExecute (tolerations[0] is os=windows:NoSchedule: the effect differs)
}

func ExampleEvicts() {
	// The first match decides, and not the longest.
	l := toleration.MustParseList("*:NoExecute:300,pool=db:NoExecute")
	e, evicted := match.Evicts(l, []corev1.Taint{{Key: "pool", Value: "db", Effect: toleration.NoExecute}})
	fmt.Println(evicted, e.After)
	// Output: true 5m0s
}

func ExampleSuggest() {
	taints := []corev1.Taint{
		{Key: "pool", Value: "batch", Effect: toleration.NoSchedule},
		{Key: "gpu", Value: "a100", Effect: toleration.NoSchedule},
	}
	fmt.Println(match.Suggest(toleration.MustParseList("pool"), taints))
	// Output: gpu=a100:NoSchedule
}

func ExamplePin() {
	node := &corev1.Node{}
	node.Labels = map[string]string{"pool": "batch"}
	node.Spec.Taints = []corev1.Taint{
		{Key: "pool", Value: "batch", Effect: toleration.NoSchedule},
		{Key: corev1.TaintNodeNotReady, Effect: toleration.NoExecute},
	}
	fmt.Println(match.Pin([]*corev1.Node{node}, nodeselector.Labels{"pool": "batch"}))
	// Output: pool=batch:NoSchedule <nil>
}

func ExampleWithPodDefaults() {
	fmt.Println(match.WithPodDefaults(nil))
	// Output: node.kubernetes.io/not-ready:NoExecute:300,node.kubernetes.io/unreachable:NoExecute:300
}

func ExampleIndex() {
	gpu := corev1.NodeSpec{Taints: []corev1.Taint{{Key: "gpu", Effect: toleration.NoSchedule}}}
	x := match.NewIndex([]*corev1.Node{
		{ObjectMeta: metav1.ObjectMeta{Name: "web-1"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "gpu-1"}, Spec: gpu},
		{ObjectMeta: metav1.ObjectMeta{Name: "gpu-2"}, Spec: gpu},
	})
	spec := &corev1.PodSpec{}
	fmt.Println(x.Count(spec), slices.Collect(x.Nodes(spec)))
	for _, t := range x.Tally(spec) {
		fmt.Println(t.Nodes, t.Reason)
	}
	// Output:
	// 1 [web-1]
	// 2 untolerated taint gpu:NoSchedule
}

func ExampleEligible() {
	spot := &corev1.Node{}
	spot.Spec.Taints = []corev1.Taint{{Key: "spot", Effect: toleration.PreferNoSchedule}}
	fmt.Println(match.Eligible(&corev1.PodSpec{}, spot))
	spot.Spec.Unschedulable = true
	fmt.Println(match.Eligible(&corev1.PodSpec{}, spot))
	// Output:
	// true
	// false
}

func ExampleWithDaemonSetDefaults() {
	l := match.WithDaemonSetDefaults(&corev1.PodSpec{})
	fmt.Println(l.Tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: toleration.NoSchedule}))
	// Output: true
}

func ExampleTransient() {
	fmt.Println(
		match.Transient(corev1.Taint{Key: corev1.TaintNodeDiskPressure}),
		match.Transient(corev1.Taint{Key: "gpu"}),
	)
	// Output: true false
}

func ExamplePod_Tolerates() {
	pod := match.Prepare(&corev1.PodSpec{
		Tolerations:  toleration.MustParseList("gpu:NoSchedule"),
		NodeSelector: map[string]string{"pool": "batch"},
	})
	node := &corev1.Node{Spec: corev1.NodeSpec{Taints: []corev1.Taint{{Key: "gpu", Effect: toleration.NoSchedule}}}}

	fmt.Println(pod.Tolerates(node), pod.Selects(node))
	// Output: true false
}

func ExampleEvictsAt() {
	noon := time.Date(2030, time.May, 1, 12, 0, 0, 0, time.UTC)
	taints := toleration.Taints{{Key: "drain", Effect: toleration.NoExecute}}.Stamp(noon)

	at, taint, ok := match.EvictsAt(toleration.MustParseList("drain:NoExecute:5m"), taints, noon.Add(time.Minute))
	fmt.Println(at.Format(time.Kitchen), taint.Key, ok)
	// Output: 12:05PM drain true
}
