package match

import (
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/term"
)

// How an Index works
//
// Each node is one bit of a set. Nodes with the same blocking taints form a class,
// and get neighbouring bits. Take these nodes:
//
//	node   taints          labels  bit
//	web-1                  zone=a  0
//	gpu-1  gpu:NoSchedule  zone=a  2
//	web-2                  zone=b  1
//	gpu-2  gpu:NoSchedule  zone=b  3
//
// A query starts with an empty set, and adds the range of each class whose taints
// the pod tolerates (indextaints.go). For a pod that tolerates gpu, that is bits 0
// to 3. Then each entry of the nodeSelector, and the node affinity, narrows the set
// by the nodes that are stored for a label (indexlabels.go). zone=b leaves bits 1
// and 3. No step looks at the nodes one by one.

// Index answers [Eligible] for many nodes at once. It is an immutable snapshot, and is
// safe for concurrent use. Its size grows with the number of labels and taints. A zero or
// nil Index has no nodes.
type Index struct {
	nodes     []snapshot // in input order
	nodeOfBit []int

	// Each class is listed, by its index, under its rarest taint alone. A pod must
	// tolerate that one to enter the class, so its tolerations lead to few classes.
	classes    []taintClass
	byTaintKey map[string][]int
	byTaint    map[keyValue][]int

	labels map[string]*labelIndex // by key
	names  map[string]sparseSet
}

// snapshot is what matching needs of a Node, at a tenth of its size.
type snapshot struct {
	name     string
	labels   map[string]string
	taints   []corev1.Taint
	cordoned bool
}

func takeSnapshot(node *corev1.Node) snapshot {
	// Taints serve as keys of maps, where a pointer would keep equal ones apart.
	taints := slices.Clone(node.Spec.Taints)
	for i := range taints {
		taints[i].TimeAdded = nil
	}

	return snapshot{
		name:     node.Name,
		labels:   maps.Clone(node.Labels),
		taints:   taints,
		cordoned: node.Spec.Unschedulable,
	}
}

// asNode returns a Node that shares the snapshot's memory.
func (s *snapshot) asNode() *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: s.labels},
		Spec:       corev1.NodeSpec{Taints: s.taints, Unschedulable: s.cordoned},
	}
}

// NewIndex takes a snapshot of the nodes. It skips nil ones.
func NewIndex(nodes []*corev1.Node) *Index {
	x := &Index{nodes: make([]snapshot, 0, len(nodes))}
	for _, node := range nodes {
		if node != nil {
			x.nodes = append(x.nodes, takeSnapshot(node))
		}
	}

	x.nodeOfBit = x.indexTaints()
	x.indexLabels(x.nodeOfBit)

	return x
}

// Count returns how many nodes are eligible for the pod.
func (x *Index) Count(pod *corev1.PodSpec) int {
	x = orEmpty(x)

	var buffer setBuffer
	eligible := x.newSet(&buffer)
	x.findEligible(eligible, orEmpty(pod))
	return eligible.count()
}

// Nodes yields the names of the eligible nodes, in input order.
func (x *Index) Nodes(pod *corev1.PodSpec) iter.Seq[string] {
	x = orEmpty(x)

	var buffer setBuffer
	eligible := x.newSet(&buffer)
	x.findEligible(eligible, orEmpty(pod))

	// The bits are in the order of the classes of taints.
	inOrder := make(bitset, len(eligible))
	for bit := range eligible.all() {
		inOrder.add(x.nodeOfBit[bit])
	}

	return func(yield func(string) bool) {
		for node := range inOrder.all() {
			if !yield(x.nodes[node].name) {
				return
			}
		}
	}
}

// setBuffer has room for the 5,000 nodes that Kubernetes supports. A query keeps
// its sets in these, on the stack, and so does not allocate.
type setBuffer [80]uint64

// newSet returns an empty set of nodes. It lies in the unused buffer, if it fits.
func (x *Index) newSet(buffer *setBuffer) bitset {
	words := (len(x.nodes) + wordBits - 1) / wordBits
	if words <= len(buffer) {
		return buffer[:words]
	}
	return make(bitset, words)
}

// findEligible fills an empty set with the pod's nodes. It stops as soon as none is left.
func (x *Index) findEligible(set bitset, pod *corev1.PodSpec) {
	if !x.addTolerated(set, pod.Tolerations) {
		return
	}

	for key, value := range pod.NodeSelector {
		anyLeft := set.retain(x.nodesLabelled(key, value))
		if !anyLeft {
			return
		}
	}

	if required := term.Required(nodeAffinity(pod)); required != nil {
		x.retainSelected(set, required)
	}
}
