package main

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// placementCheck holds each place of one workload against the placement that it should have.
type placementCheck struct {
	want patch.Placement
	// lacks is what some place does not have, and conflicts is what defeats that which it has.
	lacks, conflicts []string
}

// addLacking is a [patch.Change] that alters a place only if it lacks something.
func (c *placementCheck) addLacking(current *patch.Placement) error {
	lacking := patch.Placement{
		Tolerations:  c.lackingTolerations(current.Tolerations),
		NodeSelector: c.lackingLabels(current.NodeSelector),
	}

	hasAffinity, err := hasAffinity(*current, c.want.NodeAffinity)
	if err != nil {
		return err
	}
	if !hasAffinity {
		c.lacks = append(c.lacks, "lacks the node affinity")
		lacking.NodeAffinity = c.want.NodeAffinity
	}

	if err := patch.Add(lacking)(current); err != nil {
		return err
	}
	if !isSatisfiable(*current) {
		c.conflicts = append(
			c.conflicts,
			"its node selector and its node affinity contradict each other or the placement",
		)
	}

	return nil
}

// lackingTolerations takes a wider toleration for a narrower one, as the scheduler does.
func (c *placementCheck) lackingTolerations(has toleration.List) toleration.List {
	var lacking toleration.List

	for _, t := range c.want.Tolerations.All() {
		if !has.Covers(t) {
			c.lacks = append(c.lacks, "lacks the toleration "+t.String())
			lacking = append(lacking, t.Core())
			continue
		}

		// Eviction goes by the first entry that matches, however long a later one would allow.
		taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffectNoExecute}
		first, _ := has.Match(taint)
		wanted, _ := c.want.Tolerations.Match(taint)
		if t.Tolerates(taint) && isSooner(first, wanted) {
			c.conflicts = append(
				c.conflicts,
				fmt.Sprintf("the earlier toleration %s evicts it sooner than %s", first, t),
			)
		}
	}

	return lacking
}

func isSooner(a, b toleration.Toleration) bool {
	first, second := a.Core().TolerationSeconds, b.Core().TolerationSeconds

	return first != nil && (second == nil || *first < *second)
}

func (c *placementCheck) lackingLabels(has nodeselector.Labels) nodeselector.Labels {
	lacking := nodeselector.Labels{}

	for _, key := range slices.Sorted(maps.Keys(c.want.NodeSelector)) {
		want := c.want.NodeSelector[key]

		value, isSet := has[key]
		switch {
		case !isSet:
			c.lacks = append(c.lacks, fmt.Sprintf("lacks the selector %s=%s", key, want))
		case value != want:
			c.lacks = append(c.lacks, fmt.Sprintf("selects %s=%s, and not %s=%s", key, value, key, want))
		default:
			continue
		}
		lacking[key] = want
	}

	return lacking
}

// hasAffinity reports whether adding an affinity would change nothing.
func hasAffinity(current patch.Placement, want *corev1.NodeAffinity) (bool, error) {
	changed, err := patch.EditSpec(current.PodSpec(), patch.Add(patch.Placement{NodeAffinity: want}))

	return !changed, err
}

// isSatisfiable reports whether some node could meet both the selector and the required affinity.
func isSatisfiable(p patch.Placement) bool {
	if p.NodeAffinity == nil || p.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return true
	}

	terms := p.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms

	return slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		// An empty term selects nothing.
		isEmpty := len(term.MatchExpressions)+len(term.MatchFields) == 0

		return !isEmpty && append(p.NodeSelector.Requirements(), term.MatchExpressions...).Satisfiable()
	})
}
