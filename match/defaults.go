package match

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// defaultSeconds is how long admission lets a Pod stay on a failing node, unless
// the API server's flags say otherwise.
const defaultSeconds = 300

// WithPodDefaults returns l as a Pod has it after admission. Admission adds tolerations of
// 300 seconds for a node that is not ready or is unreachable.
//
// Call it on a template's tolerations before you compare them with a live Pod's. Otherwise
// every Pod seems to have drifted.
func WithPodDefaults(l toleration.List) toleration.List {
	out := l.Clone()
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		if preventsDefault(l, key) {
			continue
		}

		added := toleration.Toleration{
			Key:      key,
			Operator: toleration.Exists,
			Effect:   toleration.NoExecute,
			Seconds:  toleration.For(defaultSeconds),
		}
		out = append(out, added.Core())
	}
	return out
}

// preventsDefault reports whether admission takes an entry of l to cover the
// NoExecute taint with this key. It looks at neither the operator nor the value,
// so the entry need not really tolerate the taint.
func preventsDefault(l toleration.List, key string) bool {
	return slices.ContainsFunc(l, func(t corev1.Toleration) bool {
		coversKey := t.Key == key || t.Key == ""
		coversEffect := t.Effect == toleration.NoExecute || t.Effect == ""
		return coversKey && coversEffect
	})
}

// WithDaemonSetDefaults returns the tolerations of a pod that the DaemonSet
// controller makes from this spec.
func WithDaemonSetDefaults(pod *corev1.PodSpec) toleration.List {
	pod = orEmpty(pod)

	out := toleration.List(pod.Tolerations).Clone()
	out = setDaemonToleration(out, corev1.TaintNodeNotReady, toleration.NoExecute)
	out = setDaemonToleration(out, corev1.TaintNodeUnreachable, toleration.NoExecute)
	out = setDaemonToleration(out, corev1.TaintNodeDiskPressure, toleration.NoSchedule)
	out = setDaemonToleration(out, corev1.TaintNodeMemoryPressure, toleration.NoSchedule)
	out = setDaemonToleration(out, corev1.TaintNodePIDPressure, toleration.NoSchedule)
	out = setDaemonToleration(out, corev1.TaintNodeUnschedulable, toleration.NoSchedule)
	if pod.HostNetwork {
		out = setDaemonToleration(out, corev1.TaintNodeNetworkUnavailable, toleration.NoSchedule)
	}
	return out
}

// setDaemonToleration puts one of the DaemonSet controller's tolerations into l, in
// place. The controller replaces each entry that differs from its own only in
// seconds. Otherwise it adds its own, even beside a wildcard that would cover it.
func setDaemonToleration(l toleration.List, key string, effect toleration.Effect) toleration.List {
	want := corev1.Toleration{Key: key, Operator: toleration.Exists, Effect: effect}

	replaced := false
	for i := range l {
		if l[i].MatchToleration(&want) {
			l[i] = want
			replaced = true
		}
	}

	if replaced {
		return l
	}
	return append(l, want)
}
