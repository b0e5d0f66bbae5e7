package site

import (
	"slices"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// MakesNoPods reports whether an object's tolerations are known not to be a pod's own.
func MakesNoPods(id manifest.ID) bool {
	return IsForDevicesOrClusters(id) || describesPods(id)
}

// IsForDevicesOrClusters reports whether an object's tolerations and taints are those of devices
// or of whole clusters. They have the same fields as a pod's and a node's, but rules of their own.
func IsForDevicesOrClusters(id manifest.ID) bool {
	switch manifest.Group(id.APIVersion) {
	case "resource.k8s.io",
		"cluster.open-cluster-management.io",
		"cluster.karmada.io",
		"policy.karmada.io",
		"cluster.kubernetes-fleet.io",
		"placement.kubernetes-fleet.io":
		return true
	case "work.karmada.io":
		return id.Kind == "ResourceBinding" || id.Kind == "ClusterResourceBinding"
	default:
		return false
	}
}

// describesPods reports whether an object has what looks like a pod spec, but only as a schema,
// as history, or as a rule for other objects' pods.
func describesPods(id manifest.ID) bool {
	switch manifest.Group(id.APIVersion) {
	case "apiextensions.k8s.io", "admission.k8s.io", "audit.k8s.io", "node.k8s.io":
		return true
	case "":
		return id.Kind == "Event"
	case "apps":
		return id.Kind == "ControllerRevision"
	case "kueue.x-k8s.io":
		return id.Kind == "ResourceFlavor" || id.Kind == "Workload"
	default:
		return false
	}
}

// IsNotForNodes reports whether a map has a field which shows that its tolerations are for the
// taints of devices or of clusters. It serves where the kind does not tell.
func IsNotForNodes(n *tree.Node) bool {
	signs := []string{"deviceClassName", "clusterSets", "clusterAffinity", "clusterTolerations"}

	return slices.ContainsFunc(signs, func(name string) bool { return n.At(name) != nil })
}
