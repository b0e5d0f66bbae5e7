// Package paste finds what a parser is after in a document that someone pasted:
// a whole file, a fragment of one, or text that is kept in a string.
package paste

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Roots reads YAML or JSON, or a fragment that was cut from the middle of JSON.
func Roots(text string) (roots []*tree.Node, _ *source.Error) {
	text, kind, mayBeCut := fragment(text)
	if mayBeCut {
		root, err := tree.ReadBareJSON(text, kind)
		if err != nil {
			return nil, err
		}
		if root.Is(tree.Map) || root.Is(tree.List) && len(root.Kids) > 1 {
			return []*tree.Node{root}, nil
		}
	}
	for d, err := range tree.Documents(text) {
		if err != nil {
			return nil, err
		}
		roots = append(roots, d.Root)
	}
	return roots, nil
}

// fragment says what text would be a part of, and drops the comma that led to the next part.
func fragment(text string) (_ string, of tree.Kind, mayBeCut bool) {
	content := lex.Word{Text: text}.Trim()
	switch {
	case strings.HasPrefix(content.Text, `"`):
		of = tree.Map
	case strings.HasPrefix(content.Text, "{"), strings.HasPrefix(content.Text, "["):
		of = tree.List
	default:
		return text, of, false
	}
	if strings.HasSuffix(content.Text, ",") {
		text = text[:content.End()-1]
	}
	return text, of, content.Text[0] != '['
}

// MaxStrings is the limit on strings in strings, each of which is parsed again.
const MaxStrings = 4

// Text is a text that is being parsed, and how many strings it is inside.
type Text struct {
	Source string
	Depth  int
}

// Enter parses the text of a string node, and moves an error to its place in t.
func (t Text) Enter(n *tree.Node, parse func(in lex.Input, depth int) *source.Error) *source.Error {
	if t.Depth == MaxStrings {
		return source.Errorf(n.Start, "", "strings are nested more than %d deep, which is the limit", MaxStrings)
	}
	in, refusal := lex.Clean(n.Text)
	if refusal != nil {
		return t.Moved(n, refusal)
	}
	err := parse(in, t.Depth+1)
	if err != nil {
		err.At = n.Within(t.Source, in.Locate(err).Offset)
	}
	return err
}

// Moved returns an error in the text of a string node as one in t.
func (t Text) Moved(n *tree.Node, e *source.Located) *source.Error {
	return &source.Error{At: n.Within(t.Source, e.Offset), Token: e.Token, Suggestion: e.Suggestion, Err: e.Err}
}
