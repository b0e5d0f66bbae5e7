// Package paste finds what a parser is after in a document that someone pasted:
// a whole file, a fragment of one, or text that is kept in a string.
//
// [Roots] reads the text, and [Field.Find] looks through it for the one key that
// matters. If that key holds a string, as in
//
//	tolerations: "gpu:NoSchedul"
//
// [Text.Enter] parses the string in turn, and makes an error in it point at the
// right column of the outer text.
package paste

import (
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Roots reads YAML or JSON, a fragment that was cut from the middle of JSON, or a
// literal that was cut from TypeScript or Jsonnet.
func Roots(text string) ([]*tree.Node, *source.Error) {
	trimmed := withoutLastComma(text)

	fragment, err := readFragment(trimmed)
	if err != nil {
		return nil, err
	}
	if fragment != nil {
		return []*tree.Node{fragment}, nil
	}

	script := readScript(text)
	if script != nil && script.fault == nil {
		return []*tree.Node{script.root}, nil
	}

	// What would be a variable in a script is a plain string in YAML, so valid YAML stays YAML.
	roots, err := readDocuments(trimmed)
	if script != nil && (err != nil || script.isDeclared) {
		return nil, script.fault
	}
	return roots, err
}

func readDocuments(text string) ([]*tree.Node, *source.Error) {
	var roots []*tree.Node
	for doc, err := range tree.Documents(text) {
		if err != nil {
			return nil, err
		}
		roots = append(roots, doc.Root)
	}
	return roots, nil
}

// withoutLastComma drops the comma that led from a part of some JSON to the next.
func withoutLastComma(text string) string {
	content := lex.Word{Text: text}.Trim()
	if !strings.HasSuffix(content.Text, ",") || !strings.ContainsAny(content.Text[:1], `"{[`) {
		return text
	}
	return text[:content.End()-1]
}

// readFragment reads the members of a JSON object without its braces, or several
// objects without the brackets of their list. It returns nil for any other text.
func readFragment(text string) (*tree.Node, *source.Error) {
	content := lex.Word{Text: text}.Trim()

	switch {
	case strings.HasPrefix(content.Text, `"`):
		return tree.ReadBareJSON(text, tree.Map)
	case strings.HasPrefix(content.Text, "{"):
		list, err := tree.ReadBareJSON(text, tree.List)
		// One object alone is a whole document.
		if len(list.Items()) < 2 {
			return nil, err
		}
		return list, err
	}
	return nil, nil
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
		return t.Relocate(n, refusal)
	}

	err := parse(in, t.Depth+1)
	if err != nil {
		err.At = n.Within(t.Source, in.Locate(err).Offset)
	}
	return err
}

// Relocate returns an error in the text of a string node as one in t.
func (t Text) Relocate(n *tree.Node, e *source.Located) *source.Error {
	return &source.Error{At: n.Within(t.Source, e.Offset), Token: e.Token, Suggestion: e.Suggestion, Err: e.Err}
}
