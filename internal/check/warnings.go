package check

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/term"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
	"tolerate.example/tolerate/nodeselector"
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
	everywhere := owned || c.Kind == "DaemonSet" || c.Kind == "BroadcastJob"
	for _, w := range p.Tolerations.Lint() {
		if expected := everywhere && w.Code == wellknown.ToleratesEverything || owned && w.Code == wellknown.Redundant; !expected {
			c.warning(s, append(slices.Clip(s.Fields[site.Tolerations]), strconv.Itoa(w.Index)), w.Code, w.Message)
		}
	}
	for key := range s.Value(site.NodeSelector, new(manifest.Faults)).Pairs() {
		if message := deprecation(key.Text); message != "" {
			c.Warn(key, manifest.FieldPath(s.PathTo(site.NodeSelector)).Key(key.Text), "deprecated-label", "%s", message)
		}
	}
	if required := term.Required(p.NodeAffinity); required != nil {
		c.warnRequired(s, p.NodeSelector, required.NodeSelectorTerms)
	}
	for i, t := range term.Preferred(p.NodeAffinity) {
		path := slices.Concat(s.Fields[site.NodeAffinity], []string{shape.Preferred, strconv.Itoa(i), "preference"})
		c.warnDeprecated(s, path, t.Preference)
		if !term.Parses(t.Preference) {
			c.warning(s, path, "invalid-preference", "the scheduler cannot parse this term, and leaves the pod Pending whenever two nodes fit; check its values")
		}
	}
}

func (c *checker) warnRequired(s *site.Place, selector nodeselector.Labels, terms []corev1.NodeSelectorTerm) {
	// An invalid affinity has its error already.
	valid := len(nodeselector.ValidateAffinity(&corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms}}, nil)) == 0
	var dead [][]string
	for i, t := range terms {
		path := slices.Concat(s.Fields[site.NodeAffinity], []string{shape.Required, "nodeSelectorTerms", strconv.Itoa(i)})
		c.warnDeprecated(s, path, t)
		reqs := nodeselector.Requirements(slices.Clone(t.MatchExpressions))
		for _, req := range t.MatchExpressions {
			if value, ok := selector[req.Key]; ok {
				reqs = append(reqs, nodeselector.Labels{req.Key: value}.Requirements()...)
			}
		}
		if valid && (term.IsEmpty(t) || !reqs.Satisfiable()) {
			dead = append(dead, path)
		}
	}
	if len(dead) > 0 && len(dead) == len(terms) {
		c.warning(s, dead[0], "unsatisfiable", "no node can satisfy this node affinity together with the nodeSelector, so the pod stays Pending")
	}
}

func (c *checker) warnDeprecated(s *site.Place, path []string, t corev1.NodeSelectorTerm) {
	for i, req := range t.MatchExpressions {
		if message := deprecation(req.Key); message != "" {
			c.warning(s, slices.Concat(path, []string{"matchExpressions", strconv.Itoa(i), "key"}), "deprecated-label", message)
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
