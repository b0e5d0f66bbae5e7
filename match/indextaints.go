package match

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/toleration"
)

// taintClass is the nodes that have the same blocking taints, the cordon included.
type taintClass struct {
	taints     []corev1.Taint
	start, end int // the range of its nodes' bits
}

// keyValue is a taint without its effect.
type keyValue struct{ key, value string }

// indexTaints sorts the nodes into classes, gives each class a range of bits, and
// returns the node that each bit stands for.
func (x *Index) indexTaints() (nodeOfBit []int) {
	var members [][]int // the nodes of each class
	bySignature := map[string]int{}
	for node := range x.nodes {
		taints := x.nodes[node].blockingTaints()
		signature := taintSignature(taints)

		class, seen := bySignature[signature]
		if !seen {
			class = len(x.classes)
			bySignature[signature] = class
			x.classes = append(x.classes, taintClass{taints: taints})
			members = append(members, nil)
		}
		members[class] = append(members[class], node)
	}

	for class := range x.classes {
		x.classes[class].start = len(nodeOfBit)
		nodeOfBit = append(nodeOfBit, members[class]...)
		x.classes[class].end = len(nodeOfBit)
	}

	x.listClasses()
	return nodeOfBit
}

// listClasses lists each class under the one of its taints that the fewest classes
// have. The class without taints is listed under the empty key.
func (x *Index) listClasses() {
	classesWith := map[corev1.Taint]int{}
	for _, class := range x.classes {
		for _, taint := range class.taints {
			classesWith[taint]++
		}
	}
	byRarity := func(a, b corev1.Taint) int { return cmp.Compare(classesWith[a], classesWith[b]) }

	x.byTaintKey = make(map[string][]int, len(x.classes))
	x.byTaint = make(map[keyValue][]int, len(x.classes))
	for i, class := range x.classes {
		var rarest corev1.Taint
		if len(class.taints) > 0 {
			rarest = slices.MinFunc(class.taints, byRarity)
		}

		pair := keyValue{key: rarest.Key, value: rarest.Value}
		x.byTaintKey[rarest.Key] = append(x.byTaintKey[rarest.Key], i)
		x.byTaint[pair] = append(x.byTaint[pair], i)
	}
}

// blockingTaints returns all that a pod must tolerate to enter the node.
func (s *snapshot) blockingTaints() []corev1.Taint {
	var taints []corev1.Taint
	if s.cordoned {
		taints = append(taints, cordonTaint())
	}
	for _, taint := range s.taints {
		if blocks(taint.Effect) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// taintSignature returns a text that only the same list of taints has.
func taintSignature(taints []corev1.Taint) string {
	var signature strings.Builder
	for _, taint := range taints {
		// The lengths keep invalid taints apart, whatever separators they contain.
		lengths := strconv.Itoa(len(taint.Key)) + " " + strconv.Itoa(len(taint.Value))
		signature.WriteString(lengths + " " + toleration.FormatTaint(taint) + ",")
	}
	return signature.String()
}

// addTolerated adds the nodes whose taints the tolerations get past, and reports
// whether there is one.
func (x *Index) addTolerated(set bitset, tolerations toleration.List) bool {
	found := false
	try := func(i int) {
		class := &x.classes[i]
		if toleratesBlocking(taintmatch.NewFinder(tolerations, len(class.taints)), class.taints) {
			set.addRange(class.start, class.end)
			found = true
		}
	}

	// No toleration leads to the class without taints, so it is always tried.
	untainted := x.byTaintKey[""]
	for _, class := range untainted {
		try(class)
	}

	// Several tolerations may lead to the same classes. Once that has cost as much
	// as trying every class, do that instead. A wildcard leads to every class anyway.
	budget := len(x.classes) - len(untainted)
	for i := range tolerations {
		candidates := x.candidates(&tolerations[i])
		budget -= len(candidates)
		if budget < 0 || tolerations[i].Key == "" {
			for class := range x.classes {
				try(class)
			}
			break
		}

		for _, class := range candidates {
			try(class)
		}
	}
	return found
}

// candidates returns the classes that are listed under a taint which t may match.
func (x *Index) candidates(t *corev1.Toleration) []int {
	if t.Operator == toleration.Equal || t.Operator == "" {
		return x.byTaint[keyValue{key: t.Key, value: t.Value}]
	}
	return x.byTaintKey[t.Key]
}
