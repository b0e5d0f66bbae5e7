package tree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// JSON returns n as compact JSON.
func (n *Node) JSON() string { return layout{json: true, tight: true}.flow(n, "") }

// YAML returns n as a block-style document.
func (n *Node) YAML() string { return defaultLayout().block(n, "") + "\n" }

// block writes n by indentation. Its first line is already indented, and its
// last gets no line break.
func (l layout) block(n *Node, indent string) string {
	// Neither a scalar nor an empty collection can be written as entries.
	if len(n.Kids) == 0 {
		return l.flow(n, "")
	}

	var entries []string
	for _, item := range n.Items() {
		entries = append(entries, l.blockEntry(entry{value: item}, indent))
	}
	for key, value := range n.Pairs() {
		entries = append(entries, l.blockEntry(entry{key: key, value: value}, indent))
	}
	return strings.Join(entries, l.newline+indent)
}

// blockEntry writes an entry whose key or dash stands at indent.
func (l layout) blockEntry(e entry, indent string) string {
	if e.key != nil {
		return l.flow(e.key, "") + ":" + l.afterColon(e.value, indent)
	}

	dash := "-" + spaces(l.dashWidth-1)
	if l.flowItems {
		return dash + l.flow(e.value, "")
	}
	return dash + l.block(e.value, indent+spaces(l.dashWidth))
}

// afterColon writes the value of a key that stands at indent. The result starts
// with a space or with a line break.
func (l layout) afterColon(n *Node, indent string) string {
	switch {
	case n.isLiteral():
		lineStart := l.newline + indent + spaces(l.mapIndent)
		lines := strings.TrimSuffix(n.Text, "\n")
		return " |" + lineStart + strings.ReplaceAll(lines, "\n", lineStart)
	case len(n.Kids) == 0:
		return " " + l.flow(n, "")
	case n.Kind == List:
		indent += spaces(l.listIndent)
	default:
		indent += spaces(l.mapIndent)
	}
	return l.newline + indent + l.block(n, indent)
}

// isLiteral reports whether n is lines of text that a bare "|" holds exactly. That
// takes one final line break, no other space at either end, and nothing to escape.
func (n *Node) isLiteral() bool {
	if n.Style != Block || strings.TrimSpace(n.Text)+"\n" != n.Text {
		return false
	}

	return !strings.ContainsFunc(n.Text, func(c rune) bool {
		return c != '\n' && !unicode.IsPrint(c)
	})
}

// flow writes a scalar, or a collection in brackets, on a line that is indented by indent.
func (l layout) flow(n *Node, indent string) string {
	if n.Kind == Scalar {
		return l.scalar(n)
	}

	var entries []string
	for _, item := range n.Items() {
		entries = append(entries, l.flow(item, indent+l.flowIndent))
	}
	for key, value := range n.Pairs() {
		entries = append(entries, l.flowEntry(entry{key: key, value: value}, indent+l.flowIndent))
	}

	opening, closing := brackets(n.Kind)
	if l.flowIndent == "" || len(entries) == 0 {
		return opening + strings.Join(entries, ","+l.space()) + closing
	}

	lineStart := l.newline + indent + l.flowIndent
	return opening + lineStart + strings.Join(entries, ","+lineStart) + l.newline + indent + closing
}

func (l layout) flowEntry(e entry, indent string) string {
	switch {
	case e.key == nil:
		return l.flow(e.value, indent)
	case l.json:
		return Quote(e.key.Name()) + ":" + l.space() + l.flow(e.value, indent)
	}
	return l.flow(e.key, "") + ": " + l.flow(e.value, indent)
}

// scalar writes n on one line. A string goes without quotes only if it had none,
// and needs none wherever it may stand.
func (l layout) scalar(n *Node) string {
	scalarType, text := n.resolve()
	if scalarType != Text {
		return text
	}

	if n.Style == Plain && !l.json && needsNoQuotes(text, keywordExtras) {
		return text
	}
	return Quote(text)
}

// space returns what follows a comma or a colon in brackets.
func (l layout) space() string {
	if l.tight {
		return ""
	}
	return " "
}

func brackets(kind Kind) (opening, closing string) {
	if kind == List {
		return "[", "]"
	}
	return "{", "}"
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Quote returns s in double quotes, with only the escapes that JSON, YAML and
// HCL have in common. They have none for a character above U+FFFF, so such a
// character is written as it is.
func Quote(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 2)

	b.WriteByte('"')
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			b.WriteByte('\\')
			b.WriteRune(c)
		case c == '\n':
			b.WriteString(`\n`)
		case !unicode.IsPrint(c) && utf16.RuneLen(c) == 1:
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteRune(c)
		}
	}
	b.WriteByte('"')

	return b.String()
}
