package tree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// layout is how a file arranges its collections.
type layout struct {
	newline    string
	step       int  // how far a map is indented below its key
	listIndent int  // how far a dash is indented below its key
	dashWidth  int  // from a dash to its item
	flowItems  bool // maps in lists are written in braces

	json  bool   // in brackets, every key and string is quoted
	unit  string // in brackets, one level of indentation; "" keeps to one line
	tight bool   // in brackets, no space follows ":" or ","
}

func defaultLayout() layout { return layout{newline: "\n", step: 2, dashWidth: 2} }

// JSON returns n as compact JSON.
func (n *Node) JSON() string { return layout{json: true, tight: true}.flow(n, "") }

// YAML returns n as a block-style document.
func (n *Node) YAML() string { return defaultLayout().block(n, "") + "\n" }

// block writes n, whose first line is already indented.
func (l layout) block(n *Node, indent string) string {
	if n.Kind == Scalar || len(n.Kids) == 0 {
		return l.flow(n, "")
	}
	var lines []string
	for _, item := range n.Items() {
		lines = append(lines, l.blockEntry(entry{value: item}, indent))
	}
	for key, value := range n.Pairs() {
		lines = append(lines, l.blockEntry(entry{key, value}, indent))
	}
	return strings.Join(lines, l.newline+indent)
}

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

// afterColon writes the value of a key that stands at indent.
func (l layout) afterColon(n *Node, indent string) string {
	switch {
	case n.isLiteral():
		indent = l.newline + indent + spaces(l.step)
		return " |" + indent + strings.ReplaceAll(strings.TrimSuffix(n.Text, "\n"), "\n", indent)
	case n.Kind == Scalar || len(n.Kids) == 0:
		return " " + l.flow(n, "")
	case n.Kind == List:
		indent += spaces(l.listIndent)
	default:
		indent += spaces(l.step)
	}
	return l.newline + indent + l.block(n, indent)
}

// isLiteral reports whether a bare "|" holds the text of n exactly.
func (n *Node) isLiteral() bool {
	return n.Kind == Scalar && n.Style == Block && strings.TrimSpace(n.Text)+"\n" == n.Text &&
		!strings.ContainsFunc(n.Text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}

// flow writes n in brackets, on a line that is indented by indent.
func (l layout) flow(n *Node, indent string) string {
	if n.Kind == Scalar {
		t, text := n.resolve()
		if t != Text || n.Style == Plain && !l.json && Keyword(text).Style == Plain {
			return text
		}
		return Quote(text)
	}
	open := "{"
	end := "}"
	if n.Kind == List {
		open = "["
		end = "]"
	}
	var parts []string
	for _, item := range n.Items() {
		parts = append(parts, l.flow(item, indent+l.unit))
	}
	for key, value := range n.Pairs() {
		parts = append(parts, l.flowEntry(entry{key, value}, indent+l.unit))
	}
	if l.unit == "" || len(parts) == 0 {
		return open + strings.Join(parts, ","+l.space()) + end
	}
	inner := l.newline + indent + l.unit
	return open + inner + strings.Join(parts, ","+inner) + l.newline + indent + end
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

func (l layout) space() string {
	if l.tight {
		return ""
	}
	return " "
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Quote returns s in double quotes, with only the escapes that JSON, YAML and
// HCL have in common.
func Quote(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 2)
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case !unicode.IsPrint(r) && utf16.RuneLen(r) == 1:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}
