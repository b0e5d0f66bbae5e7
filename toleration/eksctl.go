package toleration

import (
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// isEksctlMap tells taints that are written as eksctl takes them,
// {key: "value:Effect"}, from the fields of one taint.
func isEksctlMap(n *tree.Node) bool {
	hasEffect := false

	for key, value := range n.Pairs() {
		if value.Kind != tree.Scalar {
			return false
		}

		// "effect: NoSchedule" is a field, but `key: "value:NoSchedule"` is a taint.
		colon := strings.LastIndexByte(value.Text, ':')
		if colon < 0 && spell.Nearest(key.Text, entry.Taint.Fields()) != "" {
			return false
		}

		if spell.Nearest(value.Text[colon+1:], effects) != "" {
			hasEffect = true
		}
	}

	return hasEffect
}

// readEksctlMap reads a map whose values are "value:Effect", or an effect alone.
func (p *parser) readEksctlMap(n *tree.Node) *source.Error {
	for key, value := range n.Entries() {
		e := entry.Entry{Whole: key.Word(), Key: key.Word()}

		before, colon, after := value.Word().Cut(":")
		if colon == 0 {
			e.Effect = before
		} else {
			e.Value = before
			e.Effect = after
		}

		if err := p.add(&e); err != nil {
			return err
		}
	}

	return nil
}
