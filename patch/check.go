package patch

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Severity is how much a [Finding] matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // the API server would refuse it, or ignore it
	SeverityWarning Severity = "warning" // valid, but probably not what was meant
)

// Finding is something that [Check] found in a manifest.
type Finding struct {
	Target   Target   `json:"target"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	// Code is stable, whereas Message may be reworded. Errors are invalid,
	// wrong-type, unknown-field, repeated-field and misplaced-field. Warnings are
	// those of [toleration.Warning], and unsatisfiable, invalid-preference,
	// deprecated-label, coerced-key and unknown-kind.
	Code    string `json:"code"`
	Field   string `json:"field"` // as the API server names it
	Message string `json:"message"`
}

// Check gives the verdict of a strict API server with these features on each
// placement, and each Node's taints, in YAML or JSON manifests. It adds
// warnings, and looks at nothing else in them. Findings come in the order of
// the text. The error is for text that cannot be read at all.
func Check(src []byte, f toleration.Features) ([]Finding, error) {
	s, err := openStream(src)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	var offsets []int
	err = s.each(func(d *tree.Document) *source.Error {
		for m := range d.Manifests() {
			c := checker{manifest: manifestOf(m), features: f}
			c.check()
			for _, fault := range c.faults {
				finding := Finding{Target: c.id, Severity: SeverityError, Code: fault.code, Field: fault.field}
				finding.Message = (&source.Error{Err: errors.New(fault.message), Suggestion: fault.suggestion}).Message()
				if fault.warning {
					finding.Severity = SeverityWarning
				}
				findings = append(findings, finding)
				offsets = append(offsets, fault.node.Start)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, at := range s.Positions(offsets) {
		findings[i].Line, findings[i].Column = at.Line, at.Column
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	// Sites that share the start of a path each meet the faults on it.
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.Line == b.Line && a.Column == b.Column && a.Field == b.Field && a.Message == b.Message
	}), nil
}

// checker checks one object.
type checker struct {
	decoder
	manifest
	features toleration.Features
}

func (c *checker) check() {
	kind, known := kinds.Lookup(c.id.APIVersion, c.id.Kind)
	switch {
	case c.id.Kind == "Node" && kinds.Group(c.id.APIVersion) == "":
		c.checkTaints()
	case !known:
		c.checkUnknown()
	default:
		sites := c.locate(c.root, kind.Sites)
		for _, s := range sites {
			c.checkSite(s)
		}
		c.checkMisplaced(kind, sites)
	}
}

func (c *checker) checkTaints() {
	_, spec := c.field(c.root, nil, "spec")
	_, n := c.field(spec, []string{"spec"}, "taints")
	path := field.NewPath("spec", "taints")
	c.invalid(n, path, toleration.ValidateTaints(c.taints(n, path), path))
}

func (c *checker) checkSite(s site) {
	before := len(c.faults)
	p := c.placement(s)
	clean := !slices.ContainsFunc(c.faults[before:], func(f fault) bool { return !f.warning })
	path := fieldPath(s.Path)

	selector := path.Child(selectorField)
	keys := s.node.At(selectorField).Fields()
	for key := range s.node.At(selectorField).Pairs() {
		name := key.Name()
		if value, ok := p.NodeSelector[name]; ok {
			for _, e := range (nodeselector.Labels{name: value}).Validate(selector) {
				at := key
				if e.BadValue != name {
					at = keys[name]
				}
				c.refused(at, e)
			}
		}
	}
	if p.NodeAffinity != nil {
		affinity := fieldPath(slices.Concat(s.Path, s.Affinity))
		c.invalid(s.node.At(s.Affinity...), affinity, nodeselector.ValidateAffinity(p.NodeAffinity, affinity))
	}
	tolerations := path.Child(tolerationsField)
	c.invalid(s.node.At(tolerationsField), tolerations, p.Tolerations.Validate(tolerations, c.features))

	// What a misread placement seems to mean is not worth a warning.
	if clean {
		c.warn(s, p)
	}
}

// invalid notes validation errors about the node n at path, each at the deepest
// node that it names.
func (d *decoder) invalid(n *tree.Node, path *field.Path, errs field.ErrorList) {
	for _, e := range errs {
		at := n
		parent := n
		readable := true
		for _, step := range strings.FieldsFunc(strings.TrimPrefix(e.Field, path.String()), func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
			// Below a value of the wrong type there is nothing more to say.
			readable = readable && (at.IsNull() || at.Is(tree.Map) || at.Is(tree.List) && kinds.IsIndex(step))
			parent = at
			at = cmp.Or(at.At(step), at)
		}
		if !readable {
			continue
		}
		// The server reports a toleration's bad value at its operator.
		if value := parent.At("value"); value != nil && e.BadValue == value.Text && parent.TextAt("operator") != string(toleration.Exists) && strings.HasSuffix(e.Field, ".operator") {
			at = value
		}
		f := d.refused(at, e)
		if e.Type == field.ErrorTypeInvalid && strings.HasSuffix(e.Field, ".effect") {
			f.message += "; drop tolerationSeconds, or use NoExecute"
		}
		f.suggestion = respell(e, at.TextAt())
	}
}

func (d *decoder) refused(at *tree.Node, e *field.Error) *fault {
	message := e.ErrorBody()
	if len(message) > 1000 {
		message = e.Type.String() + ": " + e.Detail
	}
	f := d.note(at, nil, "invalid", "%s", message)
	f.field = e.Field
	f.cause = e
	return f
}

// respell guesses at a misspelt effect or operator.
func respell(e *field.Error, text string) string {
	var meant string
	switch {
	case strings.HasSuffix(e.Field, ".effect"):
		meant = string(spell.Nearest(text, wellknown.Effects()))
	case !strings.HasSuffix(e.Field, ".operator"):
	case e.Type == field.ErrorTypeNotSupported:
		meant = string(spell.Nearest(text, []toleration.Operator{toleration.Equal, toleration.Exists}))
	case strings.Contains(e.Field, "].match"):
		meant = string(spell.Nearest(text, selectorOperators))
	}
	if meant == text {
		return ""
	}
	return meant
}
