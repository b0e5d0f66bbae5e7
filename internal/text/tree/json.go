package tree

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/source"
)

// JSON has a reader of its own because the YAML library refuses some of it,
// such as surrogate pairs and one object after another. The reader checks no
// syntax: encoding/json has passed the text before it gets here.

// OpensJSON returns where a collection in brackets starts, if that is the first
// thing in text[from:] and nothing before it needs the YAML reader.
func OpensJSON(text string, from int) (start int, ok bool) {
	start = SkipGap(text, from)
	if strings.ContainsFunc(text[from:start], mattersInComment) {
		return start, false
	}
	return start, opensBracket(text, start)
}

// mattersInComment reports whether a comment that holds c cannot just be skipped.
// YAML refuses a control character even there, and ends one at any Unicode break.
func mattersInComment(c rune) bool {
	isUnicodeBreak := c >= utf8.RuneSelf && isBreak(c)
	return isUnicodeBreak || isControl(c)
}

func opensBracket(text string, at int) bool {
	return at < len(text) && (text[at] == '{' || text[at] == '[')
}

// IsJSONDocument reports whether text[start:end] is valid JSON, and is followed
// by nothing that would make it only the start of some YAML, as in `[1]: x`.
func IsJSONDocument(text string, start, end int) bool {
	return EndsDocument(text, end) && json.Valid([]byte(text[start:end]))
}

// EndsDocument reports whether a JSON document may end at an offset. What comes
// next must be the end of the text, more JSON, or a document marker.
func EndsDocument(text string, at int) bool {
	at = SkipGap(text, at)
	if at == len(text) || opensBracket(text, at) {
		return true
	}
	return source.LineStart(text, at) == at && isDocumentMarker(text, skipBOM(text, at))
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
			if depth == 0 {
				return literalEnd(text, at)
			}
			at++
		}

		if depth <= 0 {
			break
		}
	}
	return at
}

// literalEnd returns the end of the number, boolean or null that starts at an offset.
func literalEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case ',', ']', '}', ' ', '\t', '\r', '\n':
			return at
		}
	}
	return len(text)
}

// stringEnd returns the offset after the double quote that closes the one at start.
func stringEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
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
	for at < len(text) && separatesValues(text[at]) {
		at++
	}
	return at
}

func separatesValues(c byte) bool { return source.IsSpace(c) || c == ',' || c == ':' }

// readJSON reads the valid value at text[at:].
func readJSON(text string, at int) (*Node, *source.Error) {
	r := jsonReader{arena: newArena(len(text) - at), text: text}
	return r.read(at, 0)
}

// ReadBareJSON reads the members of a map, or the items of a list, that lack
// their brackets. It returns nil if the text is not JSON even with them.
func ReadBareJSON(text string, kind Kind) (*Node, *source.Error) {
	opening, closing := brackets(kind)
	if !json.Valid([]byte(opening + text + closing)) {
		return nil, nil
	}

	// Only the closing bracket is added, so that offsets stay true. The opening one would be at -1.
	r := jsonReader{arena: newArena(len(text)), text: text + closing}
	n := &Node{Kind: kind, Start: -1}
	err := r.readKids(n, 0)
	return n.Between(NextJSON(text, 0), len(text)), err
}

type jsonReader struct {
	arena
	text    string
	values  int     // how many have been read
	pending []*Node // the kids so far of the collections that are open, outermost first
}

func (r *jsonReader) read(at, depth int) (*Node, *source.Error) {
	if depth > MaxDepth {
		return nil, TooDeep(at)
	}
	r.values++
	if r.values > maxValues {
		return nil, tooManyValues(at)
	}

	n := r.newNode()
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
		return n, r.readString(n)
	}

	n.typed = true
	n.End = literalEnd(r.text, at)
	n.Text = r.text[at:n.End]
	return n, nil
}

func (r *jsonReader) readString(n *Node) *source.Error {
	n.Style = Quoted
	n.End = stringEnd(r.text, n.Start)
	n.Text = r.text[n.Start+1 : n.End-1]

	// Most strings have no escapes, and can share the memory of the text.
	if strings.IndexByte(n.Text, '\\') < 0 {
		return nil
	}
	if err := json.Unmarshal([]byte(r.text[n.Start:n.End]), &n.Text); err != nil {
		// The cause would quote the string, which may be a secret.
		return source.Errorf(n.Start, "", "invalid JSON string")
	}
	return nil
}

// readKids reads what follows the bracket at n.Start, up to the one that closes it.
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
	n.Kids = r.newKids(len(r.pending) - first)
	copy(n.Kids, r.pending[first:])
	r.pending = r.pending[:first]
	return nil
}
