package match

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

const defaultSeconds = 300

// WithPodDefaults returns l as a Pod has it after admission, which adds 300
// seconds on a node that is not ready or unreachable. Compare a desired list
// with a live Pod's through this, or every Pod looks as if it had drifted.
func WithPodDefaults(l toleration.List) toleration.List {
	out := l.Clone()
	for _, key := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		// Admission looks at neither the operator nor the value.
		if !slices.ContainsFunc(l, func(t corev1.Toleration) bool {
			return (t.Key == key || t.Key == "") && (t.Effect == toleration.NoExecute || t.Effect == "")
		}) {
			t := toleration.Toleration{Key: key, Operator: toleration.Exists, Effect: toleration.NoExecute, Seconds: toleration.For(defaultSeconds)}
			out = append(out, t.Core())
		}
	}
	return out
}

// WithDaemonSetDefaults returns the tolerations of a pod that the DaemonSet
// controller makes from this spec.
func WithDaemonSetDefaults(pod *corev1.PodSpec) toleration.List {
	pod = orEmpty(pod)
	out := toleration.List(pod.Tolerations).Clone()
	add := func(effect toleration.Effect, keys ...string) {
		for _, key := range keys {
			want := corev1.Toleration{Key: key, Operator: toleration.Exists, Effect: effect}
			found := false
			// The controller replaces each entry that differs from its own only in
			// seconds. It adds its own even beside a wildcard that would cover it.
			for i := range out {
				if out[i].MatchToleration(&want) {
					out[i] = want
					found = true
				}
			}
			if !found {
				out = append(out, want)
			}
		}
	}
	add(toleration.NoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(toleration.NoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.HostNetwork {
		add(toleration.NoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return out
}
