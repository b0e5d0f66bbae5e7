package tree

import (
	"encoding/base64"
	"strings"

	"go.yaml.in/yaml/v4"

	"tolerate.example/tolerate/internal/text/source"
)

// yamlReader converts one document. The library gives a line and a column for
// the start of each node, and the reader works out offsets for both ends.
type yamlReader struct {
	arena
	text    string // ends where the document does
	start   int
	locator locator

	anchors     map[*yaml.Node]anchor // those that have been read to their end
	anchorNames []string

	// An alias costs little here, but whoever walks the tree pays for all that it
	// stands for. So both figures count aliases as if they were written out.
	size    int // of what has been read: one for each node, and one for each byte of a scalar
	deepest int // the greatest depth within the node that is being read
}

// anchor is an anchored node, with what each alias of it adds to the document.
type anchor struct {
	node   *Node
	size   int
	height int // how many levels lie below the node
}

// readDocument returns nil if there is no document.
func (r *yamlReader) readDocument() (*Node, *source.Error) {
	if err := checkWrapping(r.text, r.start); err != nil {
		return nil, err
	}
	if hasTooManyValues(r.text, r.start) {
		return nil, tooManyValues(r.start)
	}

	r.locator = newLocator(r.text, r.start)
	doc, err := load(r.text[r.start:])
	if err != nil {
		return nil, r.explain(err)
	}
	if len(doc.Content) == 0 {
		return nil, nil
	}
	return r.read(doc.Content[0], r.start, 0)
}

// read converts a node. previousEnd is where the text before it ends.
func (r *yamlReader) read(parsed *yaml.Node, previousEnd, depth int) (*Node, *source.Error) {
	at := r.locator.offset(parsed.Line, parsed.Column)
	if depth > MaxDepth {
		return nil, TooDeep(at)
	}
	if parsed.Kind == yaml.AliasNode {
		return r.readAlias(parsed, at, depth)
	}

	sizeBefore, deepestBefore := r.size, r.deepest
	r.size += 1 + len(parsed.Value)
	r.deepest = depth

	n := r.newNode()
	n.Start = at
	n.anchored = parsed.Anchor != ""

	var err *source.Error
	if parsed.Kind == yaml.ScalarNode {
		err = r.readScalar(n, parsed, previousEnd, depth)
	} else {
		err = r.readCollection(n, parsed, depth)
	}
	if err != nil {
		return nil, err
	}

	if n.anchored {
		r.addAnchor(parsed, anchor{node: n, size: r.size - sizeBefore, height: r.deepest - depth})
	}
	r.deepest = max(r.deepest, deepestBefore)
	return n, nil
}

func (r *yamlReader) addAnchor(parsed *yaml.Node, a anchor) {
	if r.anchors == nil {
		r.anchors = map[*yaml.Node]anchor{}
	}
	r.anchors[parsed] = a
	r.anchorNames = append(r.anchorNames, parsed.Anchor)
}

// readAlias returns a copy of the anchored node that stands at the alias. Its
// kids are the anchored node's own, with their positions.
func (r *yamlReader) readAlias(parsed *yaml.Node, at, depth int) (*Node, *source.Error) {
	// The library has found the anchor, so one that is missing here is still being read.
	target, ok := r.anchors[parsed.Alias]
	if !ok {
		return nil, source.Errorf(at, "*", "an alias refers to a node that contains it")
	}

	r.size += target.size
	if r.size > maxExpansion*(len(r.text)-r.start) {
		return nil, source.Errorf(at, "*",
			"aliases expand the document more than %d-fold, which is the limit", maxExpansion)
	}
	r.deepest = max(r.deepest, depth+target.height)
	if r.deepest > MaxDepth {
		return nil, TooDeep(at)
	}

	n := *target.node
	n.alias = true
	n.anchored = false
	return n.Between(at, min(at+len("*")+len(parsed.Value), len(r.text))), nil
}

