package tree

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// MaxDepth is the limit on nesting, for every reader that makes a tree.
const MaxDepth = 200

const maxExpansion = 100

// yamlReader converts one document. The library gives a line and a column for
// the start of each node, and the reader works out offsets for both ends.
type yamlReader struct {
	arena
	text    string // ends where the document does
	start   int
	lines   []int
	anchors map[*yaml.Node]anchor
	names   []string // of the anchors
	weight  int      // the size of what has been read, with aliases expanded
	deepest int

	line, column, at int // the last position that was looked up
}

type anchor struct {
	node           *Node
	weight, height int
}

// readDocument returns nil if there is no document.
func (r *yamlReader) readDocument() (*Node, *source.Error) {
	text := r.text
	start := r.start
	if at := SkipGap(text, start); lex.IsWrapping(strings.TrimSpace(text[at:source.LineEnd(text, at)])) {
		return nil, source.Errorf(at, text[at:at+2], `a Markdown fence or a "//" comment is neither YAML nor JSON; delete it`)
	}
	if hasTooManyValues(text, start) {
		return nil, tooManyValues(start)
	}
	r.lines = lineStarts(text, start)
	doc, err := load(text[start:])
	if err != nil {
		return nil, r.explain(err)
	}
	if len(doc.Content) == 0 {
		return nil, nil
	}
	return r.read(doc.Content[0], start, 0)
}

func load(text string) (doc yaml.Node, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the parser gave up")
		}
	}()
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(MaxDepth+1))))
	if err != nil {
		return doc, err
	}
	err = loader.Load(&doc)
	if err == nil {
		// Text that follows the root node shows only when more is asked for.
		var more yaml.Node
		err = loader.Load(&more)
		if err == nil {
			err = &yaml.LoadError{Message: `expected "---" at the start of a line`, Mark: yaml.Mark{Line: more.Line, Column: more.Column}}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return doc, err
}

// lineStarts counts lines as the library does, which includes Unicode's breaks.
func lineStarts(text string, at int) []int {
	lines := append(make([]int, 0, 1+strings.Count(text[at:], "\n")), at)
	for i, c := range text[at:] {
		if isBreak(c) && !strings.HasPrefix(text[at+i:], "\r\n") {
			lines = append(lines, at+i+utf8.RuneLen(c))
		}
	}
	return lines
}

func isBreak(c rune) bool {
	return c == '\n' || c == '\r' || c == '\u0085' || c == '\u2028' || c == '\u2029'
}

func (r *yamlReader) offset(line, column int) int {
	if line < 1 || line > len(r.lines) {
		return len(r.text)
	}
	if line != r.line || column < r.column {
		r.line = line
		r.column = 1
		r.at = r.lines[line-1]
	}
	for ; r.column < column && r.at < len(r.text); r.column++ {
		_, size := utf8.DecodeRuneInString(r.text[r.at:])
		r.at += size
	}
	return r.at
}

// read converts y. A value that is not written at all is placed at empty.
func (r *yamlReader) read(y *yaml.Node, empty, depth int) (*Node, *source.Error) {
	at := r.offset(y.Line, y.Column)
	if depth > MaxDepth {
		return nil, TooDeep(at)
	}
	if y.Kind == yaml.AliasNode {
		return r.readAlias(y, at, depth)
	}
	weight := r.weight
	deepest := r.deepest
	r.weight = r.weight + 1 + len(y.Value)
	r.deepest = depth

	n := r.node()
	n.Start = at
	n.anchored = y.Anchor != ""
	var err *source.Error
	if y.Kind == yaml.ScalarNode {
		err = r.readScalar(n, y, empty)
	} else {
		err = r.readCollection(n, y, depth)
	}
	if n.anchored {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]anchor{}
		}
		r.names = append(r.names, y.Anchor)
		r.anchors[y] = anchor{n, r.weight - weight, r.deepest - depth}
	}
	r.deepest = max(r.deepest, deepest)
	return n, err
}

