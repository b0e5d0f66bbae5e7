package paste

import (
	"encoding/json"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// A script is a literal that was cut from TypeScript, JavaScript or Jsonnet:
//
//	tolerations+: [{ key: 'gpu', operator: 'Exists' }], // for training
//
// Much of that is YAML too, and must go on being read as YAML. So a text is a script only if it fits the grammar below
// and has a mark that YAML lacks, as the "+:", the last comma and the comment are here.
//
//	script = ( fields | value { "," value } | declaration "=" value ) [ "," | ";" ]
//	fields = key ( ":" | "+:" | "::" ) value { "," key … }
//	value  = ( string | number | keyword | "[" values "]" | "{" fields "}" ) [ "as" type | "satisfies" type ]

// IsScript reports whether a text is a list or a map of TypeScript or Jsonnet, which [Roots] reads, and is in no other
// notation.
func IsScript(text string) bool {
	hasBracket := strings.ContainsAny(text, "[{")
	if !hasBracket && !strings.ContainsAny(text, quotes) {
		return false
	}

	s := readScript(text)
	if s == nil || s.fault != nil && !s.isDeclared {
		return false
	}

	// On one line, "key: 'a', value: 'b'" is the fields notation, in which the next line is another entry.
	return hasBracket || s.hasOneFieldALine()
}

// hasOneFieldALine reports whether the text has several fields, each of which starts a line.
func (s *script) hasOneFieldALine() bool {
	var previous *tree.Node
	for key, value := range s.root.Pairs() {
		if previous != nil && !strings.ContainsAny(s.text[previous.End:key.Start], lex.Breaks) {
			return false
		}
		previous = value
	}
	return len(s.root.Kids) > 2
}

// script is the reader, and what it has found.
type script struct {
	scriptScanner
	root       *tree.Node
	isDeclared bool // the text starts with a word such as "const"
}

// readScript returns nil if the text is no script.
func readScript(text string) *script {
	if json.Valid([]byte(text)) {
		return nil
	}

	s := &script{scriptScanner: scriptScanner{text: text}}
	s.skip()

	switch name, isAssigned := s.declaration(); {
	case isAssigned:
		s.root = s.assigned(name)
	case s.seesOneOf("[{"):
		s.root = s.looseValues()
	default:
		s.root = s.looseFields()
	}

	if s.take(";") {
		s.isMarked = true
	}
	if s.isBroken || !s.done() || !s.isMarked {
		return nil
	}
	return s
}

// declaration passes what leads up to an "=", such as "const name: Type" or "spec.name". It returns the name.
func (s *script) declaration() (name *tree.Node, ok bool) {
	before := *s

	s.takeWord("export")
	s.isDeclared = s.takeWord("const") || s.takeWord("let") || s.takeWord("var") || s.takeWord("local")

	start := s.at
	path := s.path()
	if s.isDeclared && s.take(":") {
		s.skipType()
	}
	if path == "" || !s.take("=") {
		*s = before
		return nil, false
	}

	s.isMarked = s.isMarked || s.isDeclared
	name = &tree.Node{Text: path[strings.LastIndexByte(path, '.')+1:]}
	return name.Between(start, start+len(path)), true
}

// assigned reads the value of a variable. The name is kept as its key only if it tells taints from tolerations.
func (s *script) assigned(name *tree.Node) *tree.Node {
	if !s.seesOneOf("[{") {
		s.giveUp()
	}

	value := s.value(1)
	for _, list := range []string{"tolerations", "taints"} {
		if strings.EqualFold(name.Text, list) || EndsIn(name.Text, list) {
			return s.collection(tree.Map, name.Start, []*tree.Node{name, value})
		}
	}
	return value
}

// looseValues reads one value, or several objects without the brackets of their list.
func (s *script) looseValues() *tree.Node {
	first := s.value(0)
	items := []*tree.Node{first}
	for s.take(",") && first.Is(tree.Map) && s.sees("{") {
		items = append(items, s.value(1))
	}

	if len(items) == 1 {
		return first
	}

	s.isMarked = true
	return s.collection(tree.List, first.Start, items)
}

// looseFields reads the fields of an object without its braces.
func (s *script) looseFields() *tree.Node {
	start := s.at

	var kids []*tree.Node
	hasDelimited := false
	for !s.done() {
		key, isHidden := s.fieldName()

		// To YAML the comma of "a: b," is part of the value. After a bracket or a quote it cannot be.
		isDelimited := s.seesOneOf("[{" + quotes)
		hasDelimited = hasDelimited || isDelimited

		kids = append(kids, s.fieldValue(key, isHidden, 1)...)
		if !s.take(",") {
			break
		}
		s.isMarked = s.isMarked || isDelimited
	}

	if !hasDelimited {
		s.giveUp()
	}
	return s.collection(tree.Map, start, kids)
}

// fieldName reads a key and its colon. Jsonnet's "::" hides the field from the output.
func (s *script) fieldName() (key *tree.Node, isHidden bool) {
	key = s.key()
	merges := s.take("+")

	colon := s.at
	isHidden = s.sees("::") && !s.sees(":::")
	isJsonnet := s.take(":::") || s.take("::")
	if !isJsonnet && !s.take(":") {
		s.giveUp()
	}

	// YAML reads {key:'a'} as one word.
	isTight := key.Style == tree.Plain && s.at == colon+1 && s.seesOneOf("[{"+quotes)
	s.isMarked = s.isMarked || merges || isJsonnet || isTight
	return key, isHidden
}

func (s *script) key() *tree.Node {
	start := s.at

	switch {
	case s.seesOneOf(quotes):
		return s.quoted()
	case s.take("["):
		s.isMarked = true
		inside := s.at
		key := tree.NewNull()
		if s.seesOneOf(quotes) {
			key = s.quoted()
		}
		if key.IsNull() || !s.sees("]") {
			s.skipExpression(inside)
		}
		s.expect("]")
		return key
	}

	name := s.path()
	if name == "" {
		s.giveUp()
	}

	key := &tree.Node{Text: name}
	return key.Between(start, start+len(name))
}

// fieldValue reads a value, and returns the key and the value, or nothing for a field that is left out.
func (s *script) fieldValue(key *tree.Node, isHidden bool, depth int) []*tree.Node {
	if s.takeWord("undefined") {
		return nil
	}

	// A hidden list is how Jsonnet's libraries take their settings. A hidden scalar would be missing from its entry.
	value := s.value(depth)
	if isHidden && value.Kind == tree.Scalar {
		s.refuse(
			key.Word().Errorf(`"::" hides the field %q from Jsonnet's output; write ":", or remove it`, key.Word()),
		)
	}
	return []*tree.Node{key, value}
}

func (s *script) value(depth int) *tree.Node {
	if depth > tree.MaxDepth {
		s.giveUp()
	}

	start := s.at
	var value *tree.Node
	switch {
	case s.take("["):
		value = s.collection(tree.List, start, s.items(depth))
	case s.take("{"):
		value = s.collection(tree.Map, start, s.fields(depth))
	case s.seesOneOf(quotes):
		value = s.quoted()
	default:
		value = s.bare()
	}

	for value != nil && (s.takeWord("as") || s.takeWord("satisfies")) {
		s.isMarked = true
		s.skipType()
	}

	if value == nil || !s.endsValue() {
		s.skipExpression(start)
		return tree.NewNull().Between(start, s.at)
	}
	return value
}

// items reads the rest of a list.
func (s *script) items(depth int) (items []*tree.Node) {
	for !s.done() && !s.sees("]") {
		items = append(items, s.value(depth+1))
		if !s.take(",") {
			break
		}
	}

	s.expect("]")
	return items
}

// fields reads the rest of an object.
func (s *script) fields(depth int) (kids []*tree.Node) {
	for !s.done() && !s.sees("}") {
		if s.sees("...") {
			s.skipExpression(s.at)
		} else {
			key, isHidden := s.fieldName()
			kids = append(kids, s.fieldValue(key, isHidden, depth+1)...)
		}

		if !s.take(",") {
			break
		}
	}

	s.expect("}")
	return kids
}

func (s *script) collection(kind tree.Kind, start int, kids []*tree.Node) *tree.Node {
	n := &tree.Node{Kind: kind, Style: tree.Flow, Kids: kids}
	return n.Between(start, s.at)
}

// notLiteral refuses something that would have to be evaluated.
func (s *scriptScanner) notLiteral(start, end int) {
	if s.fault != nil {
		return
	}

	token := strings.TrimSpace(s.text[start:min(end, source.LineEnd(s.text, start))])
	s.refuse(source.Errorf(
		start,
		token,
		"%s is not a literal, and TypeScript and Jsonnet are not evaluated; write its value, with quotes around a string",
		source.Clip(token),
	))
}
