package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Suggest returns the narrowest tolerations to merge into have, so that none of the taints
// blocks the pod. There is one Equal toleration for each taint that blocks, and a
// PreferNoSchedule taint never blocks. The result is sorted, so it does not depend on the
// order of the taints.
//
// Unlike [Pin], Suggest also tolerates [Transient] taints. For a taint without a value,
// the toleration is Equal to "". [toleration.List.Lint] warns about such an entry, because
// it does not see the taint.
func Suggest(have toleration.List, taints []corev1.Taint) toleration.List {
	var needed []toleration.Toleration
	for _, taint := range have.Untolerated(taints) {
		if blocks(taint.Effect) {
			needed = append(needed, toleration.ForTaint(taint))
		}
	}

	slices.SortFunc(needed, toleration.Compare)
	return toleration.ListOf(slices.Compact(needed)...)
}

// Pin returns the narrowest tolerations that let a pod onto every node that has the labels
// in pool. It leaves out [Transient] taints. If you also set pool as the pod's
// nodeSelector, the pod runs on those nodes and nowhere else.
//
// Pin returns an error if pool has no labels, or if no node has them.
func Pin(nodes []*corev1.Node, pool nodeselector.Labels) (toleration.List, error) {
	if len(pool) == 0 {
		return nil, errors.New("the pool is empty: it needs at least one label")
	}

	var taints []corev1.Taint
	found := false
	for _, node := range nodes {
		if node != nil && pool.Matches(node.Labels) {
			found = true
			taints = append(taints, node.Spec.Taints...)
		}
	}
	if !found {
		return nil, fmt.Errorf("the pool is empty: no node has the labels %s", pool)
	}

	return Suggest(nil, slices.DeleteFunc(taints, Transient)), nil
}

// Transient reports whether a taint is known to come and go: a node condition,
// a cordon, a start-up gate or an autoscaler's mark. A workload should wait for
// such a taint to go, and not tolerate it.
func Transient(taint corev1.Taint) bool {
	// Network and storage drivers each name this start-up gate under their own prefix.
	if strings.HasSuffix(taint.Key, "/agent-not-ready") {
		return true
	}

	return slices.ContainsFunc(transientKeys, func(known string) bool {
		if strings.HasSuffix(known, "/") {
			return strings.HasPrefix(taint.Key, known)
		}
		return taint.Key == known
	})
}

// transientKeys are the keys of the taints that come and go. A key that ends in
// "/" stands for every name under that prefix.
var transientKeys = []string{
	corev1.TaintNodeNotReady,
	corev1.TaintNodeUnreachable,
	corev1.TaintNodeUnschedulable,
	corev1.TaintNodeMemoryPressure,
	corev1.TaintNodeDiskPressure,
	corev1.TaintNodePIDPressure,
	corev1.TaintNodeNetworkUnavailable,
	corev1.TaintNodeOutOfService,
	"node.cloudprovider.kubernetes.io/",
	"node.cluster.x-k8s.io/uninitialized",
	"node.cluster.x-k8s.io/outdated-revision",
	"ToBeDeletedByClusterAutoscaler",
	"DeletionCandidateOfClusterAutoscaler",
	"ignore-taint.cluster-autoscaler.kubernetes.io/",
	"startup-taint.cluster-autoscaler.kubernetes.io/",
	"status-taint.cluster-autoscaler.kubernetes.io/",
	"karpenter.sh/disrupted",
	"karpenter.sh/disruption",
	"karpenter.sh/unregistered",
	"cloud.google.com/impending-node-termination",
	"aws-node-termination-handler/",
	"readiness.k8s.io/",
	"remediator.aks.microsoft.com/unschedulable",
	"remediator.kubernetes.azure.com/unschedulable",
}
