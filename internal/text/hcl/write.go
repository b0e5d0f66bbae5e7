// Package hcl reads and writes the literals of HCL, the language of Terraform.
package hcl

import (
	"strings"

	"tolerate.example/tolerate/internal/text/tree"
)

// Body returns a map as the body of a Terraform block, laid out as "tofu fmt"
// leaves it. A list of maps becomes one nested block for each.
func Body(n *tree.Node) string {
	var sections []string
	attributes := tree.NewMap()
	for key, value := range n.Pairs() {
		if !value.Is(tree.List) {
			attributes.Kids = append(attributes.Kids, key, value)
		}
		for _, item := range value.Items() {
			sections = append(sections, key.Text+" {\n"+writeAttributes(item, "  ")+"}\n")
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
// yamlencode().
func Encoded(n *tree.Node) *tree.Node {
	return &tree.Node{Kind: tree.Map, Style: tree.Block, Text: "yamlencode", Kids: n.Kids}
}

// writeAttributes aligns the "=" of neighbouring one-line attributes.
func writeAttributes(n *tree.Node, indent string) string {
	var b strings.Builder
	var names, values []string
	flush := func() {
		width := 0
		for _, name := range names {
			width = max(width, len([]rune(name)))
		}
		for i, name := range names {
			b.WriteString(indent + name + strings.Repeat(" ", width-len([]rune(name))) + " = " + values[i] + "\n")
		}
		names = nil
		values = nil
	}
	for key, value := range n.Pairs() {
		name := key.Text
		text := writeValue(value, indent)
		if key.Style == tree.Quoted || name == "for" {
			name = writeValue(key, "")
		}
		multiline := strings.Contains(text, "\n")
		if multiline {
			flush()
		}
		names = append(names, name)
		values = append(values, text)
		if multiline {
			flush()
		}
	}
	flush()
	return b.String()
}

func writeValue(n *tree.Node, indent string) string {
	switch n.Type() {
	case tree.Text:
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(tree.Quote(n.Text))
	case tree.Array:
		if len(n.Kids) == 0 {
			return "[]"
		}
		lines := []string{"["}
		for _, item := range n.Kids {
			lines = append(lines, "  "+writeValue(item, indent+"  ")+",")
		}
		return strings.Join(append(lines, "]"), "\n"+indent)
	case tree.Object:
		text := "{}"
		if len(n.Kids) > 0 {
			text = "{\n" + writeAttributes(n, indent+"  ") + indent + "}"
		}
		if n.Text != "" {
			return n.Text + "(" + text + ")"
		}
		return text
	}
	return n.Name()
}
