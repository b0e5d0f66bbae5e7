package hcl

import (
	"regexp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Read returns one value, or a body of attributes and blocks as a map. Blocks
// that are named for one of lists, or for its singular, are gathered under it.
// The result is nil if the text holds only comments.
func Read(text string, lists ...string) (*tree.Node, *source.Error) {
	r := reader{scanner: scanner{text: text}, lists: lists}
	r.skip()
	var root *tree.Node
	switch {
	case r.done():
	case opensBody.MatchString(r.rest()):
		root = r.body(0)
	default:
		root = r.value(0)
		r.skip()
		r.take(",")
		r.skip()
	}
	if !r.done() {
		r.unexpected("the end of the text")
	}
	return root, r.err
}

var (
	opensBody = regexp.MustCompile(`^` + key + `(?:` + gap + `[={]|[ \t]+` + key + `)`)
	opensCall = regexp.MustCompile(`^` + call)
	opensFor  = regexp.MustCompile(`^for\s+\w`)
	reference = regexp.MustCompile(`^[\w.*-]+`)
)

// transparent are the functions that leave a literal what it was, as far as a
// parser cares: the encoders, and the conversions that "tofu console" prints.
var transparent = []string{"jsonencode", "yamlencode", "tolist", "toset", "tomap", "tostring", "tonumber", "tobool"}

// reader keeps its first error, after which it is at the end of the text.
type reader struct {
	scanner
	lists []string
}

func (r *reader) body(depth int) *tree.Node {
	body := tree.NewMap().Between(r.at, r.at)
	gathered := map[string]*tree.Node{}
	for r.skip(); !r.done() && !r.sees("}"); r.skip() {
		key := r.key()
		r.skipInLine()
		if r.take("=") {
			r.skipInLine()
			body.Kids = append(body.Kids, key, r.value(depth+1))
			r.endMember()
			continue
		}
		block := r.block(key, depth+1)
		list := r.listOf(key.Text)
		switch {
		case list == "":
			body.Kids = append(body.Kids, key, block)
		case gathered[list] == nil:
			gathered[list] = tree.NewList(block).Between(key.Start, block.End)
			key.Text = list
			body.Kids = append(body.Kids, key, gathered[list])
		default:
			gathered[list].Kids = append(gathered[list].Kids, block)
		}
	}
	body.End = r.at
	return body
}

func (r *reader) listOf(block string) string {
	for _, list := range r.lists {
		if strings.EqualFold(block, list) || strings.EqualFold(block+"s", list) {
			return list
		}
	}
	return ""
}

// block reads what follows a block's type. Its labels mean nothing here.
func (r *reader) block(key *tree.Node, depth int) *tree.Node {
	if key.Text == "dynamic" {
		r.notLiteral(key.Start, key.Text, "a block that is computed")
	}
	for r.sees(`"`) || r.seesName() {
		r.key()
		r.skipInLine()
	}
	r.limit(depth)
	r.expect("{", `"=" or "{"`)
	block := r.body(depth)
	r.expect("}", `"}"`)
	return block.Between(key.Start, r.at)
}

func (r *reader) key() *tree.Node {
	start := r.at
	switch {
	case r.sees(`"`):
		return r.quoted()
	case r.sees("("):
		r.notLiteral(start, r.text[start:source.LineEnd(r.text, start)], "a key that is computed")
	case r.seesNumber():
		return r.number()
	case !r.seesName():
		r.unexpected("a name")
	}
	key := &tree.Node{Text: r.name()}
	return key.Between(start, r.at)
}

// endMember takes the comma or the line break after an attribute.
func (r *reader) endMember() {
	r.skipInLine()
	if !r.take(",") && !r.done() && !r.sees("}") && !r.seesBreak() {
		r.unexpected(`"," or a new line`)
	}
}

func (r *reader) value(depth int) *tree.Node {
	r.limit(depth)
	start := r.at
	switch {
	case r.take("["):
		list := r.tuple(depth)
		return list.Between(start, r.at)
	case r.take("{"):
		object := r.object(depth)
		return object.Between(start, r.at)
	case r.take("("):
		return r.enclosed(depth)
	case r.sees(`"`):
		return r.quoted()
	case r.sees("<<"):
		return r.heredoc()
	case r.seesNumber():
		return r.number()
	case r.seesName():
		return r.named(depth)
	}
	r.unexpected("a value")
	return tree.NewNull()
}

// named reads a keyword or a transparent call, and refuses any other name.
func (r *reader) named(depth int) *tree.Node {
	start := r.at
	whole := reference.FindString(r.rest())
	function := strings.TrimSuffix(opensCall.FindString(r.rest()), "(")
	word := r.name()
	r.skipInLine()
	switch {
	case slices.Contains(transparent, word) && r.take("("):
		return r.enclosed(depth)
	case function != "":
		r.notLiteral(start, function, "a function call")
	case whole != "true" && whole != "false" && whole != "null":
		r.notLiteral(start, r.text[start:start+max(len(whole), len(word))], "a variable")
	}
	return tree.Spelt(word).Between(start, start+len(word))
}

// enclosed reads the rest of a value in parentheses.
func (r *reader) enclosed(depth int) *tree.Node {
	r.skip()
	value := r.value(depth + 1)
	r.skip()
	r.take(",")
	r.skip()
	r.expect(")", `")"`)
	return value
}

func (r *reader) tuple(depth int) *tree.Node {
	list := tree.NewList()
	r.refuseLoop()
	for ; !r.done() && !r.sees("]"); r.skip() {
		list.Kids = append(list.Kids, r.value(depth+1))
		r.skip()
		if !r.sees("]") {
			r.expect(",", `"," or "]"`)
		}
	}
	r.expect("]", `"]"`)
	return list
}

func (r *reader) object(depth int) *tree.Node {
	object := tree.NewMap()
	r.refuseLoop()
	for ; !r.done() && !r.sees("}"); r.skip() {
		key := r.key()
		r.skipInLine()
		if !r.take(":") {
			r.expect("=", `"=" or ":"`)
		}
		r.skipInLine()
		object.Kids = append(object.Kids, key, r.value(depth+1))
		r.endMember()
	}
	r.expect("}", `"}"`)
	return object
}

func (r *reader) refuseLoop() {
	r.skip()
	if opensFor.MatchString(r.rest()) {
		r.notLiteral(r.at, "for", "a loop")
	}
}

func (r *reader) limit(depth int) {
	if depth > tree.MaxDepth {
		r.fail(tree.TooDeep(r.at))
	}
}
