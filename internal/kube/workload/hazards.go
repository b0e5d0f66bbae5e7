package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/toleration"
)

// warnOfHazard warns of what an operator does with a change that the manifest does not show. The
// table of kinds says which site has which hazard.
func (c placeChange) warnOfHazard() {
	switch c.at.Hazard {
	case site.MergedByKey:
		c.warnOfMergeByKey()
	case site.OneSelectorOnly:
		c.warnOfSecondSelector()
	case site.SkippedByOSDs:
		c.warnOfSkippedOSDs()
	case site.ReplacesSpread:
		c.warnOfLostSpread()
	}
}

// warnOfMergeByKey warns where Argo merges two lists of tolerations by their keys. That fails for
// an entry without a key, and mixes up two entries with the same key.
func (c placeChange) warnOfMergeByKey() {
	hasTemplateRef := c.at.Node.At("workflowTemplateRef") != nil
	if hasTemplateRef {
		c.warn(finding.MergedByOperator,
			"it refers to a WorkflowTemplate, whose templates keep any placement of their own; place that too")
	}

	isMerged := hasTemplateRef || !c.at.Node.At("templateDefaults", "tolerations").IsEmpty()
	if !isMerged || !c.changed(site.Tolerations) {
		return
	}

	seen := map[string]bool{}
	for _, t := range c.after.Tolerations {
		if t.Key == "" || seen[t.Key] {
			c.warn(finding.MergedByOperator,
				"Argo merges its tolerations with others by their keys, which fails for %s; give each a key of its own",
				toleration.From(t))
		}

		seen[t.Key] = true
	}
}

// SecondSelector is the warning for a place that has the hazard [site.OneSelectorOnly].
const SecondSelector = "the operator refuses spec.nodeSelector beside a role's own; " +
	"move its labels into driver and executor"

func (c placeChange) warnOfSecondSelector() {
	gainsSelector := c.changed(site.NodeSelector) && c.after.Has(site.NodeSelector)
	hasShared := slices.ContainsFunc(c.at.foreign, func(f foreignField) bool { return f.isShared })

	if gainsSelector && hasShared {
		c.warn(finding.MergedByOperator, SecondSelector)
	}
}

// warnOfSkippedOSDs names the places that a switch cuts off from this one, and that the change has
// not reached either.
func (c placeChange) warnOfSkippedOSDs() {
	picked := map[string]bool{}
	for _, reading := range c.Readings {
		picked[reading.Key()] = true
	}

	for _, s := range c.Known.Sites {
		if s.Overrides || !s.IsCutOff(c.Root) {
			continue
		}

		for _, place := range possiblePlaces(c.Object, s.Path) {
			if !picked[place.Key()] {
				c.warn(finding.MergedByOperator, "with %s, OSDs take nothing from %s; give the path %s too",
					s.Unless[len(s.Unless)-1], site.Describe(c.at.Steps), site.Dotted(place.Steps))
			}
		}
	}
}

func (c placeChange) warnOfLostSpread() {
	if c.after.Has(site.NodeAffinity) && c.at.Node.At("affinity") == nil {
		c.warn(finding.MergedByOperator, "any affinity replaces the operator's default, "+
			"which spreads the pods over hosts; add a podAntiAffinity to keep that")
	}
}
