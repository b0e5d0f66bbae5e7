package tree

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/source"
)

// JSON has a reader of its own because the YAML library refuses some of it,
// such as surrogate pairs and one object after another.

// OpensJSON returns where a collection in brackets starts, if that is the first
// thing in text[from:] and nothing before it needs the YAML reader.
func OpensJSON(text string, from int) (start int, ok bool) {
	start = SkipGap(text, from)
	// YAML refuses a control character even in a comment, and ends one at any Unicode break.
	odd := strings.ContainsFunc(text[from:start], func(c rune) bool { return isControl(c) || c >= utf8.RuneSelf && isBreak(c) })
	return start, !odd && start < len(text) && (text[start] == '{' || text[start] == '[')
}

// IsJSONDocument reports whether text[start:end] is valid JSON, and is followed
// by nothing that would make it only the start of some YAML.
func IsJSONDocument(text string, start, end int) bool {
	return EndsDocument(text, end) && json.Valid([]byte(text[start:end]))
}

// EndsDocument reports whether a JSON document may end at an offset.
func EndsDocument(text string, at int) bool {
	at = SkipGap(text, at)
	if at == len(text) || text[at] == '{' || text[at] == '[' {
		return true
	}
	marker := skipMark(text, at)
	return source.LineStart(text, at) == at && (isMarker(text, marker, "---") || isMarker(text, marker, "..."))
}

// SkipJSON returns the end of the value at text[at:], trusting it to be valid.
// A value that is cut short ends where the text does.
func SkipJSON(text string, at int) int {
	for depth := 0; at < len(text); {
		switch text[at] {
		case '"':
			at = stringEnd(text, at)
		case '{', '[':
			depth++
			at++
		case '}', ']':
			depth--
			at++
		default:
			at++
			for depth == 0 && at < len(text) && !endsLiteral(text[at]) {
				at++
			}
		}
		if depth <= 0 {
			break
		}
	}
	return at
}

func endsLiteral(c byte) bool { return c == ',' || c == ']' || c == '}' || source.IsSpace(c) }

func stringEnd(text string, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(text)
}

// NextJSON skips white space and the punctuation between values.
func NextJSON(text string, at int) int {
	for at < len(text) && (source.IsSpace(text[at]) || text[at] == ',' || text[at] == ':') {
		at++
	}
	return at
}

// readJSON reads the valid value at text[at:].
func readJSON(text string, at int) (*Node, *source.Error) {
	r := jsonReader{arena: newArena(len(text) - at), text: text}
	return r.read(at, 0)
}

// ReadBareJSON reads the members of a map, or the items of a list, that lack
// their brackets. It returns nil if the text is not JSON even with them.
func ReadBareJSON(text string, kind Kind) (*Node, *source.Error) {
	brackets := "{}"
	if kind == List {
		brackets = "[]"
	}
	if !json.Valid([]byte(brackets[:1] + text + brackets[1:])) {
		return nil, nil
	}
	r := jsonReader{arena: newArena(len(text)), text: text + brackets[1:]}
	n := &Node{Kind: kind, Start: -1} // where the opening bracket would be
	err := r.readKids(n, 0)
	return n.Between(NextJSON(text, 0), len(text)), err
}

type jsonReader struct {
	arena
	text    string
	values  int
	pending []*Node // the kids of the collections that are open
}

func (r *jsonReader) read(at, depth int) (*Node, *source.Error) {
	if depth > MaxDepth {
		return nil, TooDeep(at)
	}
	r.values++
	if r.values > maxValues {
		return nil, tooManyValues(at)
	}
	n := r.node()
	n.Start = at
	n.body = at
	n.json = true
	switch r.text[at] {
	case '{':
		n.Kind = Map
		return n, r.readKids(n, depth)
	case '[':
		n.Kind = List
		return n, r.readKids(n, depth)
	case '"':
		n.Style = Quoted
		n.End = stringEnd(r.text, at)
		n.Text = r.text[at+1 : n.End-1]
		if strings.IndexByte(n.Text, '\\') >= 0 && json.Unmarshal([]byte(r.text[at:n.End]), &n.Text) != nil {
			return nil, source.Errorf(at, "", "invalid JSON string")
		}
	default:
		n.typed = true
		n.End = SkipJSON(r.text, at)
		n.Text = r.text[at:n.End]
	}
	return n, nil
}

func (r *jsonReader) readKids(n *Node, depth int) *source.Error {
	first := len(r.pending)
	at := NextJSON(r.text, n.Start+1)
	for r.text[at] != '}' && r.text[at] != ']' {
		kid, err := r.read(at, depth+1)
		if err != nil {
			return err
		}
		r.pending = append(r.pending, kid)
		at = NextJSON(r.text, kid.End)
	}
	n.Style = Flow
	n.End = at + 1
	n.Kids = r.slice(len(r.pending) - first)
	copy(n.Kids, r.pending[first:])
	r.pending = r.pending[:first]
	return nil
}
