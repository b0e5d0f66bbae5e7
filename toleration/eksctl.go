package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// isEksctlMap tells taints written as {key: "value:Effect"} from the fields of one taint.
func isEksctlMap(n *tree.Node) bool {
	hasEffect := false
	for key, value := range n.Pairs() {
		colon := strings.LastIndexByte(value.Text, ':')
		if value.Kind != tree.Scalar || colon < 0 && spell.Nearest(key.Text, entry.Taint.Fields()) != "" {
			return false
		}
		hasEffect = hasEffect || spell.Nearest(value.Text[colon+1:], effects) != ""
	}
	return hasEffect
}

func (p *parser) eksctlMap(n *tree.Node) *source.Error {
	for key, value := range n.Entries() {
		e := entry.Entry{Whole: key.Word(), Key: key.Word()}
		var colon byte
		e.Value, colon, e.Effect = value.Word().Cut(":")
		if colon == 0 {
			e.Effect = e.Value
			e.Value = lex.Word{}
		}
		if err := p.add(&e); err != nil {
			return err
		}
	}
	return nil
}
