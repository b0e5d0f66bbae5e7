package toleration

import (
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

// readJSON reads JSON as the YAML that it is. It only makes sure that the text starts as JSON does.
func (p *parser) readJSON(text lex.Word) *source.Error {
	line := firstLine(text)
	isEmpty := line.Text == "" || line.Text == "null"
	if !isEmpty && !startsWithAny(line, "[{") {
		firstRune := string([]rune(line.Text)[:1])
		return source.Errorf(line.At, firstRune, `JSON starts with "[" or "{"`)
	}

	return p.readYAML(text)
}

func (p *parser) readYAML(text lex.Word) *source.Error {
	roots, err := paste.Roots(text.Text)
	if err != nil {
		return err
	}

	return p.readDocuments(text, roots)
}

func (p *parser) readHCL(text lex.Word) *source.Error {
	root, err := hcl.Read(text.Text, entry.Toleration.Plural(), entry.Taint.Plural())
	if err != nil {
		return err
	}

	// The root is nil if the text holds only comments, and then has no entries.
	return p.readDocuments(text, []*tree.Node{root})
}

func (p *parser) readGo(text lex.Word) *source.Error {
	list, err := gotext.Read(p.kind(), text.Text)
	if err != nil {
		return err
	}

	return p.readItems(text, list.Items())
}

// readDocuments reads the list under its key. If there is no such key, each
// document is itself a list, or one entry.
func (p *parser) readDocuments(text lex.Word, roots []*tree.Node) *source.Error {
	list, err := entry.FindList(p.kind(), roots, ErrAmbiguous)
	if err != nil {
		return err
	}
	if list != nil {
		if p.notesUnread {
			p.unread = append(p.unread, entry.UnreadLists(p.kind(), roots, list)...)
		}
		return p.readList(text, list)
	}

	for _, root := range roots {
		if err := p.readBareDocument(text, root); err != nil {
			return err
		}
	}

	return nil
}

// readList reads the value of a key such as "tolerations".
func (p *parser) readList(text lex.Word, list *tree.Node) *source.Error {
	if list.Type() == tree.Text {
		return p.readString(text, list)
	}
	if items, areNamed := entry.NamedItems(list); areNamed {
		return p.readItems(text, items)
	}
	if p.forTaints && isEksctlMap(list) {
		return p.readEksctlMap(list)
	}

	return p.readItems(text, entry.Items(list))
}

// readBareDocument reads a document that has no key for the list.
func (p *parser) readBareDocument(text lex.Word, root *tree.Node) *source.Error {
	if p.forTaints && isEksctlMap(root) {
		return p.readEksctlMap(root)
	}

	// To YAML nearly any text is a string, which must not be read again in
	// another notation. Only a "|" or a ">" shows that a string was meant.
	if root.Type() == tree.Text && root.Style != tree.Block {
		return p.readEntryNode(root)
	}

	if root.Is(tree.Map) && !root.IsEmpty() && !p.looksLikeEntry(root) {
		return p.listNotFound(root)
	}

	return p.readItems(text, entry.Items(root))
}

// looksLikeEntry reports whether a map has a scalar under the name of a field, or nearly so.
func (p *parser) looksLikeEntry(n *tree.Node) bool {
	for key, value := range n.Pairs() {
		if value.Kind == tree.Scalar && spell.Nearest(key.Text, p.kind().Fields()) != "" {
			return true
		}
	}

	return false
}

// listNotFound is the error for a map that neither is an entry nor has the list.
// It points at a key that is nearly the list's, if there is one.
func (p *parser) listNotFound(root *tree.Node) *source.Error {
	name := p.kind().Plural()
	err := root.Kids[0].Word().Errorf("this document is not a %s, and has no %q key", p.kind(), name)

	root.Walk(func(_ []string, key, _ *tree.Node) bool {
		if spell.Nearest(key.Text, []string{name}) != "" {
			err = key.Word().Errorf("unknown field %q", key.Word()).Suggest(name)
		}
		return true
	})

	return err
}

// readItems reads the items of a list, each of which is a map or a string.
func (p *parser) readItems(text lex.Word, items []*tree.Node) *source.Error {
	for _, item := range items {
		var err *source.Error
		if item.Type() == tree.Text && !tree.IsBlank(item.Text) {
			err = p.readString(text, item)
		} else {
			err = p.readEntryNode(item)
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// readEntryNode reads a map as one entry, and refuses any other node.
func (p *parser) readEntryNode(n *tree.Node) *source.Error {
	e, err := entry.FromNode(p.kind(), n)
	if err != nil {
		return err
	}

	return p.add(e)
}

// readString reads entries that a document keeps as text, in any notation.
func (p *parser) readString(text lex.Word, n *tree.Node) *source.Error {
	outer := paste.Text{Source: text.Text, Depth: p.depth}

	err := outer.Enter(n, func(in lex.Input, depth int) *source.Error {
		p.depth = depth
		return p.readInput(Auto, in)
	})
	p.depth = outer.Depth

	return err
}

func formatJSON(l List) (string, error) {
	return tree.ListOf(l, shape.Toleration).JSON(), nil
}

func formatYAML(l List) (string, error) {
	return tree.ListOf(l, shape.Toleration).YAML(), nil
}

func formatHCL(l List) (string, error) {
	return hcl.Expression(tree.ListOf(l, shape.Toleration)), nil
}

func formatGo(l List) (string, error) {
	return gotext.Write(l), nil
}
