package tree

import "strings"

// HCL returns a map as the body of a Terraform block, laid out as "tofu fmt"
// leaves it. A list of maps becomes one nested block for each.
func (n *Node) HCL() string {
	var sections []string
	attributes := NewMap()
	for key, value := range n.Pairs() {
		if !value.Is(List) {
			attributes.Kids = append(attributes.Kids, key, value)
		}
		for _, item := range value.Items() {
			sections = append(sections, key.Text+" {\n"+hclAttributes(item, "  ")+"}\n")
		}
	}
	if len(attributes.Kids) > 0 {
		sections = append(sections, hclAttributes(attributes, ""))
	}
	return strings.Join(sections, "\n")
}

// Encoded marks a map that stands for its own YAML text: HCL writes it inside
// yamlencode().
func Encoded(n *Node) *Node {
	return &Node{Kind: Map, Style: Block, Text: "yamlencode", Kids: n.Kids}
}

// hclAttributes aligns the "=" of neighbouring one-line attributes.
func hclAttributes(n *Node, indent string) string {
	var b strings.Builder
	var names, values []string
	flush := func() {
		width := 0
		for _, name := range names {
			width = max(width, len([]rune(name)))
		}
		for i, name := range names {
			b.WriteString(indent + name + spaces(width-len([]rune(name))) + " = " + values[i] + "\n")
		}
		names = nil
		values = nil
	}
	for key, value := range n.Pairs() {
		name := key.Text
		text := hclValue(value, indent)
		if key.Style == Quoted || name == "for" {
			name = hclValue(key, "")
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

func hclValue(n *Node, indent string) string {
	switch n.Type() {
	case Text:
		return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(Quote(n.Text))
	case Array:
		lines := []string{"["}
		for _, item := range n.Kids {
			lines = append(lines, "  "+hclValue(item, indent+"  ")+",")
		}
		return strings.Join(append(lines, "]"), "\n"+indent)
	case Object:
		text := "{}"
		if len(n.Kids) > 0 {
			text = "{\n" + hclAttributes(n, indent+"  ") + indent + "}"
		}
		if n.Text != "" {
			return n.Text + "(" + text + ")"
		}
		return text
	}
	return n.Name()
}
