package pool

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/nodeselector"
)

// open are the labels that a node gets from its machine and not from its pool. A
// pool that does not mention one may have any value for it.
var open = []string{
	corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelWindowsBuild,
	corev1.LabelTopologyRegion, corev1.LabelTopologyZone, corev1.LabelInstanceTypeStable,
}

const capacityType = "karpenter.sh/capacity-type"

// LabelsFor returns the labels of the node that comes nearest to what a pod asks
// for, of those that the pool can make, and which of them are only assumed.
func (p *Pool) LabelsFor(asked nodeselector.Requirements) (labels nodeselector.Labels, assumed []string) {
	labels = maps.Clone(p.Labels)
	wanted := byKey(asked)
	offered := byKey(p.Choices)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		_, isFixed := p.Labels[key]
		isOpen := slices.Contains(open, key) || p.Chooses && key == capacityType
		if key == corev1.LabelHostname && !isFixed {
			labels[key] = "new-node" // it has one, which no pod can know yet
		}
		if isFixed || offered[key] == nil && !isOpen {
			continue
		}
		value, present, found := choose(key, slices.Concat(wanted[key], offered[key]))
		if !found {
			value, present, _ = choose(key, offered[key])
		}
		if present {
			labels[key] = value
		}
		if offered[key] == nil && !p.Chooses {
			assumed = append(assumed, key)
		}
	}
	return labels, assumed
}

// Offer describes the pool's choices for a label, or is "".
func (p *Pool) Offer(key string) string {
	if _, isFixed := p.Labels[key]; isFixed {
		return ""
	}
	return byKey(p.Choices)[key].String()
}

func byKey(all nodeselector.Requirements) map[string]nodeselector.Requirements {
	keyed := map[string]nodeselector.Requirements{}
	for _, req := range all {
		keyed[req.Key] = append(keyed[req.Key], req)
	}
	return keyed
}

// choose returns a value, or the lack of one, that meets all of the requirements on a key.
func choose(key string, all nodeselector.Requirements) (value string, present, found bool) {
	matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchExpressions: all})
	node := &corev1.Node{}
	if len(all) == 0 || matcher.Matches(node) {
		return "", false, true
	}
	var candidates []string
	least := int64(0)
	for _, req := range all {
		candidates = append(candidates, req.Values...)
		if bound, err := strconv.ParseInt(strings.Join(req.Values, " "), 10, 64); err == nil && req.Operator == corev1.NodeSelectorOpGt {
			least = max(least, bound+1)
		}
	}
	// Of more numbers than there are values to exclude, one is free.
	for i := range len(candidates) + 1 {
		candidates = append(candidates, strconv.FormatInt(least+int64(i), 10))
	}
	node.Labels = map[string]string{}
	for _, candidate := range candidates {
		node.Labels[key] = candidate
		if matcher.Matches(node) {
			return candidate, true, true
		}
	}
	return "", false, false
}
