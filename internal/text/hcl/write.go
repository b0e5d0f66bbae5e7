package hcl

import (
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/internal/text/tree"
)

// indentStep is one level of indentation.
const indentStep = "  "

// Body returns a map as the body of a Terraform block, laid out as "tofu fmt"
// leaves it. A list of maps becomes one nested block for each, so an empty list
// writes nothing. The attributes follow the blocks.
func Body(n *tree.Node) string {
	var sections []string
	attributes := tree.NewMap()

	for key, value := range n.Pairs() {
		if !value.Is(tree.List) {
			attributes.Kids = append(attributes.Kids, key, value)
			continue
		}
		for _, item := range value.Items() {
			sections = append(sections, key.Text+" {\n"+writeAttributes(item, indentStep)+"}\n")
		}
	}

	if len(attributes.Kids) > 0 {
		sections = append(sections, writeAttributes(attributes, ""))
	}
	return strings.Join(sections, "\n")
}

// Expression returns n as one value.
func Expression(n *tree.Node) string { return writeValue(n, "") }

// Encoded marks a map that stands for its own YAML text: HCL writes it inside
// yamlencode(). The mark is the function's name in Text, which a map has no other use for.
func Encoded(n *tree.Node) *tree.Node {
	return &tree.Node{Kind: tree.Map, Style: tree.Block, Text: "yamlencode", Kids: n.Kids}
}

// attribute is a name and a value, as they are written.
type attribute struct{ name, value string }

// writeAttributes writes a line for each field of a map. As "tofu fmt" does, it
// aligns the "=" of neighbours, except that a value of several lines stands apart.
func writeAttributes(n *tree.Node, indent string) string {
	var b strings.Builder
	var neighbours []attribute

	for key, value := range n.Pairs() {
		next := attribute{name: writeKey(key), value: writeValue(value, indent)}
		if !strings.Contains(next.value, "\n") {
			neighbours = append(neighbours, next)
			continue
		}

		writeAligned(&b, indent, neighbours...)
		writeAligned(&b, indent, next)
		neighbours = nil
	}

	writeAligned(&b, indent, neighbours...)
	return b.String()
}

func writeAligned(b *strings.Builder, indent string, attributes ...attribute) {
	width := 0
	for _, a := range attributes {
		width = max(width, utf8.RuneCountInString(a.name))
	}

	for _, a := range attributes {
		padding := strings.Repeat(" ", width-utf8.RuneCountInString(a.name))
		b.WriteString(indent + a.name + padding + " = " + a.value + "\n")
	}
}

func writeKey(key *tree.Node) string {
	// A bare "for" at the start of an object would open a loop.
	if key.Style == tree.Quoted || key.Text == "for" {
		return writeValue(key, "")
	}
	return key.Text
}

// writeValue writes a value that starts on a line indented by indent.
func writeValue(n *tree.Node, indent string) string {
	switch n.Type() {
	case tree.Text:
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(tree.Quote(n.Text))
	case tree.Array:
		return writeTuple(n, indent)
	case tree.Object:
		return writeObject(n, indent)
	}
	return n.Name()
}

func writeTuple(n *tree.Node, indent string) string {
	if len(n.Kids) == 0 {
		return "[]"
	}

	lines := []string{"["}
	for _, item := range n.Kids {
		lines = append(lines, indentStep+writeValue(item, indent+indentStep)+",")
	}
	lines = append(lines, "]")
	return strings.Join(lines, "\n"+indent)
}

func writeObject(n *tree.Node, indent string) string {
	text := "{}"
	if len(n.Kids) > 0 {
		text = "{\n" + writeAttributes(n, indent+indentStep) + indent + "}"
	}

	if function := n.Text; function != "" {
		return function + "(" + text + ")"
	}
	return text
}