func (r *yamlReader) readScalar(n *Node, parsed *yaml.Node, previousEnd, depth int) *source.Error {
	plain := parsed.Style&^yaml.TaggedStyle == 0
	n.Text = parsed.Value
	n.typed = plain
	if isTagged(parsed) {
		n.typed = isTypeTag(parsed.Tag)
	}

	if plain && n.Text == "" {
		r.placeEmpty(n, parsed, previousEnd, depth)
		return nil
	}

	_, n.body = skipProperties(r.text, n.Start)
	switch {
	case plain:
		n.End = textEnd(r.text, n.body, n.Text)
		if err := r.checkNoBreakSpace(n); err != nil {
			return err
		}
	case parsed.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.Style = Block
		headerEnd := source.LineEnd(r.text, n.body)
		n.End = textEnd(r.text, headerEnd, n.Text)
	default:
		n.Style = Quoted
		n.End = quotedEnd(r.text, n.body)
	}

	if parsed.Tag == "!!binary" {
		// Text that is not base64 stays as it is written, so nothing is lost.
		if decoded, err := base64.StdEncoding.DecodeString(n.Text); err == nil {
			n.Text = string(decoded)
		}
	}
	return nil
}

// placeEmpty gives a position to a value that is not written, as in "a:". That is
// the end of its anchor or tag, or else just past the ":" or "-" that announces it.
func (r *yamlReader) placeEmpty(n *Node, parsed *yaml.Node, previousEnd, depth int) {
	if n.anchored || isTagged(parsed) {
		n.End, _ = skipProperties(r.text, n.Start)
		n.body = n.End
		return
	}

	// Nothing announces the root: a "-" before it is part of a marker.
	at := previousEnd
	if depth > 0 {
		at = pastIndicator(r.text, previousEnd)
	}
	n.Between(at, at)
}

// isTagged reports whether a tag is written. The library fills in Tag either way.
func isTagged(parsed *yaml.Node) bool { return parsed.Style&yaml.TaggedStyle != 0 }

// isTypeTag reports whether a tag makes a scalar something other than a string.
func isTypeTag(tag string) bool {
	switch tag {
	case "!!int", "!!float", "!!bool", "!!null", "!!merge":
		return true
	}
	return false
}

func (r *yamlReader) readCollection(n *Node, parsed *yaml.Node, depth int) *source.Error {
	n.Kind = List
	if parsed.Kind == yaml.MappingNode {
		n.Kind = Map
	}

	// What stands at the start of a block map may be the anchor or the tag of its first key.
	isFlow := parsed.Style&yaml.FlowStyle != 0
	isBlockMap := n.Kind == Map && !isFlow
	n.body = n.Start
	if !isBlockMap || n.anchored || isTagged(parsed) {
		_, n.body = skipProperties(r.text, n.Start)
	}
	n.End = n.body

	switch {
	case !isFlow:
		n.Style = Block
	case n.Kind == List || strings.HasPrefix(r.text[n.body:], "{"):
		n.Style = Flow
		n.End = min(n.body+1, len(r.text))
	default:
		// This is one pair in a list, as in [a: b], which has no brackets to edit inside.
		n.Style = Plain
	}

	if err := r.readKids(n, parsed, depth); err != nil {
		return err
	}
	if n.Style == Flow {
		n.End = flowEnd(r.text, n.End)
	}
	return nil
}

// readKids fills a collection, and moves its end to that of its last kid.
func (r *yamlReader) readKids(n *Node, parsed *yaml.Node, depth int) *source.Error {
	n.Kids = r.newKids(len(parsed.Content))
	for i, content := range parsed.Content {
		kid, err := r.read(content, n.End, depth+1)
		if err != nil {
			return err
		}
		n.Kids[i] = kid
		n.End = max(n.End, kid.End)

		isKey := n.Kind == Map && i%2 == 0
		if !isKey {
			continue
		}
		// "{{ .Values.x }}" is valid YAML: a map whose key is a map.
		if kid.Kind == Map && strings.HasPrefix(r.text[n.body:], "{{") {
			return templateError(r.text, n.body)
		}
		if kid.isMerge() {
			n.merges = true
		}
	}
	return nil
}
