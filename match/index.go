package match

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/toleration"
)

// Index answers [Eligible] for a set of nodes at once. It is an immutable
// snapshot, safe for concurrent use, and its size follows the number of labels
// and taints. The zero Index, and a nil one, have no nodes.
type Index struct {
	nodes []snapshot // in input order
	bit   []int      // of each node: those with the same taints are neighbours
	// A class is the nodes with one set of blocking taints, the cordon included.
	// It is listed under its rarest taint, which a pod must tolerate to enter it.
	classes    []class
	byTaintKey map[string][]int
	byTaint    map[keyValue][]int
	labels     map[string]*labelKey
	names      map[string]posting
}

type class struct {
	taints     []corev1.Taint
	start, end int
}

type keyValue struct{ key, value string }

// snapshot is what matching needs of a Node, at a tenth of its size.
type snapshot struct {
	name     string
	labels   map[string]string
	taints   []corev1.Taint
	cordoned bool
}

func (s *snapshot) node() *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: s.labels}, Spec: corev1.NodeSpec{Taints: s.taints, Unschedulable: s.cordoned}}
}

// NewIndex takes a snapshot of the nodes. It skips nil ones.
func NewIndex(nodes []*corev1.Node) *Index {
	x := &Index{nodes: make([]snapshot, 0, len(nodes))}
	for _, node := range nodes {
		if node != nil {
			taints := slices.Clone(node.Spec.Taints)
			for i := range taints {
				taints[i].TimeAdded = nil
			}
			x.nodes = append(x.nodes, snapshot{node.Name, maps.Clone(node.Labels), taints, node.Spec.Unschedulable})
		}
	}
	x.indexLabels(x.indexTaints())
	return x
}

// indexTaints sorts the nodes into classes, and returns them in the order of their bits.
func (x *Index) indexTaints() (order []int) {
	var members [][]int
	ids := map[string]int{}
	classesWith := map[corev1.Taint]int{}
	for i := range x.nodes {
		taints, signature := blockingTaints(&x.nodes[i])
		id, ok := ids[signature]
		if !ok {
			id = len(members)
			ids[signature] = len(members)
			members = append(members, nil)
			x.classes = append(x.classes, class{taints: taints})
			for _, taint := range taints {
				classesWith[taint]++
			}
		}
		members[id] = append(members[id], i)
	}
	x.byTaintKey = make(map[string][]int, len(x.classes))
	x.byTaint = make(map[keyValue][]int, len(x.classes))
	for id := range x.classes {
		c := &x.classes[id]
		c.start = len(order)
		c.end = len(order) + len(members[id])
		order = append(order, members[id]...)
		var rarest corev1.Taint // the class without taints is listed under the empty key
		if len(c.taints) > 0 {
			rarest = slices.MinFunc(c.taints, func(a, b corev1.Taint) int { return cmp.Compare(classesWith[a], classesWith[b]) })
		}
		both := keyValue{rarest.Key, rarest.Value}
		x.byTaintKey[rarest.Key] = append(x.byTaintKey[rarest.Key], id)
		x.byTaint[both] = append(x.byTaint[both], id)
	}
	x.bit = make([]int, len(order))
	for bit, i := range order {
		x.bit[i] = bit
	}
	return order
}

func blockingTaints(node *snapshot) (taints []corev1.Taint, signature string) {
	if node.cordoned {
		taints = append(taints, cordon())
	}
	for _, t := range node.taints {
		if blocks(t.Effect) {
			taints = append(taints, t)
		}
	}
	var b strings.Builder
	for _, t := range taints {
		// The lengths keep invalid taints apart, whatever they contain.
		b.WriteString(strconv.Itoa(len(t.Key)) + " " + strconv.Itoa(len(t.Value)) + " " + toleration.FormatTaint(t) + ",")
	}
	return taints, b.String()
}

// Count returns how many nodes are eligible for the pod.
func (x *Index) Count(pod *corev1.PodSpec) int {
	x = orEmpty(x)
	var small [stackWords]uint64
	s := x.newSet(&small)
	x.eligible(orEmpty(pod), s)
	return s.count()
}

// Nodes yields the names of the eligible nodes, in input order.
func (x *Index) Nodes(pod *corev1.PodSpec) iter.Seq[string] {
	x = orEmpty(x)
	s := x.newSet(new([stackWords]uint64))
	x.eligible(orEmpty(pod), s)
	return func(yield func(string) bool) {
		for i, bit := range x.bit {
			if s.has(bit) && !yield(x.nodes[i].name) {
				return
			}
		}
	}
}

// stackWords hold the 5,000 nodes that Kubernetes supports without allocating.
const stackWords = 80

func (x *Index) newSet(small *[stackWords]uint64) bitset {
	if words := (len(x.nodes) + 63) / 64; words <= stackWords {
		return small[:words]
	}
	return make(bitset, (len(x.nodes)+63)/64)
}

// eligible adds the pod's nodes to the empty set s.
func (x *Index) eligible(pod *corev1.PodSpec, s bitset) {
	if !x.tolerated(pod.Tolerations, s) {
		return
	}
	for key, value := range pod.NodeSelector {
		if !s.retain(x.labels[key].with(value)) {
			return
		}
	}
	if required := requiredAffinity(pod); required != nil {
		x.retainAffine(required, s)
	}
}

// tolerated adds the classes that l admits, and reports whether there is one.
func (x *Index) tolerated(l toleration.List, s bitset) (found bool) {
	try := func(id int) {
		if c := &x.classes[id]; admits(taintmatch.NewFinder(l, len(c.taints)), c.taints) {
			s.fill(c.start, c.end)
			found = true
		}
	}
	// Once the lookups have cost as much as trying every class, do that instead.
	budget := len(x.classes)
	for i := -1; i < len(l); i++ {
		t := &corev1.Toleration{Operator: toleration.Exists}
		if i >= 0 {
			t = &l[i]
		}
		ids := x.candidates(t)
		budget -= len(ids)
		if budget < 0 || i >= 0 && t.Key == "" {
			for id := range x.classes {
				try(id)
			}
			break
		}
		for _, id := range ids {
			try(id)
		}
	}
	return found
}

// candidates returns the classes that are listed under a taint which t may match.
func (x *Index) candidates(t *corev1.Toleration) []int {
	if t.Operator == toleration.Equal || t.Operator == "" {
		return x.byTaint[keyValue{t.Key, t.Value}]
	}
	return x.byTaintKey[t.Key]
}
