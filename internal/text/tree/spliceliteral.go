package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// WithText returns a revision of a string that holds lines of text. If it is
// written with "|", it keeps its header, its indentation and the lines that stay.
func (n *Node) WithText(text, document string) *Node {
	if n.Style != Block || n.alias || document[n.body] != '|' || IsBlank(n.Text) {
		return Literal(text)
	}
	return &Node{Text: text, Style: Block, End: n.End, origin: n}
}

// reviseLiteral replaces the lines of a "|" scalar from the first that differs to the last.
func (s *splicer) reviseLiteral(old, next *Node) {
	before := strings.Split(strings.TrimRight(old.Text, "\n"), "\n")
	after := strings.Split(strings.TrimRight(next.Text, "\n"), "\n")
	// Each line is replaced with the break before it, since the last may have none after it.
	ends := []int{source.LineEnd(s.text, old.body)}
	indent := ""
	for _, line := range before {
		start := source.NextLine(s.text, ends[len(ends)-1])
		ends = append(ends, source.LineEnd(s.text, start))
		if !IsBlank(line) {
			indent = strings.TrimSuffix(s.text[start:source.LineEnd(s.text, start)], line)
		}
	}
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before = before[1:]
		after = after[1:]
		ends = ends[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before = before[:len(before)-1]
		after = after[:len(after)-1]
	}
	var b strings.Builder
	for _, line := range after {
		b.WriteString(s.newlineAt(old.body))
		if line != "" {
			b.WriteString(indent + line)
		}
	}
	s.replace(ends[0], ends[len(before)], b.String())
}
