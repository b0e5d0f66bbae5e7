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

// warning notes a warning about the node at a path from the site.
func (c *checker) warning(s *site.Place, path []string, code, message string) {
	c.Warn(cmp.Or(s.Node.At(path...), s.Near), manifest.FieldPath(slices.Concat(s.Steps, path)), code, "%s", message)
}

func (c *checker) warn(s *site.Place, p codec.Placement) {
	owned := slices.ContainsFunc(c.Root.At("metadata", "ownerReferences").Items(), func(owner *tree.Node) bool {
		return owner.TextAt("kind") == "DaemonSet" || owner.TextAt("kind") == "Node"
	})
	// What belongs on every node is right to tolerate everything, and the
	// DaemonSet controller adds redundant entries to its Pods.
	everywhere := owned || workload.RunsEverywhere(c.Kind)
	for _, w := range p.Tolerations.Lint() {
		if expected := everywhere && w.Code == finding.ToleratesEverything || owned && w.Code == finding.Redundant; !expected {
			c.warning(s, append(slices.Clip(s.Fields[site.Tolerations]), strconv.Itoa(w.Index)), w.Code, w.Message)
		}
	}
	if c.Kind == "DaemonSet" {
		c.warnOverwritten(s, p.Tolerations)
	}
	for key := range s.Value(site.NodeSelector, new(manifest.Faults)).Pairs() {
		if message := deprecation(key.Text); message != "" {
			c.Warn(key, manifest.FieldPath(s.PathTo(site.NodeSelector)).Key(key.Text), finding.DeprecatedLabel, "%s", message)
		}
	}
	if required := term.Required(p.NodeAffinity); required != nil {
		c.warnRequired(s, p, required.NodeSelectorTerms)
	}
	for i, t := range term.Preferred(p.NodeAffinity) {
		path := slices.Concat(s.Fields[site.NodeAffinity], []string{shape.Preferred, strconv.Itoa(i), "preference"})
		c.warnDeprecated(s, path, t.Preference)
		if !term.Parses(t.Preference) {
			c.warning(s, path, finding.InvalidPreference, "the scheduler cannot parse this term, and leaves the pod Pending whenever two nodes fit; check its values")
		}
	}
}

// warnOverwritten is about the two NoExecute entries that the DaemonSet controller sets.
func (c *checker) warnOverwritten(s *site.Place, l toleration.List) {
	for i, t := range l.All() {
		isNodeFailure := t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable
		if isNodeFailure && t.Operator == toleration.Exists && t.Effect == toleration.NoExecute && t.Seconds.Set {
			c.warning(s, append(slices.Clip(s.Fields[site.Tolerations]), strconv.Itoa(i)), finding.OverwrittenSeconds,
				"the DaemonSet controller replaces "+t.String()+" by an entry without seconds, so its pods stay for ever; drop the entry")
		}
	}
}

func (c *checker) warnRequired(s *site.Place, p codec.Placement, terms []corev1.NodeSelectorTerm) {
	pathOf := func(i int) []string {
		return slices.Concat(s.Fields[site.NodeAffinity], []string{shape.Required, "nodeSelectorTerms", strconv.Itoa(i)})
	}
	for i, t := range terms {
		c.warnDeprecated(s, pathOf(i), t)
	}
	if p.Unsatisfiable() {
		c.warning(s, pathOf(0), finding.Unsatisfiable, "no node can satisfy this node affinity together with the nodeSelector, so the pod stays Pending")
	}
	if i := secondExclusion(terms); i >= 0 {
		c.warning(s, pathOf(i), finding.AlternativeTerms,
			"terms are alternatives, so a node that one term excludes is let in by the other; to exclude both, put the expressions into one term")
	}
}

// secondExclusion returns the first term that differs from an earlier one only
// in which nodes it excludes, or -1.
func secondExclusion(terms []corev1.NodeSelectorTerm) int {
	exclusions := map[string]term.Set{} // by what the term asks for
	for i, t := range terms {
		includes := func(r corev1.NodeSelectorRequirement) bool {
			return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
		}
		excluded := term.SetOf(corev1.NodeSelectorTerm{
			MatchExpressions: slices.DeleteFunc(slices.Clone(t.MatchExpressions), includes),
			MatchFields:      slices.DeleteFunc(slices.Clone(t.MatchFields), includes),
		})
		if len(excluded) == 0 {
			continue
		}
		asked := term.Key(term.Without(t, excluded))
		if earlier, ok := exclusions[asked]; ok && !maps.Equal(earlier, excluded) {
			return i
		}
		exclusions[asked] = excluded
	}
	return -1
}

func (c *checker) warnDeprecated(s *site.Place, path []string, t corev1.NodeSelectorTerm) {
	for i, req := range t.MatchExpressions {
		if message := deprecation(req.Key); message != "" {
			c.warning(s, slices.Concat(path, []string{"matchExpressions", strconv.Itoa(i), "key"}), finding.DeprecatedLabel, message)
		}
	}
}

func deprecation(key string) string {
	switch replacement, deprecated := wellknown.Renamed(key); {
	case !deprecated:
		return ""
	case replacement == "":
		return "the label " + key + " is deprecated"
	default:
		return "the label " + key + " is deprecated; use " + replacement
	}
}
