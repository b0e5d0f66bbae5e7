package chart

import (
	"fmt"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// probeAll finds out what each key reaches.
//
// It marks the narrow keys first, and then ever broader ones, since a workload that
// falls back from one key to the next shows only the first that is set. A key that
// has not shown yet stays in, as another of its breadth may have hidden it.
func (s *search) probeAll() {
	for _, b := range []breadth{narrow, shared, global} {
		if slices.ContainsFunc(s.keys, func(k *key) bool { return k.breadth == b }) {
			s.probeWithRetries(filter(s.keys, func(k *key) bool { return k.breadth <= b && !k.reachesAny() }))
		}
	}
}

// probeWithRetries is probe, but asks less and less of a chart that refuses the markers.
func (s *search) probeWithRetries(keys []*key) {
	refusal := s.probe(keys)
	if refusal == nil {
		return
	}

	if s.probeDeclared(keys, refusal) || s.probeWithoutSchema(keys) {
		return
	}

	s.isolate(keys, refusal, s.probe, func(k *key, err error) {
		s.dropKeys(func(other *key) bool { return other == k })
		s.noteObstacle(k.field, fmt.Sprintf(
			"%s was not written, since the chart does not render with it (%s)", site.Dotted(k.path), brief(err)))
	})
}

// probeDeclared tries the keys that the values have, and reports whether the chart took them.
func (s *search) probeDeclared(keys []*key, refusal error) bool {
	// A strict schema takes no key that the defaults lack.
	declared := filter(keys, func(k *key) bool { return !k.guessed })
	hasGuesses := len(declared) < len(keys)

	isTaken := hasGuesses && len(declared) > 0 && s.probe(declared) == nil
	if !isTaken && !s.probeNullsAsText(declared) {
		return false
	}

	if hasGuesses {
		s.dropKeys(func(k *key) bool { return k.guessed && !k.reachesAny() })
		s.noteObstacle(anyField, fmt.Sprintf(
			"keys that the values lack were not tried, since the chart failed to render with them (%s)",
			brief(refusal),
		))
	}

	return true
}

// probeNullsAsText takes the keys that are null to be meant as strings, and reports whether the chart agrees.
func (s *search) probeNullsAsText(keys []*key) bool {
	unset := filter(keys, func(k *key) bool { return k.unset && !k.asText })
	for _, k := range unset {
		k.asText = true
	}
	if len(unset) > 0 && s.probe(keys) == nil {
		return true
	}

	for _, k := range unset {
		k.asText = false
	}

	return false
}

// probeWithoutSchema serves a chart whose schema lists the labels or the taints that it allows,
// and so takes no marker. The values that are written still have to pass the schema.
func (s *search) probeWithoutSchema(keys []*key) bool {
	if s.probesSkipSchema {
		return false
	}

	s.probesSkipSchema = true
	if s.probe(keys) == nil {
		return true
	}

	// An older Helm has no such flag.
	s.probesSkipSchema = false

	return false
}

func (s *search) dropKeys(isDropped func(*key) bool) {
	s.keys = slices.DeleteFunc(s.keys, isDropped)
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
		s.noteObstacle(
			anyField,
			fmt.Sprintf("the chart failed to render when some keys were tried again (%s)", brief(err)),
		)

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

	marked, err := s.renderPodSpecs(draft.Root, s.probesSkipSchema)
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
	s.noteOtherUses(marked, byMarker)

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
