package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// plan is some keys, and what comes of writing them.
type plan struct {
	keys   []*key
	values *tree.Node
	views  []*view // for each pod, once the values have been rendered
}

// choose takes the key that places the most pods until none places another. What
// keys reach is nested or apart in all but odd charts, so those are the fewest.
func (l *Lab) choose() plan {
	next := map[*key]supply{}
	var usable []*key
	for _, k := range l.keys {
		if s, changes := l.nextSupply(k); changes && k.unfit == "" {
			next[k] = s
			usable = append(usable, k)
		}
	}
	slices.SortStableFunc(usable, l.comparePreference)
	placed := map[site.Field]map[*pod]bool{site.Tolerations: {}, site.NodeSelector: {}, site.NodeAffinity: {}}
	gain := func(k *key) (pods int) {
		for p := range k.reach {
			if p.needs(k.field) && !placed[k.field][p] {
				pods++
			}
		}
		return pods
	}
	chosen := map[*key]bool{}
	for len(usable) > 0 {
		best := slices.MaxFunc(usable, func(a, b *key) int { return cmp.Compare(gain(a), gain(b)) })
		if gain(best) == 0 {
			break
		}
		chosen[best] = true
		for p := range best.reach {
			placed[best.field][p] = true
		}
	}
	var p plan
	draft := tree.Draft{Root: l.Values}
	for _, k := range l.keys {
		if s, ok := next[k]; ok && (chosen[k] || k.needed) {
			l.set(&draft, k, s)
			p.keys = append(p.keys, k)
		}
	}
	p.values = draft.Root
	return p
}

// comparePreference is for keys that place equally many. One that needs no copy
// of a fallback comes first, then one that the user has, and then the narrower.
func (l *Lab) comparePreference(a, b *key) int {
	for _, isWorse := range []func(*key) bool{
		func(k *key) bool { return !k.hidden().IsEmpty() },
		func(k *key) bool { return l.Values.At(k.steps...) == nil },
		func(k *key) bool { return k.guessed },
	} {
		switch {
		case isWorse(a) == isWorse(b):
		case isWorse(a):
			return 1
		default:
			return -1
		}
	}
	return cmp.Compare(a.breadth, b.breadth)
}

// hidden returns what setting the key would hide from one of its pods, or nil.
func (k *key) hidden() *tree.Node {
	for _, lost := range k.reach {
		return k.encode(lost)
	}
	return nil
}

// nextSupply returns what a key should have, and whether the change makes a
// difference to it. It says so in the key if that is unfit.
func (l *Lab) nextSupply(k *key) (next supply, changes bool) {
	var lost supply
	for _, p := range l.pods {
		theirs, reached := k.reach[p]
		switch {
		case !reached:
			continue
		case !p.picked:
			k.unfit = alsoReaches(p.ID)
			return next, false
		case !tree.Equal(k.encode(theirs), k.hidden()):
			k.unfit = "would hide something different from each of its workloads"
			return next, false
		}
		lost = theirs
	}
	if hidden := k.encode(lost); hidden != nil && slices.ContainsFunc(l.Guesses, func(guess string) bool { return strings.Contains(hidden.JSON(), guess) }) {
		k.unfit = "would need a copy of a default that has the release's name or namespace, which is not known; name the release as namespace/name"
		return next, false
	}
	start := k.own.with(lost)
	out, err := l.Change.Apply(start.only(k.field))
	if err != nil {
		k.unfit = "cannot take the change: " + err.Error()
		return next, false
	}
	return supply{out.After, start.others}, len(k.reach) > 0 && !start.Same(k.field, out.After)
}

func alsoReaches(id manifest.ID) string {
	return fmt.Sprintf("also reaches %s, which is not picked", workload.TargetOf(id))
}

// with returns s and the fallback that it hides, together.
func (s supply) with(lost supply) supply {
	both := supply{lost.Clone(), Merge(lost.others, s.others)}
	both.Tolerations = slices.Concat(s.Tolerations, lost.Tolerations)
	both.NodeSelector = nodeselector.Labels{}
	maps.Copy(both.NodeSelector, lost.NodeSelector)
	maps.Copy(both.NodeSelector, s.NodeSelector)
	both.NodeAffinity = term.Affinity(
		cmp.Or(term.Required(s.NodeAffinity), term.Required(lost.NodeAffinity)),
		slices.Concat(term.Preferred(s.NodeAffinity), term.Preferred(lost.NodeAffinity)))
	return both
}

func (s supply) only(f site.Field) (p codec.Placement) {
	p.Take(f, s.Placement)
	return p
}
