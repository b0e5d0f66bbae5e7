package nodeselector

import (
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

// fieldName is the key under which a manifest or a values file has a node selector.
const fieldName = "nodeSelector"

// readYAML adds the labels of a text in YAML or JSON.
func (p *parser) readYAML(text paste.Text) *source.Error {
	roots, fault := paste.Roots(text.Source)
	if fault != nil {
		return fault
	}
	return p.readDocuments(text, roots)
}

// readHCL adds the labels of a text in Terraform's language.
func (p *parser) readHCL(text paste.Text) *source.Error {
	root, fault := hcl.Read(text.Source)
	if fault != nil {
		return fault
	}
	return p.readDocuments(text, []*tree.Node{root})
}

// readDocuments adds the labels under the only nodeSelector key. Without such a
// key, each document must itself be a map of labels.
func (p *parser) readDocuments(text paste.Text, roots []*tree.Node) *source.Error {
	field := paste.Field{Name: fieldName, Variant: isOtherSpelling, Ambiguous: toleration.ErrAmbiguous}
	value, fault := field.Find(roots)
	if fault != nil {
		return fault
	}

	// Some charts take the selector as a string, which may be in any notation.
	if value.Type() == tree.Text {
		return text.Enter(value, p.read)
	}
	if value != nil {
		return p.readMap(value)
	}

	for _, root := range roots {
		if fault := checkBareMap(root); fault != nil {
			return fault
		}
		if fault := p.readMap(root); fault != nil {
			return fault
		}
	}
	return nil
}

// isOtherSpelling reports whether a key such as node_selector stands for the field.
// It does not if it can be a label of that name.
func isOtherSpelling(key string, value *tree.Node) bool {
	if !spells(key, fieldName) {
		return false
	}

	canBeLabel := value.Kind == tree.Scalar && len(validation.IsValidLabelValue(value.TextAt())) == 0
	return !canBeLabel
}

// checkBareMap refuses a map that is something other than labels, though it could be read as them.
func checkBareMap(root *tree.Node) *source.Error {
	if fault := checkNotManifest(root, fieldName); fault != nil {
		return fault
	}

	// "gpu: NoSchedule" is valid YAML, but far more likely a taint with a stray space.
	// Braces or quotes show that a label is meant.
	for key, value := range root.Entries() {
		isBare := root.Style == tree.Block && value.Style == tree.Plain
		if isBare && wellknown.IsEffect(value.Text) {
			return pastedTaint(lex.Word{Text: key.Text + ": " + value.Text, At: key.Start})
		}
	}
	return nil
}

// checkNotManifest refuses a manifest, in which the wanted key has not been found.
func checkNotManifest(root *tree.Node, wanted string) *source.Error {
	apiVersionKey, _ := root.Lookup("apiVersion")
	if apiVersionKey != nil && root.At("kind") != nil {
		return apiVersionKey.Word().Errorf("this manifest has no %q key", wanted)
	}
	return nil
}

// readMap adds a map of labels. Each value is taken as it is written, so 010 stays "010".
func (p *parser) readMap(labels *tree.Node) *source.Error {
	if !labels.Is(tree.Map) && !labels.IsEmpty() {
		return source.Errorf(labels.Start, labels.Token(),
			"a node selector is a map of labels, but this is %s", labels.Type())
	}

	for key, value := range labels.Entries() {
		if value.Kind != tree.Scalar {
			fault := key.Word().Errorf("the label %q takes one value, but this is %s", key.Word(), value.Type())
			return fault.Suggest(spell.Nearest(key.Text, []string{fieldName}))
		}

		// The API server, too, stores a null as the empty value.
		word := value.Word()
		if value.IsNull() {
			word.Text = ""
		}
		if fault := p.add(key.Word(), word); fault != nil {
			return fault
		}
	}
	return nil
}
