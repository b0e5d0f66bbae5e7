package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/spell"
)

// A schema shows where tolerations may stand, but not which place falls back on
// which. A new field could hide another's value, and a copy of that value could
// widen a pod that never had it. So in doubt a field is named, and not created.

// setters finds the learned places that set a field, by the part that they are for.
type setters map[site.Field]map[string][]*Reading

func (w Workload) setters() (all setters) {
	for i := range w.Readings {
		r := &w.Readings[i]
		for _, f := range codec.Fields() {
			if !r.Learned || !r.Sets(f) {
				continue
			}
			if all == nil {
				all = setters{site.Tolerations: {}, site.NodeSelector: {}, site.NodeAffinity: {}}
			}
			holder := site.Dotted(site.Holder(r.Steps))
			all[f][holder] = append(all[f][holder], r)
		}
	}
	return all
}

// mayHide names what a new field at a place may hide, or returns "".
func (all setters) mayHide(at *Reading, f site.Field) string {
	if !at.Learned || at.Sets(f) {
		return ""
	}
	if slices.Contains(at.Preset, f) && at.Node.At(at.Fields[f][0]).IsNull() {
		return "the default in its schema"
	}
	for depth := range len(at.Steps) + 1 {
		for _, outer := range all[f][site.Dotted(at.Steps[:depth])] {
			isInside := len(outer.Steps) > len(at.Steps) && slices.Equal(outer.Steps[:len(at.Steps)], at.Steps)
			if !isInside || slices.ContainsFunc(outer.Steps[len(at.Steps):], site.IsShared) {
				return "what " + site.Describe(outer.Steps) + " has"
			}
		}
	}
	return ""
}

// unreached names the sites of a learned kind that an object lacks, and the
// tolerations in it that cannot be edited.
func unreached(o manifest.Object, k site.Kind, places []site.Place) (why manifest.Faults) {
	var ignored manifest.Faults
	found := map[string]bool{}
	for _, p := range places {
		found[p.Key()] = true
	}
	var absent []string
	for _, s := range k.Sites {
		for _, p := range site.Locate(o.Root, k, []site.Site{site.At(s.Path)}, &ignored) {
			if s.Learned && !found[p.Key()] {
				absent = append(absent, site.Describe(p.Steps))
			}
		}
	}
	if len(absent) > 0 {
		const most = 5
		absent = spell.Few(absent, most)
		why.Warn(o.Root, nil, finding.NoSite, "has no %s, which its schema does not show to be safe to create; add what makes pods, or give its path", spell.Or(absent))
	}
	for _, path := range k.Uneditable {
		name := path[len(path)-1].Name
		for _, p := range site.Locate(o.Root, k, []site.Site{site.At(path[:len(path)-1])}, &ignored) {
			if p.Node != nil {
				why.Warn(p.Near, manifest.FieldPath(p.Steps).Child(name), finding.NoSite, "is text, or a second list in one map, and is not edited; set it by hand")
			}
		}
	}
	return why
}

func (c consequence) leavesSchema() {
	if !c.at.Learned || !c.changed(site.Tolerations) {
		return
	}
	if most := c.at.MostEntries; most > 0 && int64(len(c.after.Tolerations)) > most {
		c.warn(finding.Schema, "its schema allows %d tolerations at %s, so the API server will refuse it; remove some", most, site.Describe(c.at.Steps))
	}
	for _, t := range c.after.Encode(site.Tolerations).Items() {
		for key := range t.Pairs() {
			if c.at.EntryFields != nil && !slices.Contains(c.at.EntryFields, key.Text) {
				c.warn(finding.Schema, "its schema has no %s in a toleration, so the API server will drop or refuse that", key.Text)
				return
			}
		}
	}
}
