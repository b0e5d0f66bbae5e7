package patch

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

var placementNames = []string{tolerationsField, selectorField, affinityField, "affinity"}

// freeForm are the fields whose keys are users' own, or the server's.
var freeForm = []string{"labels", "annotations", "managedFields", "status", "selector", "matchLabels", "data", "stringData"}

// checkMisplaced finds placement fields that the server would drop: misspelt,
// at the wrong level, or not supported at their site.
func (c *checker) checkMisplaced(kind kinds.Kind, sites []site) {
	// A custom resource may have such fields in places that the table lacks, so
	// only the maps on the way to a site, and containers, are judged.
	at := map[string]site{}
	towards := map[string]site{}
	for _, s := range slices.Backward(sites) {
		at[tree.PathString(s.Path)] = s
		for depth := range len(s.Path) {
			towards[tree.PathString(s.Path[:depth])] = s
		}
	}
	c.root.Walk(func(parent []string, key, value *tree.Node) bool {
		meant := spell.Nearest(key.Text, placementNames)
		if meant == "" || value.Kind == tree.Scalar {
			return !slices.Contains(freeForm, key.Text)
		}
		where := tree.PathString(parent)
		if s, ok := at[where]; ok {
			c.checkName(s, key, value, meant)
			return false
		}
		s, near := towards[where]
		if inner, ok := at[where+"."+key.Text]; ok {
			return inner.node != nil // CloudNativePG calls its site "affinity"
		}
		if !near && len(sites) > 0 {
			s = sites[0]
			near = kind.Builtin || len(parent) > 1 && strings.HasSuffix(strings.ToLower(parent[len(parent)-2]), "containers")
		}
		if near && key.Text == meant {
			c.misplaced(s, parent, key)
		}
		return false
	})
}

// checkName judges a key at a site that is, or resembles, a placement field.
func (c *checker) checkName(s site, key, value *tree.Node, meant string) {
	switch name := key.Text; {
	case name != meant:
		c.note(key, fieldPath(s.Path).Child(source.Clip(name)), "unknown-field", "unknown field").suggestion = meant
	case name == tolerationsField, name == selectorField && s.Selector:
	case name == selectorField || s.Affinity == nil || name != s.Affinity[0]:
		c.misplaced(s, s.Path, key)
	case name != affinityField:
		known := append([]string{affinityField}, otherAffinities...)
		for inner := range value.Pairs() {
			path := append(slices.Clip(s.Path), name)
			if inner.Text == tolerationsField || inner.Text == selectorField {
				c.misplaced(s, path, inner)
			} else if !slices.Contains(known, inner.Text) {
				f := c.note(inner, fieldPath(path).Child(inner.Word().String()), "unknown-field", "unknown field; expected %s", spell.Or(known))
				f.suggestion = spell.Nearest(inner.Text, known)
			}
		}
	}
}

func (c *checker) misplaced(s site, parent []string, key *tree.Node) {
	name := key.Text
	if name == "affinity" {
		name = affinityField
	}
	path := fieldPath(parent).Child(key.Text)
	for _, p := range parts(s.Site, Placement{}) {
		if p.name == name && p.path == nil {
			c.note(key, path, "misplaced-field", "is ignored: %v", cannotHold(s.Site, name))
		} else if p.name == name {
			home := slices.Concat(s.Path, p.path)
			if key.Text == "affinity" && len(p.path) > 1 {
				home = home[:len(home)-1]
			}
			c.note(key, path, "misplaced-field", "is ignored at %s; it belongs at %s", path, tree.PathString(home))
		}
	}
}

// checkUnknown names an object of an unknown kind that seems to hold a pod spec.
func (c *checker) checkUnknown() {
	// Kubernetes' own groups hold pod specs only in the kinds that are known,
	// and as schemas or history.
	if c.id.Kind == "" || kinds.IsBuiltinGroup(c.id.APIVersion) {
		return
	}
	found := false
	c.root.Walk(func(parent []string, key, value *tree.Node) bool {
		if !found && len(parent) > 0 && (key.Text == "containers" || key.Text == tolerationsField) && value.Is(tree.List) {
			found = true
			c.note(key, fieldPath(parent), wellknown.UnknownKind,
				"the kind %s of %s is unknown, but this looks like a pod spec; to use it, give its kind and the path %s",
				c.id.Kind, c.id.APIVersion, strings.Join(parent, ".")).warning = true
		}
		return !found && !slices.Contains(freeForm, key.Text)
	})
}
