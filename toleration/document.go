package toleration

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration/internal/gotext"
)

func (p *parser) json(text lex.Word) *source.Error {
	if line := firstLine(text); line.Text != "" && line.Text != "null" && !strings.ContainsAny(line.Text[:1], "[{") {
		return source.Errorf(line.At, string([]rune(line.Text)[:1]), `JSON starts with "[" or "{"`)
	}
	return p.yaml(text)
}

func (p *parser) yaml(text lex.Word) *source.Error {
	roots, err := paste.Roots(text.Text)
	if err != nil {
		return err
	}
	return p.document(text, roots)
}

func (p *parser) hcl(text lex.Word) *source.Error {
	root, err := hcl.Read(text.Text, "tolerations", "taints")
	if err != nil || root == nil {
		return err
	}
	return p.document(text, []*tree.Node{root})
}

func (p *parser) goText(text lex.Word) *source.Error {
	list, err := gotext.Read(p.kind(), text.Text)
	if err != nil {
		return err
	}
	return p.nodes(text, list.Items())
}

// document reads the list under its key or, if there is no such key, the roots themselves.
func (p *parser) document(text lex.Word, roots []*tree.Node) *source.Error {
	name := p.plural()
	value, err := entry.FindList(p.kind(), roots, ErrAmbiguous)
	named, areNamed := entry.NamedItems(value)
	switch {
	case err != nil:
		return err
	case value.Type() == tree.Text:
		return p.stringNode(text, value)
	case areNamed:
		return p.nodes(text, named)
	case value != nil:
		roots = []*tree.Node{value}
	}
	for _, root := range roots {
		switch {
		case p.forTaints && isEksctlMap(root):
			err = p.eksctlMap(root)
		case root.Type() == tree.Text && root.Style != tree.Block:
			_, err = entry.FromNode(p.kind(), root)
		case value == nil:
			err = cmp.Or(p.checkBare(root, name), p.nodes(text, entry.Items(root)))
		default:
			err = p.nodes(text, entry.Items(root))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkBare refuses a map that is not an entry, but a document without the list.
func (p *parser) checkBare(root *tree.Node, name string) *source.Error {
	if !root.Is(tree.Map) || root.IsEmpty() {
		return nil
	}
	for key, value := range root.Pairs() {
		if value.Kind == tree.Scalar && spell.Nearest(key.Text, p.kind().Fields()) != "" {
			return nil
		}
	}
	err := root.Kids[0].Word().Errorf("this document is not a %s, and has no %q key", p.kind(), name)
	root.Walk(func(_ []string, key, _ *tree.Node) bool {
		if spell.Nearest(key.Text, []string{name}) != "" {
			err = key.Word().Errorf("unknown field %q", key.Word()).Suggest(name)
		}
		return true
	})
	return err
}

func (p *parser) nodes(text lex.Word, items []*tree.Node) *source.Error {
	for _, item := range items {
		if err := p.node(text, item); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) node(text lex.Word, item *tree.Node) *source.Error {
	if item.Type() == tree.Text && !tree.IsBlank(item.Text) {
		return p.stringNode(text, item)
	}
	e, err := entry.FromNode(p.kind(), item)
	if err != nil {
		return err
	}
	return p.add(e)
}

// stringNode reads entries that a document keeps as text, in any notation.
func (p *parser) stringNode(text lex.Word, n *tree.Node) *source.Error {
	outer := paste.Text{Source: text.Text, Depth: p.depth}
	defer func() { p.depth = outer.Depth }()
	return outer.Enter(n, func(in lex.Input, depth int) *source.Error {
		p.depth = depth
		return p.readInput(Auto, in)
	})
}

func formatJSON(l List) (string, error) { return tree.ListOf(l, shape.Toleration).JSON(), nil }

func formatYAML(l List) (string, error) { return tree.ListOf(l, shape.Toleration).YAML(), nil }

func formatHCL(l List) (string, error) { return hcl.Expression(tree.ListOf(l, shape.Toleration)), nil }

func formatGo(l List) (string, error) { return gotext.Write(l), nil }
