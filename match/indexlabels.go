package match

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/term"
)

// labelIndex holds the nodes that have a label with one key.
type labelIndex struct {
	nodes   sparseSet // whatever the value
	byValue map[string]sparseSet
	numbers []numericValue // the values that Gt and Lt can read

	// valid is true if the key and all of its values are valid. That is worked out
	// once, since the regular expressions would cost a query more than all the rest.
	valid bool
}

type numericValue struct {
	number int64
	nodes  sparseSet
}

// indexLabels stores the set of nodes for each name and each label.
func (x *Index) indexLabels(nodeOfBit []int) {
	x.labels = map[string]*labelIndex{}
	x.names = make(map[string]sparseSet, len(nodeOfBit))

	for bit, i := range nodeOfBit {
		node := &x.nodes[i]
		x.names[node.name] = x.names[node.name].with(bit)

		for key, value := range node.labels {
			index := x.labels[key]
			if index == nil {
				index = &labelIndex{byValue: map[string]sparseSet{}}
				x.labels[key] = index
			}
			index.nodes = index.nodes.with(bit)
			index.byValue[value] = index.byValue[value].with(bit)
		}
	}

	for key, index := range x.labels {
		index.valid = len(validation.IsQualifiedName(key)) == 0
		for value, nodes := range index.byValue {
			if !isLabelValue(value) {
				index.valid = false
			}
			if number, ok := term.Number(value); ok {
				index.numbers = append(index.numbers, numericValue{number: number, nodes: nodes})
			}
		}
	}
}

func isLabelValue(value string) bool {
	return len(validation.IsValidLabelValue(value)) == 0
}

// nodesLabelled returns the nodes that have the label key=value.
func (x *Index) nodesLabelled(key, value string) sparseSet {
	index := x.labels[key]
	if index == nil {
		return nil
	}
	return index.byValue[value]
}

// retainSelected keeps the nodes of the set that some term selects.
func (x *Index) retainSelected(set bitset, required *corev1.NodeSelector) {
	var buffers [3]setBuffer
	byAnyTerm := x.newSet(&buffers[0])
	byThisTerm := x.newSet(&buffers[1])
	scratch := x.newSet(&buffers[2])

	for _, t := range required.NodeSelectorTerms {
		if term.IsEmpty(t) {
			continue
		}

		copy(byThisTerm, set)
		surelyValid := true
		for i := range t.MatchExpressions {
			valid := x.retainExpression(byThisTerm, &t.MatchExpressions[i], scratch)
			surelyValid = surelyValid && valid
		}
		for i := range t.MatchFields {
			x.retainField(byThisTerm, &t.MatchFields[i], scratch)
		}

		// A term that the scheduler cannot parse selects nothing. Parsing is slow, so it
		// is done only if the term is in doubt, and would otherwise select some node.
		needsParsing := !surelyValid && byThisTerm.count() > 0
		if needsParsing && !term.Parses(t) {
			continue
		}
		byAnyTerm.addAll(byThisTerm)
	}

	copy(set, byAnyTerm)
}

// retainExpression keeps the nodes of the set that req selects, supposing that req
// is valid. If it returns false, the caller must check that. An invalid requirement
// that leaves no node may give either answer. The scratch set is overwritten.
func (x *Index) retainExpression(set bitset, req *corev1.NodeSelectorRequirement, scratch bitset) (surelyValid bool) {
	index := x.labels[req.Key]
	if index == nil {
		index = &labelIndex{}
	}

	// Gather the nodes that have one of the values.
	listed := scratch
	clear(listed)
	surelyValid = index.valid
	for _, value := range req.Values {
		nodes := index.byValue[value]
		listed.addCommon(nodes, set)

		// A value that some node has was validated with its key.
		if surelyValid && nodes == nil {
			surelyValid = isLabelValue(value)
		}
	}

	switch req.Operator {
	case corev1.NodeSelectorOpIn:
		copy(set, listed)
	case corev1.NodeSelectorOpNotIn:
		set.removeAll(listed)
		return surelyValid && len(req.Values) > 0
	case corev1.NodeSelectorOpExists:
		set.retain(index.nodes)
		return surelyValid && len(req.Values) == 0
	case corev1.NodeSelectorOpDoesNotExist:
		set.remove(index.nodes)
		return surelyValid && len(req.Values) == 0
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		index.retainBeyond(set, req, scratch)
	default:
		clear(set)
	}
	return surelyValid
}

// retainBeyond keeps the nodes of the set that satisfy a Gt or Lt requirement. The
// scratch set is overwritten.
func (index *labelIndex) retainBeyond(set bitset, req *corev1.NodeSelectorRequirement, scratch bitset) {
	bound, ok := term.Bound(req.Values)
	if !ok {
		clear(set)
		return
	}

	beyond := scratch
	clear(beyond)
	for _, value := range index.numbers {
		if term.IsBeyond(value.number, req.Operator, bound) {
			beyond.addCommon(value.nodes, set)
		}
	}
	copy(set, beyond)
}

// retainField keeps the nodes of the set that an entry of matchFields selects. The
// scratch set is overwritten.
func (x *Index) retainField(set bitset, req *corev1.NodeSelectorRequirement, scratch bitset) {
	// The scheduler parses only In and NotIn, with one value.
	isIn := req.Operator == corev1.NodeSelectorOpIn
	isNotIn := req.Operator == corev1.NodeSelectorOpNotIn
	hasKnownOperator := isIn || isNotIn
	if !hasKnownOperator || len(req.Values) != 1 {
		clear(set)
		return
	}
	value := req.Values[0]

	// It skips matchFields for a node without a name, so those are put back at the end.
	nameless := scratch
	clear(nameless)
	nameless.addCommon(x.names[""], set)

	switch {
	case req.Key != metav1.ObjectNameField:
		// Any other field reads as "", so it selects all of the nodes or none.
		isListed := value == ""
		if isListed != isIn {
			clear(set)
		}
	case isIn:
		set.retain(x.names[value])
	default:
		set.remove(x.names[value])
	}

	set.addAll(nameless)
}
