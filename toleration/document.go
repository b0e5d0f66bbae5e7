package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/entry"
	"tolerate.example/tolerate/internal/lex"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
)

func (p *parser) json(text lex.Word) *source.Error {
	if line := firstLine(text); line.Text != "" && line.Text != "null" && !strings.ContainsAny(line.Text[:1], "[{") {
		return source.Errorf(line.At, string([]rune(line.Text)[:1]), `JSON starts with "[" or "{"`)
	}
	return p.yaml(text)
}

func (p *parser) yaml(text lex.Word) *source.Error {
	name := p.plural()
	value, roots, err := tree.Search(text.Text, name, ErrAmbiguous)
	switch {
	case err != nil:
		return err
	case value != nil:
		return p.nodes(value)
	}
	for _, root := range roots {
		if err := p.checkBare(root, name); err != nil {
			return err
		}
		if err := p.nodes(root); err != nil {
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
		if value.Kind == tree.Scalar && spell.Nearest(key.Text, p.sort().Fields()) != "" {
			return nil
		}
	}
	err := root.Kids[0].Word().Errorf("this YAML or JSON is not a %s, and has no %q key", p.sort(), name)
	root.Walk(func(_ []string, key, _ *tree.Node) bool {
		if spell.Nearest(key.Text, []string{name}) != "" {
			err = key.Word().Errorf("unknown field %q", key.Word()).Suggest(name)
		}
		return true
	})
	return err
}

// nodes reads a list of entries, or one entry.
func (p *parser) nodes(n *tree.Node) *source.Error {
	for _, item := range entry.Items(n) {
		e, err := entry.FromNode(p.sort(), item)
		if err == nil {
			err = p.add(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func formatJSON(l List) (string, error) { return tree.ListOf(l, shape.Toleration).JSON(), nil }

func formatYAML(l List) (string, error) { return tree.ListOf(l, shape.Toleration).YAML(), nil }
