package pool

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/nodeselector"
)

// LabelsFor returns the labels of the node that comes nearest to what a pod asks for,
// of those that the pool can make. It also returns the keys that are only assumed.
func (p *Pool) LabelsFor(asked nodeselector.Requirements) (labels nodeselector.Labels, assumed []string) {
	labels = maps.Clone(p.Labels)

	// A node has some labels under an old name too, always with the same value.
	wanted := map[string]nodeselector.Requirements{}
	for _, requirement := range asked {
		requirement.Key = p.currentName(requirement.Key)
		wanted[requirement.Key] = append(wanted[requirement.Key], requirement)
	}

	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if _, isFixed := p.Labels[key]; isFixed {
			continue
		}

		value, isPresent, isAssumed := p.valueFor(key, wanted[key])
		if isPresent {
			labels[key] = value
		}
		if isAssumed {
			assumed = append(assumed, key)
		}
	}

	for _, requirement := range asked {
		if value, has := labels[p.currentName(requirement.Key)]; has {
			labels[requirement.Key] = value
		}
	}

	return labels, assumed
}

// currentName returns the name that replaced a deprecated label of the machine, or else the key itself.
func (p *Pool) currentName(key string) string {
	_, isFixed := p.Labels[key]
	if newer, _ := wellknown.Renamed(key); isFromTheMachine(newer) && !isFixed && p.choicesFor(key) == nil {
		return newer
	}

	return key
}

// valueFor picks the value of a label that the pool does not fix.
func (p *Pool) valueFor(key string, wanted nodeselector.Requirements) (value string, isPresent, isAssumed bool) {
	if offered := p.choicesFor(key); offered != nil {
		value, isPresent, found := choose(key, slices.Concat(wanted, offered))
		if !found {
			// The pod is then judged, and refused, on some node that the pool can make.
			value, isPresent, _ = choose(key, offered)
		}

		return value, isPresent, false
	}

	if likely, isLikely := p.Likely[key]; isLikely {
		return likely, true, true
	}
	if key == corev1.LabelHostname {
		return "new-node", true, false // it has one, which no pod can know yet
	}

	isProviders := slices.ContainsFunc(
		p.ProviderPrefixes,
		func(prefix string) bool { return strings.HasPrefix(key, prefix) },
	)
	isChosen := p.Chooses && (isFromTheMachine(key) || key == "karpenter.sh/capacity-type")
	if !isChosen && !isProviders && !isFromTheMachine(key) {
		return "", false, false
	}

	value, isPresent, _ = choose(key, wanted)

	return value, isPresent, !isChosen
}

// isFromTheMachine reports whether a node gets a label from its machine, and not from
// its pool. A pool that does not mention such a label may have any value for it.
func isFromTheMachine(key string) bool {
	return slices.Contains([]string{
		corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelWindowsBuild,
		corev1.LabelTopologyRegion, corev1.LabelTopologyZone, corev1.LabelInstanceTypeStable,
	}, key)
}

// Mentions reports whether the pool fixes a label, or has a choice for it.
func (p *Pool) Mentions(key string) bool {
	key = p.currentName(key)
	_, isFixed := p.Labels[key]

	return isFixed || p.choicesFor(key) != nil
}

// Offer describes the pool's choices for a label that it does not fix, or returns "".
func (p *Pool) Offer(key string) string {
	if _, isFixed := p.Labels[key]; isFixed {
		return ""
	}

	return p.choicesFor(key).String()
}

func (p *Pool) choicesFor(key string) nodeselector.Requirements {
	var found nodeselector.Requirements
	for _, choice := range p.Choices {
		if choice.Key == key {
			found = append(found, choice)
		}
	}

	return found
}

// choose returns a value, or the lack of one, that meets all of the requirements on a key.
func choose(key string, all nodeselector.Requirements) (value string, isPresent, found bool) {
	matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchExpressions: all})
	node := &corev1.Node{}
	if matcher.Matches(node) {
		return "", false, true
	}

	node.Labels = map[string]string{}
	for _, candidate := range candidates(all) {
		node.Labels[key] = candidate
		if matcher.Matches(node) {
			return candidate, true, true
		}
	}

	return "", false, false
}

// candidates returns values of which one meets the requirements, if any value does.
func candidates(all nodeselector.Requirements) []string {
	var values []string
	least := int64(0)
	for _, requirement := range all {
		values = append(values, requirement.Values...)

		bound, err := strconv.ParseInt(strings.Join(requirement.Values, " "), 10, 64)
		if err == nil && requirement.Operator == corev1.NodeSelectorOpGt {
			least = max(least, bound+1)
		}
	}

	// Of more numbers than there are values to exclude, one is free.
	for i := range len(values) + 1 {
		values = append(values, strconv.FormatInt(least+int64(i), 10))
	}

	return values
}
