package toleration

import (
	"strconv"
	"strings"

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
	name := p.noun() + "s"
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
		if value.Kind == tree.Scalar && spell.Nearest(key.Text, p.fieldNames()) != "" {
			return nil
		}
	}
	err := root.Kids[0].Word().Errorf("this YAML or JSON is not a %s, and has no %q key", p.noun(), name)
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
	if n.IsEmpty() {
		return nil
	}
	items := n.Items()
	if items == nil {
		items = []*tree.Node{n}
	}
	for _, item := range items {
		e, err := p.node(item)
		if err == nil {
			err = p.add(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// node takes each scalar by its own text, so that 010 and yes stay as written.
func (p *parser) node(n *tree.Node) (*entry, *source.Error) {
	if !n.Is(tree.Map) {
		return nil, source.Errorf(n.Start, n.Token(), "a %s is a map, such as {key: pool, value: batch, effect: NoSchedule}, but this is %s", p.noun(), n.Type())
	}
	e := &entry{whole: lex.Word{Text: n.Token(), At: n.Start}}
	for key, value := range n.Entries() {
		word := value.Word()
		if value.IsNull() {
			word.Text = ""
		}
		if err := p.set(e, key.Word(), word); err != nil {
			return nil, err
		}
		if value.Kind != tree.Scalar {
			return nil, source.Errorf(value.Start, value.Token(), "the field %q takes one value, but this is %s", key.Word(), value.Type())
		}
		// The API server takes 300.0 and 3e2 as seconds. It takes 010 too, but as eight.
		if seconds, ok := value.Int(); ok && e.seconds == word && !strings.HasPrefix(strings.TrimLeft(word.Text, "+-"), "0") {
			e.seconds.Text = strconv.FormatInt(seconds, 10)
		}
	}
	return e, nil
}

func formatJSON(l List) (string, error) { return tree.ListOf(l, shape.Toleration).JSON(), nil }

func formatYAML(l List) (string, error) { return tree.ListOf(l, shape.Toleration).YAML(), nil }
