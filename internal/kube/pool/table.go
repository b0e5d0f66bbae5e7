// Package pool knows where the kinds that make nodes declare their labels and taints.
package pool

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// Kind is one sort of pool. A path is dotted, and leads from the pool or, after a "/", from its object.
type Kind struct {
	Group, Name string
	// Lists lead from an object to its lists of pools. With none, the object is the pool.
	Lists []string
	// PoolName leads to the pool's name.
	PoolName string

	Labels, Taints []string
	// StartupTaints are gone by the time that a node is ready, so no pod need tolerate them.
	StartupTaints []string
	// Requirements leads to the choices that the pool has for each new node.
	Requirements string
	// Offers gives the paths to the values that a label may have, such as instance types.
	Offers map[string][]string

	// NameLabel and ObjectLabel are set to the name of the pool, and of the object that holds it.
	NameLabel, ObjectLabel string
	// ListLabels are more such labels for the pool's name, by the list that it is in.
	ListLabels map[string]string
	// CoercesScalars is set if the tool reads true or 5 as text.
	CoercesScalars bool
}

var table = []Kind{
	{
		Group: "karpenter.sh", Name: "NodePool", PoolName: "metadata.name", NameLabel: "karpenter.sh/nodepool",
		Labels: []string{"spec.template.metadata.labels"}, Requirements: "spec.template.spec.requirements",
		Taints: []string{"spec.template.spec.taints"}, StartupTaints: []string{"spec.template.spec.startupTaints"},
	},
	{
		Group: "eksctl.io", Name: "ClusterConfig", Lists: []string{"nodeGroups", "managedNodeGroups"}, PoolName: "name",
		NameLabel: "alpha.eksctl.io/nodegroup-name", ObjectLabel: "alpha.eksctl.io/cluster-name",
		ListLabels: map[string]string{"managedNodeGroups": "eks.amazonaws.com/nodegroup"},
		Labels:     []string{"labels"}, Taints: []string{"taints"}, CoercesScalars: true,
		Offers: map[string][]string{
			corev1.LabelInstanceTypeStable: {"instanceType", "instanceTypes", "instancesDistribution.instanceTypes"},
			corev1.LabelTopologyRegion:     {"/metadata.region"},
			corev1.LabelTopologyZone:       {"availabilityZones"},
		},
	},
	{
		Group: "kops.k8s.io", Name: "InstanceGroup", PoolName: "metadata.name", NameLabel: "kops.k8s.io/instancegroup",
		Labels: []string{"spec.kubelet.nodeLabels", "spec.nodeLabels"}, Taints: []string{"spec.taints", "spec.kubelet.taints"},
	},
	{
		Group: "machine.openshift.io", Name: "MachineSet", PoolName: "metadata.name",
		Labels: []string{"spec.template.spec.metadata.labels"}, Taints: []string{"spec.template.spec.taints"},
	},
}

// KindOf returns the row for an object, or nil.
func KindOf(id manifest.ID) *Kind {
	for i := range table {
		if id.Is(table[i].Group, table[i].Name) {
			return &table[i]
		}
	}
	return nil
}
