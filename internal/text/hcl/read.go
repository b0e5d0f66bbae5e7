package hcl

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Read returns one value, or a body of attributes and blocks as a map. Blocks
// that are named for one of lists, or for its singular, are gathered under it.
// The result is nil if the text holds only comments, and of no use after an error.
func Read(text string, lists ...string) (*tree.Node, *source.Error) {
	r := reader{scanner: scanner{text: text}, lists: lists, isString: map[*tree.Node]bool{}}
	r.skip()
	if r.done() {
		return nil, r.err
	}

	var root *tree.Node
	if opensBody().MatchString(r.rest()) {
		root = r.body(0)
	} else {
		root = r.loneValue(0)
	}

	if !r.done() {
		r.unexpected("the end of the text")
	}
	return root, r.err
}

var (
	// opensBody matches a name that is followed by "=", by "{" or by a block's label.
	opensBody = lazyPattern(`^` + key + `(?:` + gap + `[={]|[ \t]+` + key + `)`)
	opensCall = lazyPattern(`^` + call)
	opensFor  = lazyPattern(`^for\s+\w`)
	// reference matches a variable with its attributes, such as var.pools.*.name.
	reference = lazyPattern(`^[\w.*-]+`)
)

// reader is the grammar. Its methods return a node even after an error, which the
// scanner keeps, so that none of them has to check for one.
type reader struct {
	scanner
	lists []string

	// isString holds the results of the encoders, and tostring(null). Terraform takes each for a string.
	isString map[*tree.Node]bool
}

// body reads attributes and blocks, up to a closing brace or the end of the text.
func (r *reader) body(depth int) *tree.Node {
	body := tree.NewMap().Between(r.at, r.at)
	gathered := map[string]*tree.Node{}

	for r.hasMoreBefore("}") {
		key := r.key()
		r.skipInLine()

		if r.take("=") {
			body.Kids = append(body.Kids, key, r.memberValue(depth+1))
		} else {
			r.addBlock(body, gathered, key, r.block(key, depth+1))
		}
		r.skip()
	}

	body.End = r.at
	return body
}

// addBlock adds a block to a body, either as a field or as an item of one of the
// lists. gathered holds the lists that the body has so far.
func (r *reader) addBlock(body *tree.Node, gathered map[string]*tree.Node, key, block *tree.Node) {
	name, isItem := r.listOf(key.Text)
	if !isItem {
		body.Kids = append(body.Kids, key, block)
		return
	}

	list := gathered[name]
	if list == nil {
		list = tree.NewList().Between(key.Start, block.End)
		gathered[name] = list
		key.Text = name
		body.Kids = append(body.Kids, key, list)
	}
	list.Kids = append(list.Kids, block)
}

// listOf returns the list that gathers blocks of a type.
func (r *reader) listOf(blockType string) (string, bool) {
	for _, list := range r.lists {
		if strings.EqualFold(blockType, list) || strings.EqualFold(blockType+"s", list) {
			return list, true
		}
	}
	return "", false
}

// block reads what follows a block's type.
func (r *reader) block(blockType *tree.Node, depth int) *tree.Node {
	if blockType.Text == "dynamic" {
		r.notLiteral(blockType.Start, blockType.Text, "a block that is computed")
	}

	// Labels, such as the name of a resource, hold no data.
	for r.sees(`"`) || r.seesName() {
		r.key()
		r.skipInLine()
	}

	r.checkDepth(depth)
	r.expect("{", `"=" or "{"`)
	r.skip()
	block := r.body(depth)
	r.expect("}", `"}"`)
	return block.Between(blockType.Start, r.at)
}

func (r *reader) key() *tree.Node {
	start := r.at
	switch {
	case r.sees(`"`):
		return r.quoted()
	case r.seesNumber():
		return r.number()
	case r.sees("("):
		r.notLiteral(start, r.text[start:source.LineEnd(r.text, start)], "a key that is computed")
	case !r.seesName():
		r.unexpected("a name")
	}

	key := &tree.Node{Text: r.name()}
	return key.Between(start, r.at)
}

// memberValue reads what follows the "=" of an attribute, or of an object's field.
// A comma, a line break or a closing brace must end it.
func (r *reader) memberValue(depth int) *tree.Node {
	r.skipInLine()
	value := r.value(depth)
	r.skipInLine()

	switch {
	case r.sees(","):
		r.at++
	case r.hasMoreBefore("}") && !r.seesBreak():
		r.unexpected(`"," or a new line`)
	}
	return value
}

// loneValue reads a value that stands alone, with the comma that may follow it.
func (r *reader) loneValue(depth int) *tree.Node {
	r.skip()
	value := r.value(depth)
	r.skip()
	r.take(",")
	r.skip()
	return value
}

func (r *reader) value(depth int) *tree.Node {
	r.checkDepth(depth)

	switch {
	case r.sees("["):
		return r.tuple(depth)
	case r.sees("{"):
		return r.object(depth)
	case r.sees("("):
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

// named reads true, false, null or a call of one of the functions, and refuses any other name.
func (r *reader) named(depth int) *tree.Node {
	start := r.at
	variable := reference().FindString(r.rest())
	function := strings.TrimSuffix(opensCall().FindString(r.rest()), "(")

	word := r.name()
	r.skipInLine()

	switch {
	case slices.Contains(functions, word) && r.sees("("):
		return r.call(word, start, depth)
	case function != "":
		r.notLiteral(start, function, "a function call")
	case variable != "true" && variable != "false" && variable != "null":
		// The pattern stops at a letter outside ASCII, where the name goes on.
		r.notLiteral(start, r.text[start:start+max(len(variable), len(word))], "a variable")
	}
	return tree.JSONLiteral(word).Between(start, start+len(word))
}

// enclosed reads a value in parentheses.
func (r *reader) enclosed(depth int) *tree.Node {
	r.take("(")
	value := r.loneValue(depth + 1)
	r.expect(")", `")"`)
	return value
}

// tuple reads a list in square brackets.
func (r *reader) tuple(depth int) *tree.Node {
	start := r.at
	r.openCollection("[")

	list := tree.NewList()
	for r.hasMoreBefore("]") {
		list.Kids = append(list.Kids, r.value(depth+1))
		r.skip()
		if !r.sees("]") {
			r.expect(",", `"," or "]"`)
		}
		r.skip()
	}

	r.expect("]", `"]"`)
	return list.Between(start, r.at)
}

// object reads a map in braces. Unlike a body it has no blocks, and may use ":" for "=".
func (r *reader) object(depth int) *tree.Node {
	start := r.at
	r.openCollection("{")

	object := tree.NewMap()
	for r.hasMoreBefore("}") {
		key := r.key()
		r.skipInLine()
		if !r.take(":") {
			r.expect("=", `"=" or ":"`)
		}

		object.Kids = append(object.Kids, key, r.memberValue(depth+1))
		r.skip()
	}

	r.expect("}", `"}"`)
	return object.Between(start, r.at)
}

// openCollection passes an opening bracket, and refuses a "for" loop after it.
func (r *reader) openCollection(bracket string) {
	r.take(bracket)
	r.skip()
	if opensFor().MatchString(r.rest()) {
		r.notLiteral(r.at, "for", "a loop")
	}
}

func (r *reader) checkDepth(depth int) {
	if depth > tree.MaxDepth {
		r.fail(tree.TooDeep(r.at))
	}
}
