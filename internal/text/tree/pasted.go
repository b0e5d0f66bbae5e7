package tree

import (
	"cmp"
	"iter"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
)

// Opens reports whether a line can only be the start of YAML or JSON.
func Opens(line string) bool {
	return line != "" && strings.ContainsRune("[{", rune(line[0])) || strings.HasPrefix(line, `"`) && strings.Contains(line, `":`) ||
		isMarker(line, 0, "-") || isMarker(line, 0, "---") || strings.HasPrefix(line, "%YAML")
}

// CutKey splits a line of the form "key: rest", where key is a name or is quoted.
func CutKey(line lex.Word) (key, rest lex.Word, ok bool) {
	key, sep, rest := line.Cut(":")
	if sep == 0 || key.Text == "" || rest.Text != "" && line.Text[rest.At-line.At-1] == ':' {
		return key, rest, false
	}
	return key, rest, !strings.ContainsAny(key.Text, "=<>,;*")
}

// Token returns a little text that marks n in an error, without its content.
func (n *Node) Token() string {
	switch {
	case n.Kind == Map && len(n.Kids) > 0:
		return n.Kids[0].Text
	case n.Kind == Map:
		return "{}"
	case n.Kind == List:
		return "["
	}
	line, _, _ := lex.Word{Text: cmp.Or(n.Text, "null")}.Cut(lex.Breaks)
	return line.String()
}

// Entries is Pairs as the author of the YAML meant it: a map's own field
// overrides one that "<<" brings in, wherever it stands.
func (n *Node) Entries() iter.Seq2[*Node, *Node] {
	if !n.Is(Map) || !n.merges {
		return n.Pairs()
	}
	own := &Node{Kind: Map}
	for i := 0; i < len(n.Kids); i += 2 {
		if !n.Kids[i].isMerge() {
			own.Kids = append(own.Kids, n.Kids[i], n.Kids[i+1])
		}
	}
	seen := own.Fields()
	for kids := n.pairs(); len(kids) > 0; kids = kids[:len(kids)-2] {
		if key, value := kids[len(kids)-2], kids[len(kids)-1]; seen[key.Name()] == nil {
			seen[key.Name()] = value
			own.Kids = append(own.Kids, key, value)
		}
	}
	return own.Pairs()
}
