package chart

import (
	"fmt"
	"slices"
	"strconv"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// key is a key of the values that may hold one field of a placement.
type key struct {
	path      []string
	listPath  []string // leads to the outermost list that the key is in, or is nil
	field     site.Field
	fieldPath []string // leads on from the key to the field, as from "affinity" to "nodeAffinity"
	current   keyValue // from the user's values, or else the defaults

	guessed bool // the values lack it, though the map that would hold it looks like a pod's
	unset   bool // it is absent or null, so its type is not known
	asText  bool // the chart takes it as YAML in a string
	breadth breadth
	marker  string

	// reached has the pod specs that show the key's marker, each with the fallback
	// that it loses once the key is set.
	reached map[*podSpec]keyValue
	// showsIn has the objects that show the marker in some other way than as their placement.
	showsIn []manifest.ID
	// tried is set once the chart has been rendered with the key's marker.
	tried bool
	// own is the key that the parent chart would have for this one of a subchart, or nil.
	own *key

	// ruledOut says why the key must not be written, in words that follow its path.
	ruledOut string
	// required is set once a plan without the key has fallen short.
	required bool
}

// breadth is how many workloads a key is probably for, by its path alone. It decides
// the order of the probes, and which of two equally good keys is written.
type breadth int

const (
	narrow breadth = iota // for one part of the chart, as web.tolerations is
	shared                // for several parts, as tolerations is beside web.tolerations
	global                // for the subcharts too
)

func (k *key) reaches(spec *podSpec) bool {
	_, ok := k.reached[spec]
	return ok
}

func (k *key) reachesAny() bool {
	return len(k.reached) > 0
}

// keysReaching returns those of some keys that reach one field of a pod spec.
func keysReaching(keys []*key, spec *podSpec, f site.Field) []*key {
	return filter(keys, func(k *key) bool { return k.field == f && k.reaches(spec) })
}

// filter returns the items that keep is true for, in a new slice.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}

	return kept
}

// findKeys lists the keys that may hold a field which some pod spec needs changed.
func (s *search) findKeys() {
	s.merged = Merge(s.Defaults, s.Values)
	s.findKeysIn(s.merged, nil, nil)

	setBreadths(s.keys)
}

// findKeysIn looks at and below a node of the values. listPath leads to the outermost
// list that the node is in, or is nil.
func (s *search) findKeysIn(n *tree.Node, path, listPath []string) {
	if n.Is(tree.List) && listPath == nil {
		listPath = path
	}
	for i, item := range n.Items() {
		s.findKeysIn(item, below(path, strconv.Itoa(i)), listPath)
	}

	present := map[site.Field]bool{}
	for name, value := range n.Pairs() {
		keyPath := below(path, name.Name())

		f, _, fieldPath := site.FieldNamed(name.Name())
		if f != "" && f != site.Taints {
			present[f] = true

			k := &key{path: keyPath, listPath: listPath, field: f, fieldPath: fieldPath}
			if s.tryKey(k, value) {
				continue
			}
		}

		s.findKeysIn(value, keyPath, listPath)
	}

	// An item of a list that has resources is more often a container than a pod.
	hasResources := listPath == nil && n.At("resources").Is(tree.Map)
	if len(path) == 0 || len(present) > 0 || hasResources {
		s.guessKeys(path, listPath, present)
	}
}

// tryKey adds a key that is named like its field, and reports whether it does hold that.
func (s *search) tryKey(k *key, value *tree.Node) bool {
	if err := k.read(value); err != nil {
		s.noteObstacle(k.field, fmt.Sprintf("%s was not tried, since its value cannot be read as %s (%s)",
			site.Dotted(k.path), k.field, brief(err)))

		return false
	}

	s.addKey(k)

	return true
}

// guessKeys adds the usual keys that a map lacks. A chart may read a key that its
// values have only in a comment, or not at all.
func (s *search) guessKeys(path, listPath []string, present map[site.Field]bool) {
	for _, f := range codec.Fields() {
		if present[f] {
			continue
		}

		usual := site.PodFields()[f]
		s.addKey(&key{
			path:      below(path, usual[0]),
			listPath:  listPath,
			field:     f,
			fieldPath: usual[1:],
			guessed:   true,
			unset:     true,
		})
	}
}

// addKey adds a key, unless it could neither serve a pod spec nor be worth naming.
func (s *search) addKey(k *key) {
	isNeeded := slices.ContainsFunc(s.specs, func(spec *podSpec) bool { return spec.needs(k.field) })
	if !isNeeded && !s.isExpectedToChange(k) {
		return
	}

	k.marker = fmt.Sprint(markerPrefix, s.markers)
	k.reached = map[*podSpec]keyValue{}
	s.markers++
	s.keys = append(s.keys, k)
}

// below returns a new path that is one step longer.
func below(path []string, step string) []string {
	return append(slices.Clip(path), step)
}

// setBreadths takes a key to be shared if its name says so, or if the part of the
// chart that it is for has other keys of the same field inside it.
func setBreadths(keys []*key) {
	type part struct {
		field site.Field
		path  string
	}
	keysInside := map[part]int{}
	for _, k := range keys {
		for depth := range k.path {
			keysInside[part{field: k.field, path: site.Dotted(k.path[:depth])}]++
		}
	}

	for _, k := range keys {
		last := len(k.path) - 1
		own := part{field: k.field, path: site.Dotted(site.Holder(k.path[:last]))}

		switch {
		case slices.Contains(k.path, "global"):
			k.breadth = global
		case site.IsShared(k.path[last]), keysInside[own] > 1:
			k.breadth = shared
		}
	}
}