func (r *yamlReader) readAlias(y *yaml.Node, at, depth int) (*Node, *source.Error) {
	a, ok := r.anchors[y.Alias]
	r.weight = r.weight + a.weight
	r.deepest = max(r.deepest, depth+a.height)
	switch {
	case !ok:
		return nil, source.Errorf(at, "*", "an alias refers to a node that contains it")
	case r.weight > maxExpansion*(len(r.text)-r.start):
		return nil, source.Errorf(at, "*", "aliases expand the document more than %d-fold, which is the limit", maxExpansion)
	case r.deepest > MaxDepth:
		return nil, TooDeep(at)
	}
	n := *a.node
	n.alias = true
	n.anchored = false
	n.Start = at
	n.body = at
	n.End = min(at+1+len(y.Value), len(r.text))
	return &n, nil
}

func (r *yamlReader) readScalar(n *Node, y *yaml.Node, empty int) *source.Error {
	n.Text = y.Value
	tagged := y.Style&yaml.TaggedStyle != 0
	plain := y.Style&^yaml.TaggedStyle == 0
	n.typed = plain && !tagged || tagged && (y.Tag == "!!int" || y.Tag == "!!float" || y.Tag == "!!bool" || y.Tag == "!!null" || y.Tag == "!!merge")

	if plain && n.Text == "" {
		if !tagged && !n.anchored {
			n.Start = empty
			n.body = empty
			n.End = empty
			return nil
		}
		n.End, _ = skipProperties(r.text, n.Start)
		n.body = n.End
		return nil
	}
	_, n.body = skipProperties(r.text, n.Start)
	switch {
	case plain:
		n.End = textEnd(r.text, n.body, n.Text)
		if err := r.checkNoBreakSpace(n); err != nil {
			return err
		}
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.Style = Block
		n.End = source.LineEnd(r.text, n.body)
		n.End = textEnd(r.text, n.End, n.Text)
	default:
		n.Style = Quoted
		n.End = quotedEnd(r.text, n.body)
	}
	if tagged && y.Tag == "!!binary" {
		if b, err := base64.StdEncoding.DecodeString(n.Text); err == nil {
			n.Text = string(b)
		}
	}
	return nil
}

func (r *yamlReader) readCollection(n *Node, y *yaml.Node, depth int) *source.Error {
	n.Kind = List
	n.Style = Block
	if y.Kind == yaml.MappingNode {
		n.Kind = Map
	}
	if y.Style&yaml.FlowStyle != 0 {
		n.Style = Flow
	}
	// What stands before the first key of a map may be the key's own anchor.
	n.body = n.Start
	if n.anchored || y.Style&yaml.TaggedStyle != 0 || n.Kind == List || n.Style == Flow {
		_, n.body = skipProperties(r.text, n.Start)
	}
	bracketed := n.Style == Flow && (n.Kind == List || strings.HasPrefix(r.text[n.body:], "{"))
	n.End = n.body
	if bracketed {
		n.End = min(n.body+1, len(r.text))
	}

	n.Kids = r.slice(len(y.Content))
	for i, item := range y.Content {
		empty := n.End
		if item.Kind == yaml.ScalarNode && item.Value == "" {
			empty = pastIndicator(r.text, n.End)
		}
		kid, err := r.read(item, empty, depth+1)
		if err != nil {
			return err
		}
		if n.Kind == Map && i%2 == 0 {
			if kid.Kind == Map && strings.HasPrefix(r.text[n.body:], "{{") {
				return template(r.text, n.body)
			}
			n.merges = n.merges || kid.isMerge()
		}
		n.Kids[i] = kid
		n.End = max(n.End, kid.End)
	}
	if bracketed {
		n.End = flowEnd(r.text, n.End)
	} else if n.Style == Flow {
		n.Style = Plain // one pair in a list, as in [a: b], which has no brackets to edit inside
	}
	return nil
}
