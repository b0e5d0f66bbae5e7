package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

const markerPrefix = "tolerate.invalid/probe-"

// probeAll marks the narrow keys, and then the ever broader ones, since a
// workload shows only the first key that is set. Keys that have not shown yet
// stay in, as another of their breadth may have hidden them.
func (l *Lab) probeAll() error {
	for breadth := range global + 1 {
		isDue := func(k *key) bool { return k.breadth == breadth || k.breadth < breadth && len(k.reach) == 0 }
		if !slices.ContainsFunc(l.keys, func(k *key) bool { return k.breadth == breadth }) {
			continue
		}
		// A chart may refuse a broad key. The narrower ones serve then.
		if err := l.probeGently(isDue); err != nil && !slices.ContainsFunc(l.keys, func(k *key) bool { return len(k.reach) > 0 }) {
			return fmt.Errorf("with a marker in each key that may hold a placement: %w", err)
		}
	}
	return nil
}

// probeGently asks less of a chart that refuses the markers: a strict schema takes
// no guessed key, and a key that is null may be meant to be a string.
func (l *Lab) probeGently(isDue func(*key) bool) error {
	due := func() []*key { return slices.DeleteFunc(slices.Clone(l.keys), func(k *key) bool { return !isDue(k) }) }
	refusal := l.probe(due())
	if refusal != nil && slices.ContainsFunc(due(), func(k *key) bool { return k.guessed }) {
		l.keys = slices.DeleteFunc(l.keys, func(k *key) bool { return k.guessed && len(k.reach) == 0 })
		refusal = l.probe(due())
	}
	if refusal == nil || !slices.ContainsFunc(due(), func(k *key) bool { return k.unset }) {
		return refusal
	}
	for _, k := range due() {
		k.asText = k.asText || k.unset
	}
	if l.probe(due()) == nil {
		return nil
	}
	return refusal
}

// probeAgain sees what some keys reach with no other marked, and reports whether that is news.
func (l *Lab) probeAgain(keys []*key) (differs bool) {
	before := map[*key]map[*pod]supply{}
	for _, k := range keys {
		before[k] = k.reach
		k.reach = map[*pod]supply{}
	}
	failed := l.probe(keys) != nil
	for _, k := range keys {
		if failed {
			k.reach = before[k]
		}
		differs = differs || !maps.EqualFunc(k.reach, before[k], func(a, b supply) bool { return tree.Equal(k.encode(a), k.encode(b)) })
	}
	return differs
}

// probe adds a marker to some keys, and notes which pods show it.
func (l *Lab) probe(keys []*key) error {
	if len(keys) == 0 {
		return nil
	}
	draft := tree.Draft{Root: l.Values}
	byMarker := map[string]*key{}
	for _, k := range keys {
		l.set(&draft, k, k.marked())
		byMarker[k.marker] = k
	}
	views, rest, err := l.look(draft.Root)
	if err != nil {
		return err
	}
	for _, o := range rest {
		if l.Pass.LeavesToCatalog(o) {
			continue // it is in scope, and is named if it looks like a workload
		}
		o.Root.Walk(func(_ []string, name, value *tree.Node) bool {
			if k := cmp.Or(byMarker[name.Text], byMarker[value.Text]); k != nil {
				k.unfit = alsoReaches(o.ID)
			}
			return true
		})
	}
	for i, v := range views {
		if v == nil {
			continue
		}
		p := l.pods[i]
		lost := p.lostIn(v)
		for _, f := range codec.Fields() {
			for _, marker := range namesIn(f, v.placement) {
				if k := byMarker[marker]; k != nil && k.field == f {
					k.reach[p] = lost
				}
			}
		}
	}
	return nil
}

// marked returns what the key has, and its marker too.
func (k *key) marked() supply {
	s := supply{k.own.Clone(), k.own.others}
	s.Tolerations = append(s.Tolerations, corev1.Toleration{Key: k.marker, Operator: toleration.Exists, Effect: toleration.NoSchedule})
	s.NodeSelector = nodeselector.Labels{k.marker: "marked"}
	maps.Copy(s.NodeSelector, k.own.NodeSelector)
	preference := corev1.NodeSelectorTerm{MatchExpressions: nodeselector.Labels{k.marker: "marked"}.Requirements()}
	preferred := append(term.Preferred(s.NodeAffinity), corev1.PreferredSchedulingTerm{Weight: 1, Preference: preference})
	s.NodeAffinity = term.Affinity(term.Required(s.NodeAffinity), preferred)
	return s
}

// namesIn returns the keys in a field among which its markers are.
func namesIn(f site.Field, p codec.Placement) (names []string) {
	switch f {
	case site.Tolerations:
		for _, t := range p.Tolerations {
			names = append(names, t.Key)
		}
	case site.NodeSelector:
		names = slices.Collect(maps.Keys(p.NodeSelector))
	default:
		for _, t := range term.Preferred(p.NodeAffinity) {
			for _, req := range t.Preference.MatchExpressions {
				names = append(names, req.Key)
			}
		}
	}
	return names
}

// lostIn returns what the pod had, and a view lacks. A marker takes nothing away,
// so that is the fallback which the marked key hides.
func (p *pod) lostIn(v *view) (lost supply) {
	lost.Tolerations = p.placement.Tolerations.Without(v.placement.Tolerations)
	lost.NodeSelector = maps.Clone(p.placement.NodeSelector)
	for name := range v.placement.NodeSelector {
		delete(lost.NodeSelector, name)
	}
	var required *corev1.NodeSelector
	if term.Required(v.placement.NodeAffinity) == nil {
		required = term.Required(p.placement.NodeAffinity)
	}
	preferred := slices.DeleteFunc(slices.Clone(term.Preferred(p.placement.NodeAffinity)), func(had corev1.PreferredSchedulingTerm) bool {
		return slices.ContainsFunc(term.Preferred(v.placement.NodeAffinity), func(has corev1.PreferredSchedulingTerm) bool {
			return term.Key(has.Preference) == term.Key(had.Preference)
		})
	})
	lost.NodeAffinity = term.Affinity(required, preferred)
	lost.others = tree.NewMap()
	for _, name := range codec.PodAffinities() {
		if had := p.spec.At("affinity", name); !had.IsEmpty() && v.spec.At("affinity", name).IsEmpty() {
			lost.others.Add(name, had.Detached())
		}
	}
	return lost
}
