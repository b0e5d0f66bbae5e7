package nodeselector

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// affinityName is the key under which a manifest or a values file has a node affinity.
const affinityName = "nodeAffinity"

// ParseAffinity reads a node affinity, and validates it. An error is a [*ParseError].
//
// It reads a NodeAffinity in YAML or JSON, either alone or as the value of one
// nodeAffinity key in a document. That key may also hold a string. It also reads the
// syntax of [ParseRequirements], and makes one required term of it.
//
// The result is nil if the text has no constraint, as with "", "{}" and "null".
func ParseAffinity(s string) (*corev1.NodeAffinity, error) {
	in, refusal := lex.Clean(s)
	if refusal != nil {
		return nil, (*ParseError)(refusal)
	}

	var p affinityParser
	if fault := p.read(in, 0); fault != nil {
		return nil, (*ParseError)(in.Refuse(fault, acceptsAffinity))
	}
	return p.affinity, nil
}

// acceptsAffinity reports whether text parses. It tries out a suggestion, whose own
// fault would mean nothing to the user.
func acceptsAffinity(text string) bool {
	var p affinityParser
	return p.read(lex.Input{Text: text}, 0) == nil
}

// affinityParser holds the node affinity of a text, in whichever notation it is.
type affinityParser struct {
	affinity *corev1.NodeAffinity
}

// read takes the affinity of a text. A document may hold it as a string, and depth
// is the number of such strings around the text.
func (p *affinityParser) read(in lex.Input, depth int) *source.Error {
	// YAML has quotes, within which a "#" is no comment, so it gets the text as it is.
	whole := paste.Text{Source: in.Text, Depth: depth}

	in.BlankComments()
	if isDocument(lex.Word{Text: in.Text}.Trim()) || paste.IsScript(whole.Source) {
		return p.readYAML(whole)
	}

	requirements, fault := readRequirements(in)
	p.affinity = requirements.Affinity()
	return fault
}

// isDocument reports whether a text is YAML or JSON, and not requirements, which never
// have a colon. "null" could be a label's key, but it is how JSON prints an absent affinity.
func isDocument(text lex.Word) bool {
	line, _, _ := text.Cut(lex.Breaks)
	_, _, hasKey := tree.CutKey(line)
	return hasKey || tree.OpensDocument(line.Text) || text.Text == "null"
}

func (p *affinityParser) readYAML(text paste.Text) *source.Error {
	roots, fault := paste.Roots(text.Source)
	if fault != nil {
		return fault
	}

	value, fault := findAffinity(roots)
	if fault != nil {
		return fault
	}
	if value.Type() == tree.Text {
		return text.Enter(value, p.read)
	}

	affinity, fault := decode.ValidAffinity(value, ValidateAffinity)
	p.affinity = term.Affinity(term.Required(affinity), term.Preferred(affinity))
	return fault
}

// findAffinity returns the value of the only nodeAffinity key. Without such a key
// it returns the only document that is not empty, or nil.
func findAffinity(roots []*tree.Node) (*tree.Node, *source.Error) {
	field := paste.Field{
		Name:      affinityName,
		Variant:   func(key string, _ *tree.Node) bool { return spells(key, affinityName) },
		Ambiguous: toleration.ErrAmbiguous,
	}
	value, fault := field.Find(roots)
	if fault != nil {
		return nil, fault
	}
	if value != nil {
		return value, checkNoStrayPart(roots, value)
	}

	var only *tree.Node
	for _, root := range roots {
		if root.IsEmpty() {
			continue
		}
		if fault := checkNotManifest(root, affinityName); fault != nil {
			return nil, fault
		}
		if only != nil {
			return nil, source.Errorf(root.Start, root.Token(),
				"%w: this is a second node affinity; give only the one that is meant", toleration.ErrAmbiguous)
		}
		only = root
	}
	return only, nil
}

// checkNoStrayPart refuses a required or preferred part outside the affinity. It has
// most likely lost its indent, and passing over it would let pods run on more nodes.
func checkNoStrayPart(roots []*tree.Node, affinity *tree.Node) *source.Error {
	var stray *tree.Node
	visit := func(_ []string, key, value *tree.Node) bool {
		if stray == nil && spells(key.Text, shape.Required, shape.Preferred) {
			stray = key
		}

		// Pod affinity has parts with the same names.
		return value != affinity && !spells(key.Text, "podAffinity", "podAntiAffinity")
	}
	for _, root := range roots {
		root.Walk(visit)
	}

	if stray != nil {
		return stray.Word().Errorf("%q is outside %s; indent it under that key", stray.Word(), affinityName)
	}
	return nil
}

// spells reports whether a key is one of the names, letter case and underscores aside.
func spells(key string, names ...string) bool {
	_, ok := spell.Find(key, names)
	return ok
}
