package check

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// warnOfPlacement warns of what the API server takes, but is probably not meant.
func (c *checker) warnOfPlacement(at *site.Place, p codec.Placement) {
	c.warnOfTolerations(at, p.Tolerations)

	if c.Kind == "DaemonSet" {
		c.warnOfOverwrittenSeconds(at, p.Tolerations)
	}

	if p.Has(site.NodeSelector) {
		c.warnOfSelector(at)
	}

	if required := term.Required(p.NodeAffinity); required != nil {
		c.warnOfRequired(at, p, required.NodeSelectorTerms)
	}

	c.warnOfPreferred(at, term.Preferred(p.NodeAffinity))
}

// warnAt notes a warning about the node that some steps lead to from a place.
func (c *checker) warnAt(at *site.Place, steps []string, code, message string) {
	n := cmp.Or(at.Node.At(steps...), at.Near)
	c.Warn(n, manifest.FieldPath(slices.Concat(at.Steps, steps)), code, "%s", message)
}

// stepsTo returns the steps from a place to something inside one of its fields.
func stepsTo(at *site.Place, f site.Field, inside ...string) []string {
	return slices.Concat(at.Fields[f], inside)
}

func (c *checker) warnOfTolerations(at *site.Place, list toleration.List) {
	isNodesPod := slices.ContainsFunc(c.Root.At("metadata", "ownerReferences").Items(), isDaemonSetOrNode)

	for _, warning := range list.Lint() {
		// What belongs on every node is right to tolerate everything.
		if warning.Code == finding.ToleratesEverything && (isNodesPod || site.RunsEverywhere(c.Kind)) {
			continue
		}

		// The DaemonSet controller adds its entries to a Pod, whatever that has already.
		if warning.Code == finding.Redundant && isNodesPod {
			continue
		}

		c.warnAt(at, stepsTo(at, site.Tolerations, strconv.Itoa(warning.Index)), warning.Code, warning.Message)
	}
}

// isDaemonSetOrNode reports whether an owner ties its Pod to one node. A Node owns its static pods.
func isDaemonSetOrNode(owner *tree.Node) bool {
	kind := owner.TextAt("kind")

	return kind == "DaemonSet" || kind == "Node"
}

// warnOfOverwrittenSeconds is about the two NoExecute entries that the DaemonSet controller sets.
// It overwrites an entry that differs from its own only in the seconds.
func (c *checker) warnOfOverwrittenSeconds(at *site.Place, list toleration.List) {
	for i, t := range list.All() {
		isForNodeFailure := t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable
		isSpeltAlike := t.Operator == toleration.Exists && t.Effect == toleration.NoExecute

		if isForNodeFailure && isSpeltAlike && t.Seconds.Set {
			c.warnAt(at, stepsTo(at, site.Tolerations, strconv.Itoa(i)), finding.OverwrittenSeconds,
				"the DaemonSet controller replaces "+t.String()+
					" by an entry without seconds, so its pods stay for ever; drop the entry")
		}
	}
}

func (c *checker) warnOfSelector(at *site.Place) {
	for key := range at.Node.At(at.Fields[site.NodeSelector]...).Pairs() {
		if message := deprecation(key.Text); message != "" {
			path := manifest.FieldPath(at.PathTo(site.NodeSelector)).Key(key.Text)
			c.Warn(key, path, finding.DeprecatedLabel, "%s", message)
		}
	}
}

// warnOfSecondSelector warns of a selector that the operator refuses beside a shared one.
func (c *checker) warnOfSecondSelector(places, shared []site.Place) {
	setsSelector := func(p site.Place) bool { return p.Sets(site.NodeSelector) }
	if !slices.ContainsFunc(shared, setsSelector) {
		return
	}

	for i, place := range places {
		if place.Hazard == site.OneSelectorOnly && setsSelector(place) {
			c.warnAt(&places[i], place.Fields[site.NodeSelector], finding.MergedByOperator, workload.SecondSelector)
		}
	}
}

func (c *checker) warnOfRequired(at *site.Place, p codec.Placement, terms []corev1.NodeSelectorTerm) {
	stepsToTerm := func(i int) []string {
		return stepsTo(at, site.NodeAffinity, shape.Required, "nodeSelectorTerms", strconv.Itoa(i))
	}

	for i, t := range terms {
		c.warnOfDeprecatedKeys(at, stepsToTerm(i), t)
	}

	if p.Unsatisfiable() {
		c.warnAt(at, stepsToTerm(0), finding.Unsatisfiable,
			"no node can satisfy this node affinity together with the nodeSelector, so the pod stays Pending")
	}

	if i := secondExclusion(terms); i >= 0 {
		c.warnAt(at, stepsToTerm(i), finding.AlternativeTerms,
			"terms are alternatives, so a node that one term excludes is let in by the other; "+
				"to exclude both, put the expressions into one term")
	}
}

func (c *checker) warnOfPreferred(at *site.Place, terms []corev1.PreferredSchedulingTerm) {
	for i, t := range terms {
		steps := stepsTo(at, site.NodeAffinity, shape.Preferred, strconv.Itoa(i), "preference")
		c.warnOfDeprecatedKeys(at, steps, t.Preference)

		// The API server checks the values of a preferred term less strictly than the scheduler does.
		if !term.Parses(t.Preference) {
			c.warnAt(at, steps, finding.InvalidPreference,
				"the scheduler cannot parse this term, and leaves the pod Pending whenever two nodes fit; "+
					"check its values")
		}
	}
}

// secondExclusion returns the first term that differs from an earlier one only in which nodes it
// excludes, or -1.
func secondExclusion(terms []corev1.NodeSelectorTerm) int {
	exclusions := map[string]term.Set{} // by the rest of the term

	for i, t := range terms {
		excluded := exclusionsOf(t)
		if len(excluded) == 0 {
			continue
		}

		rest := term.Key(term.Without(t, excluded))
		if earlier, ok := exclusions[rest]; ok && !maps.Equal(earlier, excluded) {
			return i
		}

		exclusions[rest] = excluded
	}

	return -1
}

// exclusionsOf returns the NotIn and DoesNotExist requirements of a term.
func exclusionsOf(t corev1.NodeSelectorTerm) term.Set {
	includes := func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
	}

	return term.SetOf(corev1.NodeSelectorTerm{
		MatchExpressions: slices.DeleteFunc(slices.Clone(t.MatchExpressions), includes),
		MatchFields:      slices.DeleteFunc(slices.Clone(t.MatchFields), includes),
	})
}

// warnOfDeprecatedKeys is for the term t, which steps lead to from a place.
func (c *checker) warnOfDeprecatedKeys(at *site.Place, steps []string, t corev1.NodeSelectorTerm) {
	for i, requirement := range t.MatchExpressions {
		if message := deprecation(requirement.Key); message != "" {
			stepsToKey := slices.Concat(steps, []string{"matchExpressions", strconv.Itoa(i), "key"})
			c.warnAt(at, stepsToKey, finding.DeprecatedLabel, message)
		}
	}
}

// deprecation returns the warning for a label that Kubernetes has renamed or dropped, or "".
func deprecation(key string) string {
	replacement, isDeprecated := wellknown.Renamed(key)

	switch {
	case !isDeprecated:
		return ""
	case replacement == "":
		return "the label " + key + " is deprecated"
	default:
		return "the label " + key + " is deprecated; use " + replacement
	}
}
