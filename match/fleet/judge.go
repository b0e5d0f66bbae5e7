package fleet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/match"
)

// judge is one pod against all of the nodes.
type judge struct {
	*nodeSet
	spec *corev1.PodSpec
	// selecting is the pod without its tolerations, for nodes without their taints.
	selecting *match.Pod
	hints     map[hintKey]string
}

type hintKey struct {
	field string
	class int
}

// half is what the taints, or the labels, of some nodes mean for the pod.
type half struct {
	match.Result
	// alike numbers the halves, so that those with the same reasons have the same number.
	alike int
}

func halves(p partition, explain func(node int) match.Result) []half {
	all := make([]half, len(p.first))
	for class, node := range p.first {
		all[class].Result = explain(node)
	}
	bySignature := partitionBy(len(all), func(class int) string { return signature(all[class].Reasons) })
	for class := range all {
		all[class].alike = bySignature.class[class]
	}
	return all
}

func (j *judge) labelsOf(node int) match.Result {
	return j.selecting.Explain(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: j.nodes[node].Name, Labels: j.nodes[node].Labels}})
}

// sortNodes returns the eligible nodes, and the groups of the others in the order of their first nodes.
func (s *nodeSet) sortNodes(spec *corev1.PodSpec) (eligible, discouraged []int, groups []Group) {
	j := judge{nodeSet: s, spec: spec, hints: map[hintKey]string{}}
	j.selecting = match.Prepare(&corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity})
	tolerating := match.Prepare(&corev1.PodSpec{Tolerations: spec.Tolerations})
	byTaints := halves(s.byTaints, func(node int) match.Result {
		r := tolerating.Explain(s.nodes[node])
		sortTaints(r.Reasons)
		return r
	})
	alike := s.byRequirements(spec)
	byLabels := halves(alike, j.labelsOf)
	labelClass := slices.Clone(alike.class)

	alike.first = make([]int, len(byLabels))
	for node, class := range alike.class {
		alike.class[node] = byLabels[class].alike
	}
	alike.split(len(byTaints), func(node int) int { return byTaints[s.byTaints.class[node]].alike })
	for _, members := range alike.members() {
		first := members[0]
		reasons := slices.Concat(byTaints[s.byTaints.class[first]].Reasons, byLabels[labelClass[first]].Reasons)
		if len(reasons) == 0 {
			eligible = members
		} else {
			groups = append(groups, j.group(members, reasons))
		}
	}
	for _, node := range eligible {
		if len(byTaints[s.byTaints.class[node]].Discouraged) > 0 {
			discouraged = append(discouraged, node)
		}
	}
	return eligible, discouraged, groups
}

// members returns the nodes of each class.
func (p partition) members() [][]int {
	sizes := make([]int, len(p.first))
	for _, class := range p.class {
		sizes[class]++
	}
	free := make([]int, len(p.class))
	members := make([][]int, len(sizes))
	for class, size := range sizes {
		members[class] = free[:0:size]
		free = free[size:]
	}
	for node, class := range p.class {
		members[class] = append(members[class], node)
	}
	return members
}

func (s *nodeSet) names(nodes []int) []string {
	if len(nodes) == 0 {
		return nil
	}
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = s.nodes[node].Name
	}
	return names
}

func (j *judge) group(members []int, reasons []match.Reason) Group {
	for i, r := range reasons {
		if r.Requirement != nil && r.Cause != match.InvalidAffinity {
			reasons[i].Hint = j.commonHint(r, members)
		}
	}
	shared := func(key string) (string, bool) {
		value, has := j.nodes[members[0]].Labels[key]
		values := j.label(key).class
		return value, has && !slices.ContainsFunc(members, func(node int) bool { return values[node] != values[members[0]] })
	}
	return Group{Nodes: j.names(members), Reasons: reasons, Fix: fix(reasons, shared)}
}

// commonHint returns the hint for a reason about a label, if all of the nodes have the same.
func (j *judge) commonHint(r match.Reason, members []int) string {
	values := j.label(r.Requirement.Key).class
	hintOf := func(node int) string {
		key := hintKey{r.Field, values[node]}
		if _, known := j.hints[key]; !known {
			for _, theirs := range j.labelsOf(node).Reasons {
				if theirs.Field == r.Field {
					j.hints[key] = theirs.Hint
				}
			}
		}
		return j.hints[key]
	}
	hint := hintOf(members[0])
	for _, node := range members {
		if hint == "" || values[node] != values[members[0]] && hintOf(node) != hint {
			return ""
		}
	}
	return hint
}
