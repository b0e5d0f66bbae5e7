package tree

import (
	"encoding/json"
	"strings"

	"tolerate.example/tolerate/internal/source"
)

// JSON has a reader of its own because the YAML library refuses some of it,
// such as surrogate pairs and one object after another.

// jsonEnd returns where the valid JSON collection at text[at:] ends.
func jsonEnd(text string, at int) (end int, ok bool) {
	if at == len(text) || text[at] != '{' && text[at] != '[' {
		return 0, false
	}
	end = skipJSON(text, at)
	return end, json.Valid([]byte(text[at:end]))
}

// skipJSON returns the end of the value at text[at:], trusting it to be valid.
func skipJSON(text string, at int) int {
	for depth := 0; at < len(text); {
		switch text[at] {
		case '"':
			at = quotedEnd(text, at)
		case '{', '[':
			depth++
			at++
		case '}', ']':
			depth--
			at++
		default:
			for at++; depth == 0 && at < len(text) && !strings.ContainsRune(",]} \t\r\n", rune(text[at])); {
				at++
			}
		}
		if depth == 0 {
			break
		}
	}
	return at
}

// nextJSON skips white space and the punctuation between values.
func nextJSON(text string, at int) int {
	for at < len(text) && (source.IsSpace(text[at]) || text[at] == ',' || text[at] == ':') {
		at++
	}
	return at
}

// readJSON reads the valid value at text[at:].
func readJSON(text string, at int) (*Node, *source.Error) {
	return jsonReader{text: text, hollow: -1}.read(at, 0)
}

type jsonReader struct {
	text   string
	hollow int // the offset of a list whose items are to be left out
}

func (r jsonReader) read(at, depth int) (*Node, *source.Error) {
	if depth > maxDepth {
		return nil, tooDeep(at)
	}
	n := &Node{Start: at, body: at, json: true}
	switch c := r.text[at]; {
	case at == r.hollow:
		n.Kind = List
		n.Style = Flow
		n.End = skipJSON(r.text, at)
	case c == '{' || c == '[':
		n.Kind = Map
		n.Style = Flow
		if c == '[' {
			n.Kind = List
		}
		for at = nextJSON(r.text, at+1); r.text[at] != '}' && r.text[at] != ']'; {
			kid, err := r.read(at, depth+1)
			if err != nil {
				return nil, err
			}
			n.Kids = append(n.Kids, kid)
			at = nextJSON(r.text, kid.End)
		}
		n.End = at + 1
	case c == '"':
		n.Style = Quoted
		n.End = quotedEnd(r.text, at)
		n.Text = r.text[at+1 : n.End-1]
		if strings.Contains(n.Text, `\`) {
			if err := json.Unmarshal([]byte(r.text[at:n.End]), &n.Text); err != nil {
				return nil, source.Errorf(at, "", "invalid JSON string")
			}
		}
	default:
		n.typed = true
		n.End = skipJSON(r.text, at)
		n.Text = r.text[at:n.End]
	}
	return n, nil
}
