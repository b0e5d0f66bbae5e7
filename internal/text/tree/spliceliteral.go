package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// WithText returns a revision of a string that holds lines of text. document is
// the text that n was read from. If n is written there with "|", it keeps its
// header, its indentation and the lines that stay.
func (n *Node) WithText(text, document string) *Node {
	// A scalar without words has no line to show its indentation.
	hasLines := n.isBlock() && document[n.body] == '|' && !IsBlank(n.Text)
	if !hasLines {
		return Literal(text)
	}
	return &Node{Text: text, Style: Block, End: n.End, origin: n}
}

// reviseLiteral replaces the lines of a "|" scalar from the first that differs to the last.
func (s *splicer) reviseLiteral(old, next *Node) {
	oldLines := strings.Split(strings.TrimRight(old.Text, "\n"), "\n")
	newLines := strings.Split(strings.TrimRight(next.Text, "\n"), "\n")
	breaks, indent := s.measureLiteral(old, oldLines)

	// The lines that stay are counted from the top, and then from the bottom of what is left.
	shorter := min(len(oldLines), len(newLines))
	top, bottom := 0, 0
	for top < shorter && oldLines[top] == newLines[top] {
		top++
	}
	for top+bottom < shorter && oldLines[len(oldLines)-1-bottom] == newLines[len(newLines)-1-bottom] {
		bottom++
	}

	// Each line is replaced with the break before it, since the last may have none after it.
	var b strings.Builder
	for _, line := range newLines[top : len(newLines)-bottom] {
		b.WriteString(s.newlineAt(old.body))
		if line != "" {
			b.WriteString(indent + line)
		}
	}
	s.replace(breaks[top], breaks[len(oldLines)-bottom], b.String())
}

// measureLiteral returns the offset of the break before each line of a "|" scalar,
// followed by the end of the last line, and the indentation that the lines share.
func (s *splicer) measureLiteral(n *Node, lines []string) (breaks []int, indent string) {
	end := source.LineEnd(s.text, n.body)
	breaks = append(breaks, end)

	for _, line := range lines {
		start := source.NextLine(s.text, end)
		end = source.LineEnd(s.text, start)
		breaks = append(breaks, end)

		if !IsBlank(line) {
			indent = strings.TrimSuffix(s.text[start:end], line)
		}
	}
	return breaks, indent
}
