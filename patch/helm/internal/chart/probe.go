package chart

import (
	"fmt"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// probeAll finds out what each key reaches.
//
// It marks the narrow keys first, and then ever broader ones, since a workload that
// falls back from one key to the next shows only the first that is set. A key that
// has not shown yet stays in, as another of its breadth may have hidden it.
func (s *search) probeAll() error {
	for _, b := range []breadth{narrow, shared, global} {
		if !slices.ContainsFunc(s.keys, func(k *key) bool { return k.breadth == b }) {
			continue
		}

		due := filter(s.keys, func(k *key) bool { return k.breadth <= b && !k.reachesAny() })
		err := s.probeWithRetries(due)
		if err == nil {
			continue
		}

		// A chart may refuse a broad key. The narrower ones serve then.
		if !slices.ContainsFunc(s.keys, (*key).reachesAny) {
			return fmt.Errorf("with a marker in each key that may hold a placement: %w", err)
		}
		s.noteObstacle(anyField, fmt.Sprintf(
			"some keys were not tried, since the chart refused a probe (%s)", brief(err)))
	}

	return nil
}

// probeWithRetries is probe, but asks less of a chart that refuses the markers.
func (s *search) probeWithRetries(keys []*key) error {
	refusal := s.probe(keys)
	if refusal == nil {
		return nil
	}

	// A strict schema takes no key that the defaults lack.
	declared := filter(keys, func(k *key) bool { return !k.guessed })
	if len(declared) < len(keys) {
		s.keys = slices.DeleteFunc(s.keys, func(k *key) bool { return k.guessed && !k.reachesAny() })
		s.noteObstacle(anyField, fmt.Sprintf(
			"keys that the values lack were not tried, since the chart refused a probe with them (%s)", brief(refusal)))

		refusal = s.probe(declared)
		if refusal == nil {
			return nil
		}
	}

	// A key that is null may be meant to be a string.
	unset := filter(declared, func(k *key) bool { return k.unset })
	if len(unset) == 0 {
		return refusal
	}
	for _, k := range unset {
		k.asText = true
	}
	if err := s.probe(declared); err != nil {
		// The strings were only a guess, so the earlier refusal says more.
		return refusal
	}

	return nil
}

// probeAgain sees what some keys reach when no other is marked, and reports whether that is news.
func (s *search) probeAgain(keys []*key) bool {
	known := map[*key]map[*podSpec]keyValue{}
	for _, k := range keys {
		known[k] = k.reached
		k.reached = map[*podSpec]keyValue{}
	}

	if err := s.probe(keys); err != nil {
		for _, k := range keys {
			k.reached = known[k]
		}
		s.noteObstacle(anyField, fmt.Sprintf("the chart refused a second probe of some keys (%s)", brief(err)))

		return false
	}

	return slices.ContainsFunc(keys, func(k *key) bool {
		return !maps.EqualFunc(k.reached, known[k], k.encodesAlike)
	})
}

// probe renders the chart with a marker in each of some keys, and notes where the markers show.
func (s *search) probe(keys []*key) error {
	if len(keys) == 0 {
		return nil
	}

	draft := tree.Draft{Root: s.Values}
	byMarker := map[string]*key{}
	for _, k := range keys {
		s.setKey(&draft, k, k.current.withMarker(k.marker))
		byMarker[k.marker] = k
	}

	marked, err := s.renderPodSpecs(draft.Root)
	if err != nil {
		return err
	}
	s.noteUnreadable("with a marker in the keys", marked)

	for _, o := range marked.others {
		// The user asked for what is in scope, and is told if it looks like a workload.
		if !s.Pass.LeavesToCatalog(o) {
			ruleOutKeysIn(o, byMarker)
		}
	}
	for spec, now := range marked.specs {
		noteMarkers(spec, now, byMarker)
	}

	return nil
}

// ruleOutKeysIn rules out each key whose marker shows anywhere in an object.
func ruleOutKeysIn(o manifest.Object, byMarker map[string]*key) {
	o.Root.Walk(func(_ []string, name, value *tree.Node) bool {
		// A selector has its marker as a name, and the other fields have theirs as a value.
		for _, text := range []string{name.Text, value.Text} {
			if k := byMarker[text]; k != nil {
				k.ruledOut = alsoReaches(o.ID)
			}
		}

		return true
	})
}

// noteMarkers records that the keys whose markers a pod spec now shows reach it.
func noteMarkers(spec *podSpec, now *renderedSpec, byMarker map[string]*key) {
	fallback := spec.lostIn(now)

	for _, f := range codec.Fields() {
		for _, name := range namesIn(f, now.placement) {
			if k := byMarker[name]; k != nil && k.field == f {
				k.reached[spec] = fallback
			}
		}
	}
}
