package codec

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// fieldNodes is the value of each field of a placement that a document has.
type fieldNodes map[site.Field]*tree.Node

// findFields finds the placement in a document that is given to [Parse].
func findFields(root *tree.Node) (fieldNodes, *source.Error) {
	holders := appendHolders(nil, root)
	if len(holders) > 1 {
		second := holders[1]
		return nil, source.Errorf(second.Start, second.Token(),
			"%w: this is a second placement; give only the one that is meant", toleration.ErrAmbiguous)
	}

	if len(holders) == 0 {
		return findTolerations(root)
	}

	if holders[0] != root || root.At("containers") != nil {
		return holder{node: holders[0], isPasted: true}.fields()
	}

	// With several lists there is none to take. Those at the top level are then refused as unknown fields.
	list, _ := findList(root)
	return holder{node: root, list: list}.fields()
}

// findTolerations is findFields for a document without any of a placement's keys. It looks where toleration.ParseList
// does: under a key such as "extraTolerations", in a ConfigMap's data or an annotation, or at the top level.
func findTolerations(root *tree.Node) (fieldNodes, *source.Error) {
	if isPodSpec(root) {
		return holder{node: root}.fields()
	}

	list, err := findList(root)
	if err != nil {
		return nil, err
	}
	if list != nil {
		return holder{node: parentOf(list, root), isPasted: true, list: list}.fields()
	}

	isEntry := hasKey(root, []string{entry.Key, entry.Operator})
	isLinesOfText := root.Type() == tree.Text && root.Style == tree.Block
	if isEntry || isLinesOfText || root.Is(tree.List) {
		return fieldNodes{site.Tolerations: root}, nil
	}

	// There is no placement here, and the holder's faults say what there is instead.
	return holder{node: root}.fields()
}

func findList(root *tree.Node) (*tree.Node, *source.Error) {
	return entry.FindList(entry.Toleration, []*tree.Node{root}, toleration.ErrAmbiguous)
}

// isPodSpec reports whether n is a map with only a pod spec's fields. Nothing below those is the pod's tolerations,
// whatever its name.
func isPodSpec(n *tree.Node) bool {
	for key := range n.Pairs() {
		if !isPodSpecField(key.Text) && !slices.Contains(PodAffinities(), key.Text) {
			return false
		}
	}
	return n.Is(tree.Map)
}

// parentOf returns the collection in root that holds a node, or nil.
func parentOf(n, root *tree.Node) *tree.Node {
	for _, kid := range root.Kids {
		if kid == n {
			return root
		}
		if parent := parentOf(n, kid); parent != nil {
			return parent
		}
	}
	return nil
}

// appendHolders appends the maps in n that have a key of [Names]. It does not look inside one that it has found.
func appendHolders(holders []*tree.Node, n *tree.Node) []*tree.Node {
	if hasKey(n, Names()) {
		return append(holders, n)
	}

	for _, item := range n.Items() {
		holders = appendHolders(holders, item)
	}
	for key, value := range n.Pairs() {
		if !manifest.IsFreeForm(key.Text) {
			holders = appendHolders(holders, value)
		}
	}
	return holders
}

// hasKey reports whether n is a map with one of the names as a key, in any letter case.
func hasKey(n *tree.Node, names []string) bool {
	for key := range n.Pairs() {
		if _, ok := spell.Find(key.Text, names); ok {
			return true
		}
	}
	return false
}

// holder is the map that has a placement's fields.
type holder struct {
	node *tree.Node

	// isPasted is set if the map was written for something else, such as a pod spec or a chart's values. Its other
	// fields are then passed over. In a placement file they are refused, since the author expects them to count.
	isPasted bool

	// list is a value that counts as the tolerations, whatever its key. It may be nil.
	list *tree.Node
}

// Fields returns the placement's fields, or the first fault among the holder's keys.
func (h holder) fields() (fieldNodes, *source.Error) {
	search := fieldSearch{holder: h, found: fieldNodes{}}
	search.visit(h.node, field.NewPath("placement"))
	return search.found, search.First()
}

// fieldSearch is one pass over the keys of a holder.
type fieldSearch struct {
	holder
	decode.Forgiving
	found fieldNodes
}

// visit goes through the keys of n, which is the holder or its affinity.
func (s *fieldSearch) visit(n *tree.Node, path *field.Path) {
	s.Pairs(n, path, func(name string, key, value *tree.Node) {
		known, isKnown := spell.Find(name, Names())
		if value == s.list {
			known = string(site.Tolerations)
			isKnown = true
		}

		switch {
		case !isKnown:
			s.checkOtherField(key, value)
		case known == affinityKey:
			s.visit(value, field.NewPath(source.Clip(name)))
		case s.found[site.Field(known)] != nil:
			s.Repeated(s.node, key, nil)
		default:
			s.found[site.Field(known)] = value
		}
	})
}

// checkOtherField notes a field that is none of a placement's, unless it is safe to pass over.
func (s *fieldSearch) checkOtherField(key, value *tree.Node) {
	name := key.Text
	path := field.NewPath(source.Clip(name))

	if slices.Contains(PodAffinities(), name) {
		if !s.isPasted && !value.IsEmpty() {
			fault := s.Note(key, path, "", "a placement cannot hold this field, only node affinity; remove it")
			fault.Cause = errors.ErrUnsupported
		}
		return
	}
	if isPodSpecField(name) {
		return
	}

	// A typo of one of our own fields is refused even in a pasted map.
	meant := spell.Nearest(name, Names())
	if !s.isPasted || meant != "" {
		fault := s.Note(key, path, "", "unknown field; a placement has tolerations, nodeSelector and nodeAffinity")
		fault.Suggestion = meant
	}
}
