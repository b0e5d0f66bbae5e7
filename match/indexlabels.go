package match

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/term"
)

// labelKey indexes one label. Keys and values are validated once, here, because
// the regular expressions would cost a query more than all the rest.
type labelKey struct {
	nodes   posting
	values  map[string]posting
	numbers []number
	valid   bool // the key, and all of its values
}

type number struct {
	n     int64
	nodes posting
}

func (k *labelKey) with(value string) posting {
	if k == nil {
		return nil
	}
	return k.values[value]
}

func (x *Index) indexLabels(order []int) {
	x.labels = map[string]*labelKey{}
	x.names = make(map[string]posting, len(order))
	for bit, i := range order {
		node := &x.nodes[i]
		x.names[node.name] = x.names[node.name].with(bit)
		for key, value := range node.labels {
			k := x.labels[key]
			if k == nil {
				k = &labelKey{values: map[string]posting{}}
				x.labels[key] = k
			}
			k.nodes = k.nodes.with(bit)
			k.values[value] = k.values[value].with(bit)
		}
	}
	for key, k := range x.labels {
		k.valid = len(validation.IsQualifiedName(key)) == 0
		for value, nodes := range k.values {
			k.valid = k.valid && len(validation.IsValidLabelValue(value)) == 0
			if n, err := strconv.ParseInt(value, 10, 64); err == nil {
				k.numbers = append(k.numbers, number{n, nodes})
			}
		}
	}
}

// retainAffine keeps the nodes of s that some term selects.
func (x *Index) retainAffine(required *corev1.NodeSelector, s bitset) {
	var small [3][stackWords]uint64
	union := x.newSet(&small[0])
	selected := x.newSet(&small[1])
	scratch := x.newSet(&small[2])
	for _, t := range required.NodeSelectorTerms {
		if term.IsEmpty(t) {
			continue
		}
		copy(selected, s)
		known := true
		for i := range t.MatchExpressions {
			known = x.retainExpression(&t.MatchExpressions[i], selected, scratch) && known
		}
		for i := range t.MatchFields {
			x.retainField(&t.MatchFields[i], selected, scratch)
		}
		if !known && selected.count() > 0 && !term.Parses(t) {
			continue
		}
		for i, w := range selected {
			union[i] |= w
		}
	}
	copy(s, union)
}

// retainExpression keeps the nodes of s that req selects if it is valid, and
// reports whether it is known to be.
func (x *Index) retainExpression(req *corev1.NodeSelectorRequirement, s, scratch bitset) (known bool) {
	k := x.labels[req.Key]
	if k == nil {
		k = &labelKey{}
	}
	known = k.valid
	clear(scratch)
	for _, value := range req.Values {
		nodes := k.values[value]
		known = known && (nodes != nil || len(validation.IsValidLabelValue(value)) == 0)
		scratch.addWithin(nodes, s)
	}
	switch req.Operator {
	case corev1.NodeSelectorOpIn:
		copy(s, scratch)
	case corev1.NodeSelectorOpNotIn:
		for i, w := range scratch {
			s[i] &^= w
		}
		return known && len(req.Values) > 0
	case corev1.NodeSelectorOpExists:
		s.retain(k.nodes)
		return known && len(req.Values) == 0
	case corev1.NodeSelectorOpDoesNotExist:
		s.remove(k.nodes)
		return known && len(req.Values) == 0
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		k.retainBeyond(req, s, scratch)
	default:
		clear(s)
	}
	return known
}

func (k *labelKey) retainBeyond(req *corev1.NodeSelectorRequirement, s, scratch bitset) {
	clear(scratch)
	if len(req.Values) == 1 {
		bound, err := strconv.ParseInt(req.Values[0], 10, 64)
		for _, v := range k.numbers {
			if err == nil && v.n != bound && (v.n > bound) == (req.Operator == corev1.NodeSelectorOpGt) {
				scratch.addWithin(v.nodes, s)
			}
		}
	}
	copy(s, scratch)
}

// retainField follows component-helpers, for which any other field is "", and a
// node without a name has no fields to fail on.
func (x *Index) retainField(req *corev1.NodeSelectorRequirement, s, scratch bitset) {
	in := req.Operator == corev1.NodeSelectorOpIn
	if len(req.Values) != 1 || !in && req.Operator != corev1.NodeSelectorOpNotIn {
		clear(s)
		return
	}
	clear(scratch)
	scratch.addWithin(x.names[""], s)
	switch value := req.Values[0]; {
	case req.Key != metav1.ObjectNameField:
		if in != (value == "") {
			clear(s)
		}
	case in:
		s.retain(x.names[value])
	default:
		s.remove(x.names[value])
	}
	for i, w := range scratch {
		s[i] |= w
	}
}
