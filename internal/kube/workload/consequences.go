package workload

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
)

// consequences warns of what a change does beyond what it says.
func (r Revision) consequences() manifest.Faults {
	var warnings manifest.Faults

	for i, outcome := range r.Outcomes {
		if len(outcome.Assigned) == 0 {
			continue
		}

		c := placeChange{Workload: r.Workload, at: &r.Readings[i], after: outcome.After, warnings: &warnings}
		c.warnOfNarrowedDaemon()
		c.warnOfOverwritten()
		c.warnOfSelection()
		c.warnOfShadowedSeconds()
		c.warnOfUncoveredOuter()
		c.warnOfSchema()
		c.warnOfHazard()
		c.warnOfLookalikeKey()
	}

	return warnings
}

// placeChange is what a change did at one place of a workload.
type placeChange struct {
	Workload
	at       *Reading
	after    codec.Placement
	warnings *manifest.Faults
}

func (c placeChange) warn(code, format string, args ...any) {
	c.warnings.Warn(c.at.Near, nil, code, format, args...)
}

func (c placeChange) changed(f site.Field) bool {
	return !c.at.Own.Same(f, c.after)
}

// warnOfNarrowedDaemon warns if a kind that runs on every node gains a label or a requirement.
func (c placeChange) warnOfNarrowedDaemon() {
	if !site.RunsEverywhere(c.Known.Name) {
		return
	}

	gainsLabel := !c.after.NodeSelector.Matches(c.at.Own.NodeSelector)
	gainsRequirement := !requirementsOf(c.at.Own).Contains(requirementsOf(c.after))

	if gainsLabel || gainsRequirement {
		c.warn(finding.NarrowedDaemon, "its pods will leave the nodes that the new placement does not select")
	}
}

// warnOfOverwritten warns of a value that has given way to another, since nothing brings it back.
func (c placeChange) warnOfOverwritten() {
	const advice = "remove will not restore the old value, so exclude this workload if it needs that value"

	for _, key := range slices.Sorted(maps.Keys(c.at.Own.NodeSelector)) {
		old := c.at.Own.NodeSelector[key]
		if value, isKept := c.after.NodeSelector[key]; isKept && value != old {
			c.warn(
				finding.Overwritten,
				"its nodeSelector had %s=%s, and now has %s=%s; %s",
				key,
				old,
				key,
				value,
				advice,
			)
		}
	}

	// Merging sets an entry's seconds where it stands.
	for i, old := range c.at.Own.Tolerations[:min(len(c.at.Own.Tolerations), len(c.after.Tolerations))] {
		now := c.after.Tolerations[i]
		isSameEntry := len(c.after.Tolerations) >= len(c.at.Own.Tolerations) && now.MatchToleration(&old)

		if isSameEntry && !reflect.DeepEqual(now.TolerationSeconds, old.TolerationSeconds) {
			c.warn(finding.Overwritten, "its toleration of %q had other seconds; %s", old.Key, advice)
		}
	}
}

// requirementsOf returns the requirements of all the terms of a required node affinity.
func requirementsOf(p codec.Placement) term.Set {
	required := cmp.Or(term.Required(p.NodeAffinity), &corev1.NodeSelector{})

	return term.SetOf(required.NodeSelectorTerms...)
}

// warnOfSelection warns if the pods have lost their required affinity, or their last node.
func (c placeChange) warnOfSelection() {
	if !c.changed(site.NodeSelector) && !c.changed(site.NodeAffinity) {
		return
	}

	if term.Required(c.at.Own.NodeAffinity) != nil && term.Required(c.after.NodeAffinity) == nil {
		c.warn(finding.AffinityDropped, "its whole required node affinity is gone, "+
			"so its pods may now run on nodes that were ruled out; add back the terms that you still need")
	}

	if c.after.Unsatisfiable() && !c.at.Own.Unsatisfiable() {
		c.warn(finding.Unsatisfiable, "no node can satisfy its node affinity and nodeSelector now, "+
			"so its pods will stay Pending; remove the requirement that conflicts")
	}
}

// warnOfShadowedSeconds warns of new seconds that can have no effect. Eviction goes by the first
// entry that matches, and new entries go last.
func (c placeChange) warnOfShadowedSeconds() {
	hasSeconds := func(t corev1.Toleration) bool { return t.TolerationSeconds != nil }
	if !c.changed(site.Tolerations) || !slices.ContainsFunc(c.after.Tolerations, hasSeconds) {
		return
	}

	for _, warning := range c.after.Tolerations.Lint() {
		isNew := warning.Index >= len(c.at.Own.Tolerations)
		if isNew && warning.Code == finding.Shadowed {
			c.warn(warning.Code, "%s", warning.Message)
		}
	}
}

// warnOfUncoveredOuter warns if a field has become empty, so that an outer one shows through.
func (c placeChange) warnOfUncoveredOuter() {
	for _, f := range codec.Fields() {
		outer := c.at.Hidden(f)
		isEmptied := c.at.Own.Has(f) && !c.after.Has(f)

		if outer != nil && isEmptied {
			c.warn(finding.Inherited,
				"%s has no %s of its own left, and so may inherit from %s; remove any unwanted entries there too",
				site.Describe(c.at.Steps), f, site.Describe(outer.Steps))
		}
	}
}
