// Package pool reads the objects that make nodes, such as Karpenter's NodePool, and
// says what labels and taints their nodes will have.
//
// A pool stands for a set of possible nodes. Some of its labels are fixed, some are
// chosen for each node within its requirements, and some come from the machine. So a
// pod is judged against the one node that suits it best:
//
//	the pool has         team=ml, and the choice size in (s, m)
//	the pod asks for     size=m, topology.kubernetes.io/zone=a
//	Pool.LabelsFor gives team=ml, size=m, and zone=a as an assumption
package pool

import (
	"sync"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// Kind is one sort of pool. Its paths are dotted. They lead from the pool or, after
// a "/", from the object that holds it.
type Kind struct {
	group, name string

	// lists lead from the object to its lists of pools. With none, the object is the pool.
	lists    []string
	poolName string

	labels, taints []string
	// startupTaints are gone by the time that a node is ready, so no pod need tolerate them.
	startupTaints []string
	// requirements leads to the choices that the pool has for each new node.
	requirements string
	// offers has the paths to the values that a label may have, such as instance types.
	offers map[string][]string
	// mostNodes leads to a limit on the size of the pool.
	mostNodes string

	// nameLabel and objectLabel are set to the name of the pool, and of the object that holds it.
	nameLabel, objectLabel string
	// coercesScalars is set if the tool reads true or 5 as text.
	coercesScalars bool

	// complete adds what the tool does by rules of its own.
	complete func(reader, *Pool)
}

var table = sync.OnceValue(func() []Kind {
	return []Kind{
		{
			group:         "karpenter.sh",
			name:          "NodePool",
			poolName:      "metadata.name",
			nameLabel:     "karpenter.sh/nodepool",
			labels:        []string{"spec.template.metadata.labels"},
			taints:        []string{"spec.template.spec.taints"},
			startupTaints: []string{"spec.template.spec.startupTaints"},
			requirements:  "spec.template.spec.requirements",
			mostNodes:     "spec.replicas",
			complete:      completeKarpenter,
		},
		{
			group:       "eksctl.io",
			name:        "ClusterConfig",
			lists:       []string{"nodeGroups", managedNodeGroups},
			poolName:    "name",
			nameLabel:   "alpha.eksctl.io/nodegroup-name",
			objectLabel: "alpha.eksctl.io/cluster-name",
			labels:      []string{"labels"},
			taints:      []string{"taints"},
			offers: map[string][]string{
				corev1.LabelInstanceTypeStable: {
					"instanceType",
					"instanceTypes",
					"instancesDistribution.instanceTypes",
				},
				corev1.LabelTopologyRegion: {"/metadata.region"},
				corev1.LabelTopologyZone:   {"availabilityZones"},
			},
			mostNodes:      "maxSize",
			coercesScalars: true,
			complete:       completeEksctl,
		},
		{
			group:     "kops.k8s.io",
			name:      "InstanceGroup",
			poolName:  "metadata.name",
			nameLabel: "kops.k8s.io/instancegroup",
			labels:    []string{"spec.kubelet.nodeLabels", "spec.nodeLabels"},
			taints:    []string{"spec.taints", "spec.kubelet.taints"},
			offers: map[string][]string{
				corev1.LabelInstanceTypeStable: {"spec.machineType", "spec.mixedInstancesPolicy.instances"},
			},
			mostNodes: "spec.maxSize",
			complete:  completeKops,
		},
		{
			group:    "machine.openshift.io",
			name:     "MachineSet",
			poolName: "metadata.name",
			labels:   []string{"spec.template.spec.metadata.labels"},
			taints:   []string{"spec.template.spec.taints"},
			complete: completeMachineSet,
		},
	}
})

// KindOf returns the sort of pool that an object is, or nil.
func KindOf(id manifest.ID) *Kind {
	kinds := table()
	for i := range kinds {
		if id.Is(kinds[i].group, kinds[i].name) {
			return &kinds[i]
		}
	}

	return nil
}
