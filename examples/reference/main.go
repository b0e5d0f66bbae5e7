// Reference shows the test kit catching three matchers that look right.
package main

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// blocking leaves out the taints that only discourage a pod.
func blocking(taints []corev1.Taint) []corev1.Taint {
	return toleration.Taints(taints).WithEffect(toleration.NoSchedule, toleration.NoExecute)
}

// countsEntries wants as many tolerations as there are taints.
func countsEntries(ts []corev1.Toleration, taints []corev1.Taint) bool {
	taints = blocking(taints)

	return len(ts) >= len(taints) && len(toleration.List(ts).Untolerated(taints)) == 0
}

// anyTaint passes a node once one of its taints is tolerated.
func anyTaint(ts []corev1.Toleration, taints []corev1.Taint) bool {
	taints = blocking(taints)

	return len(taints) == 0 || slices.ContainsFunc(taints, toleration.List(ts).Tolerates)
}

// everyEffect treats PreferNoSchedule as a block.
func everyEffect(ts []corev1.Toleration, taints []corev1.Taint) bool {
	return len(toleration.List(ts).Untolerated(taints)) == 0
}

func main() {
	fmt.Println("countsEntries:", tolerationtest.TestMatcher(countsEntries))
	fmt.Println("anyTaint:", tolerationtest.TestMatcher(anyTaint))
	fmt.Println("everyEffect:", tolerationtest.TestMatcher(everyEffect))
}
