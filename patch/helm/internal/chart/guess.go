package chart

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// These guesses rest on what the first probes have shown, so most charts need no render for them.

// probeGuesses adds some keys that the values lack, and finds out what they reach.
func (s *search) probeGuesses(guesses []*key) {
	known := len(s.keys)
	for _, k := range guesses {
		s.addKey(k)
	}

	s.probeWithRetries(slices.Clone(s.keys[known:]))
}

// keysByPath returns the keys that are known so far.
func (s *search) keysByPath() map[string]*key {
	byPath := map[string]*key{}
	for _, k := range s.keys {
		byPath[site.Dotted(k.path)] = k
	}

	return byPath
}

// guessOwnKeys returns the keys that a chart may have in place of those of a subchart.
//
// A library chart has the defaults, as in common.defaultPodOptions, for what users set as
// defaultPodOptions. Both work, but the first is hidden as soon as a user sets the second.
func (s *search) guessOwnKeys() []*key {
	byPath := s.keysByPath()

	var guesses []*key
	for _, k := range s.keys {
		depth := s.subchartDepth(k.path)
		if depth == 0 || k.listPath != nil || !k.reachesAny() {
			continue
		}

		path := slices.Concat(k.path[:depth-1], k.path[depth:])
		k.own = byPath[site.Dotted(path)]
		if k.own == nil && s.isFree(path) {
			k.own = &key{path: path, field: k.field, fieldPath: k.fieldPath, breadth: k.breadth}
			k.own.guessed, k.own.unset, k.own.asText = true, true, k.asText
			byPath[site.Dotted(path)] = k.own
			guesses = append(guesses, k.own)
		}
	}

	return guesses
}

// subchartDepth returns how many steps of a path lead to the innermost subchart that it is in.
func (s *search) subchartDepth(path []string) int {
	depth := 0
	for _, subchart := range s.Subcharts {
		if len(subchart) < len(path) && slices.Equal(subchart, path[:len(subchart)]) {
			depth = max(depth, len(subchart))
		}
	}

	return depth
}

// hasOwnTwin reports whether the parent chart has a key that reaches all that this one of a subchart does.
func (k *key) hasOwnTwin() bool {
	if k.own == nil {
		return false
	}

	for spec := range k.reached {
		if !k.own.reaches(spec) {
			return false
		}
	}

	return true
}

// isFree reports whether a key can be added to the values without replacing anything.
func (s *search) isFree(path []string) bool {
	n := s.merged
	for _, step := range path {
		isItem := n.Is(tree.List) && n.At(step) != nil
		canHoldField := (n.IsNull() || n.Is(tree.Map)) && !tree.IsIndex(step)
		if !isItem && !canHoldField {
			return false
		}
		n = n.At(step)
	}

	return n.IsNull()
}

// guessPassedThrough returns keys for the fields that no key reaches so far. A chart may copy
// a whole map of the values into an object, as clusterSpec becomes the spec of a CephCluster.
// Then a key goes where the object has the field.
func (s *search) guessPassedThrough() []*key {
	byPath := s.keysByPath()

	var guesses []*key
	for _, spec := range s.specs {
		for _, f := range codec.Fields() {
			if !spec.needs(f) || len(keysReaching(s.keys, spec, f)) > 0 {
				continue
			}

			for _, k := range s.keysPassedTo(spec, f) {
				if byPath[site.Dotted(k.path)] == nil && s.isFree(k.path) {
					byPath[site.Dotted(k.path)] = k
					guesses = append(guesses, k)
				}
			}
		}
	}

	return guesses
}

// keysPassedTo returns a key for a field below each map of the values that may be copied
// to somewhere on the way to a pod spec.
func (s *search) keysPassedTo(spec *podSpec, f site.Field) []*key {
	steps, field := spec.site.Steps, spec.site.Fields[f]
	if len(field) == 0 {
		return nil // it inherits the field, and cannot have one of its own
	}

	var keys []*key
	s.merged.Walk(func(parent []string, name, value *tree.Node) bool {
		for depth := 1; depth <= len(steps); depth++ {
			if !mayBecome(name.Name(), value, steps[depth-1], spec.object.Root.At(steps[:depth]...)) {
				continue
			}

			path := slices.Concat(parent, []string{name.Name()}, steps[depth:], field[:1])
			k := &key{path: path, field: f, fieldPath: field[1:], guessed: true, unset: true}
			if index := slices.IndexFunc(path, tree.IsIndex); index >= 0 {
				k.listPath = path[:index]
			}
			keys = append(keys, k)
		}

		return true
	})

	return keys
}

// mayBecome reports whether a field of the values may be the source of a field of an object.
// An empty map tells only by its name, as podSpec does for spec.
func mayBecome(name string, value *tree.Node, renderedName string, rendered *tree.Node) bool {
	if !value.Is(tree.Map) {
		return false
	}
	if value.IsEmpty() {
		return strings.HasSuffix(strings.ToLower(name), strings.ToLower(renderedName))
	}

	for field, given := range withoutNulls(value).Pairs() {
		if !tree.Equal(given, withoutNulls(rendered.At(field.Name()))) {
			return false
		}
	}

	return true
}
