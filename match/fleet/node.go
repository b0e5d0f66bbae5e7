package fleet

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/toleration"
)

// node is what a cluster keeps of a Node: its name, its labels, its taints, its cordon and its room.
type node struct {
	*corev1.Node
	allocatable room.Amounts // nil if the Node does not say
}

func (n *node) addTo(c *contents) {
	c.nodeIndex[n.Name] = len(c.nodes)
	c.nodes = append(c.nodes, n.Node)
	c.allocatable = append(c.allocatable, n.allocatable)
}

func (n *node) setAllocatable(amounts corev1.ResourceList) {
	if len(amounts) > 0 {
		n.allocatable = room.AmountsOf(amounts)
	}
}

func (in *intake) readNode(d *codec.Decoder, o manifest.Object) {
	if in.leavesOut(o) {
		return
	}

	at := func(steps ...string) (*tree.Node, *field.Path) {
		return d.Follow(o.Root, nil, steps), manifest.FieldPath(steps)
	}

	n := &node{Node: &corev1.Node{}}
	n.Name = o.Name
	n.Labels = d.Labels(at("metadata", "labels"))

	cordon, path := at("spec", "unschedulable")
	d.Expect(cordon, path, tree.Boolean)
	n.Spec.Unschedulable = cordon.IsTrue()

	taints, path := at("spec", "taints")
	n.Spec.Taints = d.Taints(taints, path)
	d.Invalid(taints, path, toleration.ValidateTaints(n.Spec.Taints, path))

	amounts, path := at("status", "allocatable")
	allocatable, err := decode[corev1.ResourceList](amounts)
	if err != nil {
		d.Note(amounts, path, finding.Invalid, "must be amounts such as {cpu: 4, memory: 16Gi}: %v", err)
	}
	n.setAllocatable(allocatable)

	if o.Name != "" && in.find(idOf(o.ID)) != nil {
		d.Note(o.Root, nil, "", "it is given twice")
	}
	in.taken.put(entry{id: idOf(o.ID), object: n})
}

// leavesOut reports whether nodes and pools are not asked for. It names one that the
// cluster does not have from elsewhere.
func (in *intake) leavesOut(o manifest.Object) bool {
	if in.what != OnlyWorkloads {
		return false
	}

	if in.find(idOf(o.ID)) == nil {
		in.passOver(o, "is among the workloads, and not among the nodes that were given, so it is ignored")
	}

	return true
}

// mayMakeNodes reports whether an object that is not known to is likely to stand for nodes.
func mayMakeNodes(id manifest.ID) bool {
	switch id.Kind {
	case "Node":
		// Other projects have a kind of this name, in a group of their own with a dot.
		return !strings.Contains(manifest.Group(id.APIVersion), ".")
	case "NodePool", "Provisioner", "InstanceGroup", "MachineSet", "MachineDeployment", "MachinePool":
		return true
	}

	return false
}
