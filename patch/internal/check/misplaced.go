package check

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

const affinity = "affinity"

// checkMisplaced finds placement fields that the server would drop: misspelt,
// at the wrong level, or not supported at their site.
func (c *checker) checkMisplaced(kind site.Kind, places []site.Place) {
	if len(places) == 0 {
		return
	}
	// A custom resource may have such fields in places that the table lacks, so
	// only the maps on the way to a site, and containers, are judged.
	at := map[string]*site.Place{}
	towards := map[string]*site.Place{}
	for i := range slices.Backward(places) {
		s := &places[i]
		at[tree.PathString(s.Steps)] = s
		for depth := range len(s.Steps) {
			towards[tree.PathString(s.Steps[:depth])] = s
		}
	}
	names := codec.Names()
	c.Root.Walk(func(parent []string, key, value *tree.Node) bool {
		if value.Kind == tree.Scalar {
			return false
		}
		meant := spell.Nearest(key.Text, names)
		if meant == "" {
			return !manifest.IsFreeForm(key.Text)
		}
		where := tree.PathString(parent)
		if s := at[where]; s != nil {
			c.checkName(s, key, value, meant)
			return false
		}
		if inner := at[where+"."+key.Text]; inner != nil {
			return inner.Node != nil // CloudNativePG calls its site "affinity"
		}
		s := towards[where]
		if s == nil && (kind.Builtin || isContainer(parent) || workload.IsSpecDoubled(parent)) {
			s = &places[0]
		}
		if s != nil && key.Text == meant {
			c.misplaced(s, parent, key)
		}
		return false
	})
}

func isContainer(path []string) bool {
	return len(path) > 1 && strings.HasSuffix(strings.ToLower(path[len(path)-2]), "containers")
}

// checkName judges a key at a site that is, or resembles, a placement field.
func (c *checker) checkName(s *site.Place, key, value *tree.Node, meant string) {
	name := key.Text
	path := s.Fields[fieldNamed(name)]
	switch {
	case name != meant:
		c.Note(key, manifest.FieldPath(s.Steps).Child(source.Clip(name)), finding.UnknownField, "unknown field").Suggestion = meant
	case path == nil || path[0] != name:
		c.misplaced(s, s.Steps, key)
	case name == affinity:
		c.checkAffinityNames(s, value)
	}
}

func (c *checker) checkAffinityNames(s *site.Place, n *tree.Node) {
	known := append([]string{string(site.NodeAffinity)}, codec.PodAffinities()...)
	path := append(slices.Clip(s.Steps), affinity)
	for key := range n.Pairs() {
		if f := site.Field(key.Text); f == site.Tolerations || f == site.NodeSelector {
			c.misplaced(s, path, key)
		} else if !slices.Contains(known, key.Text) {
			f := c.Note(key, manifest.FieldPath(path).Child(key.Word().String()), finding.UnknownField, "unknown field; expected %s", spell.Or(known))
			f.Suggestion = spell.Nearest(key.Text, known)
		}
	}
}

func fieldNamed(key string) site.Field {
	if key == affinity {
		return site.NodeAffinity
	}
	return site.Field(key)
}

func (c *checker) misplaced(s *site.Place, parent []string, key *tree.Node) {
	f := fieldNamed(key.Text)
	path := manifest.FieldPath(parent).Child(key.Text)
	if s.Fields[f] == nil {
		c.Note(key, path, finding.MisplacedField, "is ignored: %v", s.CannotHold(s.Steps, f))
		return
	}
	home := s.PathTo(f)
	if key.Text == affinity && len(s.Fields[f]) > 1 {
		home = home[:len(home)-1]
	}
	c.Note(key, path, finding.MisplacedField, "is ignored at %s; it belongs at %s", path, tree.PathString(home))
}
