package match

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// Index answers [Eligible] for a set of nodes at once. It is an immutable
// snapshot, safe for concurrent use, and its size follows the number of labels
// and taints. The zero Index has no nodes.
type Index struct {
	nodes []corev1.Node // what matching needs of each, in input order
	bit   []int         // of each node: those with the same taints are neighbours
	// A class is the nodes with one set of blocking taints, the cordon included.
	// It is listed under its rarest taint, which a pod must tolerate to enter it.
	classes    []class
	byTaintKey map[string]*taintKey
	labels     map[string]*labelKey
	names      map[string]posting
}

type class struct {
	taints     []corev1.Taint
	start, end int
}

type taintKey struct {
	classes []int
	byValue map[string][]int
}

// NewIndex takes a snapshot of the nodes. It skips nil ones.
func NewIndex(nodes []*corev1.Node) *Index {
	x := &Index{nodes: make([]corev1.Node, 0, len(nodes))}
	for _, node := range nodes {
		if node == nil {
			continue
		}
		var n corev1.Node
		n.Name, n.Labels, n.Spec.Unschedulable = node.Name, maps.Clone(node.Labels), node.Spec.Unschedulable
		n.Spec.Taints = toleration.List(nil).Untolerated(node.Spec.Taints)
		x.nodes = append(x.nodes, n)
	}
	x.indexLabels(x.indexTaints())
	return x
}

// indexTaints sorts the nodes into classes, and returns them in the order of their bits.
func (x *Index) indexTaints() (order []int) {
	var members [][]int
	ids, classesWith := map[string]int{}, map[corev1.Taint]int{}
	for i := range x.nodes {
		taints, signature := blockingTaints(&x.nodes[i])
		id, ok := ids[signature]
		if !ok {
			id, ids[signature] = len(members), len(members)
			members, x.classes = append(members, nil), append(x.classes, class{taints: taints})
			for _, taint := range taints {
				classesWith[taint]++
			}
		}
		members[id] = append(members[id], i)
	}
	x.byTaintKey = map[string]*taintKey{}
	for id := range x.classes {
		c := &x.classes[id]
		c.start, c.end, order = len(order), len(order)+len(members[id]), append(order, members[id]...)
		var rarest corev1.Taint // the class without taints is listed under the empty key
		if len(c.taints) > 0 {
			rarest = slices.MinFunc(c.taints, func(a, b corev1.Taint) int { return cmp.Compare(classesWith[a], classesWith[b]) })
		}
		k := x.byTaintKey[rarest.Key]
		if k == nil {
			k = &taintKey{byValue: map[string][]int{}}
			x.byTaintKey[rarest.Key] = k
		}
		k.classes, k.byValue[rarest.Value] = append(k.classes, id), append(k.byValue[rarest.Value], id)
	}
	x.bit = make([]int, len(order))
	for bit, i := range order {
		x.bit[i] = bit
	}
	return order
}

func blockingTaints(node *corev1.Node) (taints []corev1.Taint, signature string) {
	if node.Spec.Unschedulable {
		taints = append(taints, cordon())
	}
	for _, t := range node.Spec.Taints {
		if blocks(t.Effect) {
			taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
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
	var small [stackWords]uint64
	s := x.newSet(&small)
	x.eligible(orEmpty(pod), s)
	return s.count()
}

// Nodes yields the names of the eligible nodes, in input order.
func (x *Index) Nodes(pod *corev1.PodSpec) iter.Seq[string] {
	s := x.newSet(new([stackWords]uint64))
	x.eligible(orEmpty(pod), s)
	return func(yield func(string) bool) {
		for i, bit := range x.bit {
			if s.has(bit) && !yield(x.nodes[i].Name) {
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
		if c := &x.classes[id]; admits(l, c.taints) {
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
		ids := x.byTaintKey[t.Key].candidates(t)
		if budget -= len(ids); budget < 0 || i >= 0 && t.Key == "" {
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

func (k *taintKey) candidates(t *corev1.Toleration) []int {
	switch {
	case k == nil:
		return nil
	case t.Operator == toleration.Equal || t.Operator == "":
		return k.byValue[t.Value]
	}
	return k.classes
}
