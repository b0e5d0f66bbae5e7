package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
)

// consequences warns of what a change does beyond what it says.
func (r Revision) consequences() (warnings manifest.Faults) {
	for i := range r.Readings {
		at := &r.Readings[i]
		c := consequence{r.Workload, at, r.Outcomes[i].After, &warnings}
		if len(r.Outcomes[i].Assigned) == 0 {
			continue
		}
		c.narrowsDaemon()
		c.freesOrStrands()
		c.isShadowed()
		c.uncoversOuter()
		c.leavesSchema()
		if trap := traps[r.Known.Name]; trap != nil {
			trap(c)
		}
	}
	return warnings
}

// consequence is a change at one place.
type consequence struct {
	Workload
	at       *Reading
	after    codec.Placement
	warnings *manifest.Faults
}

func (c consequence) warn(code, format string, args ...any) {
	c.warnings.Warn(c.at.Near, nil, code, format, args...)
}

func (c consequence) changed(f site.Field) bool { return !c.at.Own.Same(f, c.after) }

// RunsEverywhere reports whether a kind puts a pod on each node that it may.
func RunsEverywhere(kind string) bool { return kind == "DaemonSet" || kind == "BroadcastJob" }

func (c consequence) narrowsDaemon() {
	if !RunsEverywhere(c.Known.Name) {
		return
	}
	narrowed := !c.after.NodeSelector.Matches(c.at.Own.NodeSelector)
	if now := term.Required(c.after.NodeAffinity); now != nil {
		was := cmp.Or(term.Required(c.at.Own.NodeAffinity), &corev1.NodeSelector{})
		narrowed = narrowed || !term.SetOf(was.NodeSelectorTerms...).Contains(term.SetOf(now.NodeSelectorTerms...))
	}
	if narrowed {
		c.warn(finding.NarrowedDaemon, "its pods will leave the nodes that this does not select")
	}
}

func (c consequence) freesOrStrands() {
	if !c.changed(site.NodeSelector) && !c.changed(site.NodeAffinity) {
		return
	}
	if term.Required(c.at.Own.NodeAffinity) != nil && term.Required(c.after.NodeAffinity) == nil {
		c.warn(finding.AffinityDropped, "its whole required node affinity is gone, so its pods may run on nodes that it kept them from; add back what should still hold")
	}
	if c.after.Unsatisfiable() && !c.at.Own.Unsatisfiable() {
		c.warn(finding.Unsatisfiable, "no node can satisfy its node affinity and nodeSelector now, so its pods will stay Pending; remove the requirement that conflicts")
	}
}

// isShadowed warns of seconds that can have no effect, since new entries go last.
func (c consequence) isShadowed() {
	timed := func(t corev1.Toleration) bool { return t.TolerationSeconds != nil }
	if !c.changed(site.Tolerations) || !slices.ContainsFunc(c.after.Tolerations, timed) {
		return
	}
	for _, w := range c.after.Tolerations.Lint() {
		if w.Code == finding.Shadowed && w.Index >= len(c.at.Own.Tolerations) {
			c.warn(w.Code, "%s", w.Message)
		}
	}
}

func (c consequence) uncoversOuter() {
	for _, f := range codec.Fields() {
		if outer := c.at.Hidden(f); outer != nil && c.at.Own.Has(f) && !c.after.Has(f) {
			c.warn(finding.Inherited, "%s has no %s of its own left, and so may inherit from %s; remove there what it should not have",
				site.Describe(c.at.Steps), f, site.Describe(outer.Steps))
		}
	}
}
