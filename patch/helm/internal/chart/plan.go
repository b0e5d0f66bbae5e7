package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// plan is some keys to write, and what comes of writing them.
type plan struct {
	keys    []*key
	written map[*key]keyValue
	values  *tree.Node // the user's values, with the keys written
	outcome rendering  // empty until the values have been rendered
}

// places reports whether the plan gives a pod spec a field that it needs.
func (p plan) places(spec *podSpec, f site.Field) bool {
	return spec.needs(f) && spec.isDone(f, p.outcome.specs[spec])
}

// misses reports whether a pod spec still needs a field after the plan.
func (p plan) misses(spec *podSpec, f site.Field) bool {
	return spec.needs(f) && !p.places(spec, f)
}

// proposal is a key that may be written, with the value that it would get.
type proposal struct {
	key            *key
	value          keyValue
	copiesFallback bool
}

// makePlan chooses the keys to write, from what is known of them so far.
func (s *search) makePlan() plan {
	var proposals []proposal
	for _, k := range s.keys {
		if proposed, ok := s.propose(k); ok {
			proposals = append(proposals, proposed)
		}
	}

	chosen := fewestKeys(slices.SortedStableFunc(slices.Values(proposals), s.comparePreference))

	p := plan{written: map[*key]keyValue{}}
	for _, proposed := range proposals {
		if chosen[proposed.key] || proposed.key.required {
			p.keys = append(p.keys, proposed.key)
			p.written[proposed.key] = proposed.value
		}
	}
	p.values = s.valuesWith(p, p.keys)

	return p
}

// valuesWith returns the user's values with some of a plan's keys written.
func (s *search) valuesWith(p plan, keys []*key) *tree.Node {
	draft := tree.Draft{Root: s.Values}
	for _, k := range keys {
		s.setKey(&draft, k, p.written[k])
	}

	return draft.Root
}

// propose works out the value that a key should get. It reports false if the key is
// of no use, or must not be written. In the second case it notes why in the key.
func (s *search) propose(k *key) (proposal, bool) {
	if !k.reachesAny() {
		return proposal{}, false
	}

	fallback, objection := s.fallbackOf(k)
	if objection != "" {
		k.ruledOut = objection
		return proposal{}, false
	}

	// Starting from all that is in effect means that no default or fallback is lost.
	inEffect := k.current.withFallback(fallback)
	var before codec.Placement
	before.Take(k.field, inEffect.Placement)

	outcome, err := s.Change.Apply(before)
	if err != nil {
		k.ruledOut = "cannot take the change: " + err.Error()
		return proposal{}, false
	}
	if k.ruledOut != "" || before.Same(k.field, outcome.After) {
		return proposal{}, false
	}

	return proposal{
		key: k,
		value: keyValue{
			Placement:     s.withDefaultsBack(k, outcome.After),
			podAffinities: inEffect.podAffinities,
		},
		copiesFallback: k.encode(fallback) != nil,
	}, true
}

// withDefaultsBack returns the new value of a key, with the chart's own value for each
// label that the user had overridden and the change takes away.
func (s *search) withDefaultsBack(k *key, after codec.Placement) codec.Placement {
	restored := after.Clone()
	for name := range k.current.NodeSelector {
		_, stays := after.NodeSelector[name]
		theirs := s.Defaults.At(below(k.path, name)...)
		if stays || theirs.Type() != tree.Text || k.listPath != nil {
			continue
		}

		label := codec.Placement{NodeSelector: nodeselector.Labels{name: theirs.Text}}
		if !alters(s.Change, site.NodeSelector, label) {
			restored.NodeSelector = keyValue{Placement: restored}.withFallback(keyValue{Placement: label}).NodeSelector
		}
	}

	return restored
}

// fallbackOf returns what setting a key hides from the pod specs that it reaches, of
// which there is at least one. Or it says why no value of the key can serve them.
func (s *search) fallbackOf(k *key) (fallback keyValue, objection string) {
	reached := filter(s.specs, k.reaches)
	fallback = k.reached[reached[0]]

	for _, spec := range reached {
		if !spec.picked {
			return keyValue{}, alsoReaches(spec.object.ID)
		}
		if spec.isSpared(k.field) {
			return keyValue{}, spec.whySpared(k.field)
		}
		if !k.encodesAlike(k.reached[spec], fallback) {
			return keyValue{}, "is shared by workloads with different defaults, and one value cannot keep them all"
		}
	}

	if s.hasPlaceholder(k.encode(fallback)) {
		return keyValue{}, "must keep a default that contains the release's name or namespace, " +
			"which is not known; name the release as namespace/name"
	}

	return fallback, ""
}

func (s *search) hasPlaceholder(value *tree.Node) bool {
	if value == nil {
		return false
	}

	text := value.JSON()

	return slices.ContainsFunc(s.Placeholders, func(placeholder string) bool {
		return strings.Contains(text, placeholder)
	})
}

func alsoReaches(id manifest.ID) string {
	return fmt.Sprintf("also reaches %s, which is not picked", workload.TargetOf(id))
}

// comparePreference orders keys that place equally many pod specs. One that needs no
// copy of a fallback comes first, then one that the user has, then one that no key of
// the parent chart would hide, then one that is no guess, and then the narrower.
func (s *search) comparePreference(a, b proposal) int {
	return cmp.Or(
		falseFirst(a.copiesFallback, b.copiesFallback),
		falseFirst(s.Values.At(a.key.path...) == nil, s.Values.At(b.key.path...) == nil),
		falseFirst(a.key.hasOwnTwin(), b.key.hasOwnTwin()),
		falseFirst(a.key.guessed, b.key.guessed),
		cmp.Compare(a.key.breadth, b.key.breadth),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// fewestKeys takes the key that places the most pod specs, until none places another.
// Of equals it takes the first. In all but odd charts, what two keys reach is either
// nested or apart, and then no fewer keys would do.
func fewestKeys(proposals []proposal) map[*key]bool {
	chosen := map[*key]bool{}
	covered := map[specField]bool{}

	for {
		var best *key
		bestGain := 0
		for _, proposed := range proposals {
			if gain := proposed.key.gain(covered); gain > bestGain {
				best = proposed.key
				bestGain = gain
			}
		}
		if best == nil {
			return chosen
		}

		chosen[best] = true
		for spec := range best.reached {
			covered[specField{spec: spec, field: best.field}] = true
		}
	}
}

// specField is one field of one pod spec.
type specField struct {
	spec  *podSpec
	field site.Field
}

// gain is how many pod specs the key places beyond those that other keys cover.
func (k *key) gain(covered map[specField]bool) int {
	count := 0
	for spec := range k.reached {
		if !covered[specField{spec: spec, field: k.field}] && spec.needs(k.field) {
			count++
		}
	}

	return count
}
