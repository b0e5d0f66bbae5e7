package nodeselector

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

const fieldName = "nodeSelector"

func (p *parser) yaml(text paste.Text) *source.Error {
	roots, err := paste.Roots(text.Source)
	if err != nil {
		return err
	}
	return p.document(text, roots)
}

func (p *parser) hcl(text paste.Text) *source.Error {
	root, err := hcl.Read(text.Source)
	if err != nil {
		return err
	}
	return p.document(text, []*tree.Node{root})
}

// isOtherSpelling takes node_selector for the field, unless it can be a label of that name.
func isOtherSpelling(key string, value *tree.Node) bool {
	_, isField := spell.Find(key, []string{fieldName})
	return isField && (value.Kind != tree.Scalar || len(validation.IsValidLabelValue(value.TextAt())) > 0)
}

func (p *parser) document(text paste.Text, roots []*tree.Node) *source.Error {
	value, err := paste.Field{Name: fieldName, Variant: isOtherSpelling, Ambiguous: toleration.ErrAmbiguous}.Find(roots)
	switch {
	case err != nil:
		return err
	case value.Type() == tree.Text:
		return text.Enter(value, p.read)
	case value != nil:
		return p.labelMap(value)
	}
	for _, root := range roots {
		if err := cmp.Or(checkBare(root), p.labelMap(root)); err != nil {
			return err
		}
	}
	return nil
}

// checkBare refuses a map that is something other than labels, though it could be read as them.
func checkBare(root *tree.Node) *source.Error {
	if key, _ := root.Lookup("apiVersion"); key != nil && root.At("kind") != nil {
		return key.Word().Errorf("this manifest has no %q key", fieldName)
	}
	for k, v := range root.Entries() {
		if root.Style == tree.Block && v.Style == tree.Plain && wellknown.IsEffect(v.Text) {
			return pastedTaint(lex.Word{Text: k.Text + ": " + v.Text, At: k.Start})
		}
	}
	return nil
}

func (p *parser) labelMap(n *tree.Node) *source.Error {
	if !n.Is(tree.Map) && !n.IsEmpty() {
		return source.Errorf(n.Start, n.Token(), "a node selector is a map of labels, but this is %s", n.Type())
	}
	for k, v := range n.Entries() {
		word := v.Word()
		switch {
		case v.Kind != tree.Scalar:
			return k.Word().Errorf("the label %q takes one value, but this is %s", k.Word(), v.Type()).
				Suggest(spell.Nearest(k.Text, []string{fieldName}))
		case v.IsNull():
			word.Text = ""
		}
		if err := p.add(k.Word(), word); err != nil {
			return err
		}
	}
	return nil
}
