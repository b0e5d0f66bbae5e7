package chart

import (
	"cmp"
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
	steps []string
	list  []string // leads to the outermost list that the key is in, or is nil
	field site.Field
	inner []string // from the key to the field, as from "affinity"
	own   supply   // what it has now, from the user or the defaults

	guessed bool // the values do not have it, though they have its like
	unset   bool // it is null, so its type is not known
	asText  bool // the chart takes YAML in a string
	breadth int

	marker string
	// reach has the pods that show the key's marker, and what each would lose if it were set.
	reach map[*pod]supply
	// unfit says why the key must not be written.
	unfit string
	// needed is set once a plan without the key has fallen short.
	needed bool
}

func (k *key) reaches(p *pod) bool {
	_, ok := k.reach[p]
	return ok
}

// How many workloads a key is probably for, by its path alone. That only decides
// the order of the probes, which must lift a narrow key to see a broad one.
const (
	narrow = iota
	broad
	global
)

// supply is a value for a key.
type supply struct {
	codec.Placement
	others *tree.Node // the pod affinities beside a node affinity
}

// findKeys takes candidates for the fields that some pod needs changed.
func (l *Lab) findKeys() {
	merged := Merge(l.Defaults, l.Values)
	l.searchKeys(cmp.Or(merged, tree.NewMap()), nil, nil)
	holders := map[string]int{} // how many keys of a field are at or below a path
	for _, k := range l.keys {
		for depth := range k.steps {
			holders[string(k.field)+site.Dotted(k.steps[:depth])]++
		}
	}
	for i, k := range l.keys {
		k.marker = fmt.Sprint(markerPrefix, i)
		k.reach = map[*pod]supply{}
		switch {
		case slices.Contains(k.steps, "global"):
			k.breadth = global
		case site.IsShared(k.steps[len(k.steps)-1]), holders[string(k.field)+site.Dotted(site.Holder(k.steps[:len(k.steps)-1]))] > 1:
			k.breadth = broad
		}
	}
}

// searchKeys takes the path to the outermost list that n is in, or nil.
func (l *Lab) searchKeys(n *tree.Node, steps, list []string) {
	if n.Is(tree.List) && list == nil {
		list = steps
	}
	for i, item := range n.Items() {
		l.searchKeys(item, append(slices.Clip(steps), strconv.Itoa(i)), list)
	}
	has := map[site.Field]bool{}
	for name, value := range n.Pairs() {
		below := append(slices.Clip(steps), name.Name())
		f, _, inner := site.FieldNamed(name.Name())
		has[f] = true
		if (f == "" || !l.addKey(&key{steps: below, list: list, field: f, inner: inner}, value)) && value.Kind != tree.Scalar {
			l.searchKeys(value, below, list)
		}
	}
	// A chart may read a key that its values have only in a comment, or not at all.
	isForPods := len(steps) == 0 || has[site.Tolerations] || has[site.NodeSelector] || has[site.NodeAffinity] || list == nil && n.At("resources").Is(tree.Map)
	for _, f := range codec.Fields() {
		if path := site.PodFields()[f]; isForPods && !has[f] {
			l.addKey(&key{steps: append(slices.Clip(steps), path[0]), list: list, field: f, inner: path[1:], guessed: true}, nil)
		}
	}
}

// addKey reports whether a value is of the key's field. It adds the key if so, and some pod needs that field.
func (l *Lab) addKey(k *key, value *tree.Node) bool {
	k.unset = value.IsNull()
	k.asText = value.Type() == tree.Text
	if k.asText {
		d, err := tree.Parse(value.Text)
		if err != nil {
			return false
		}
		value = cmp.Or(d, &tree.Document{}).Root
	}
	if k.field == site.Taints || !k.read(value) {
		return false
	}
	if slices.ContainsFunc(l.pods, func(p *pod) bool { return p.needs(k.field) }) {
		l.keys = append(l.keys, k)
	}
	return true
}

// read takes "{}" for an empty list, and "[]" for an empty map, as templates do.
func (k *key) read(value *tree.Node) bool {
	if value.IsEmpty() {
		return true
	}
	var d codec.Decoder
	at := site.Place{Site: site.Site{Fields: site.Fields{k.field: append([]string{"key"}, k.inner...)}}, Node: tree.NewMap().Add("key", withoutNulls(value))}
	k.own.Placement = d.Field(&at, k.field)
	if len(k.inner) > 0 {
		k.own.others = withoutNulls(value).With(k.inner, nil)
	}
	return !slices.ContainsFunc(d.Faults, func(f manifest.Fault) bool { return !f.Warning || f.Fatal })
}

// withoutNulls drops the fields that the user's values have deleted.
func withoutNulls(n *tree.Node) *tree.Node {
	if !n.Is(tree.Map) {
		return n
	}
	kept := tree.NewMap()
	for name, value := range n.Pairs() {
		if !value.IsNull() {
			kept.Kids = append(kept.Kids, name, withoutNulls(value))
		}
	}
	return kept
}

// encode returns a supply as the key's value, or nil if it is empty.
func (k *key) encode(s supply) *tree.Node {
	n := s.Encode(k.field)
	if len(k.inner) > 0 && (n != nil || !s.others.IsEmpty()) {
		return s.others.With(k.inner, n)
	}
	return n
}

// set gives the key a supply in a draft of the user's values.
func (l *Lab) set(draft *tree.Draft, k *key, s supply) {
	defaults := l.Defaults.At(k.steps...)
	if k.list != nil {
		// Helm replaces a list whole, so the user's values need all of it.
		if draft.Root.At(k.list...) == nil {
			draft.Set(k.list, l.Defaults.At(k.list...).Detached())
		}
		defaults = nil
	}
	users := draft.Root.At(k.steps...)
	after := k.encode(s)
	switch {
	case k.asText && after == nil:
		draft.Set(k.steps, tree.String(""))
	case k.asText:
		draft.Set(k.steps, tree.Literal(after.YAML()))
	case after == nil && k.field != site.Tolerations:
		draft.Set(k.steps, Override(users, defaults, k.encode(k.own), tree.NewMap()))
	default:
		draft.Set(k.steps, Override(users, defaults, k.encode(k.own), after))
	}
}
