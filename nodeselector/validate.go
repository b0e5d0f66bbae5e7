package nodeselector

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/term"
)

// Validate returns the errors that the API server gives for l at path p, such as
// spec.nodeSelector. The errors are sorted by key, whereas the server's order is random.
func (l Labels) Validate(p *field.Path) field.ErrorList {
	if p == nil {
		p = field.NewPath(fieldName)
	}

	var errs field.ErrorList
	for _, key := range l.sortedKeys() {
		errs = append(errs, metav1validation.ValidateLabels(map[string]string{key: l[key]}, p)...)
	}
	return errs
}

// Validate returns the errors that the API server gives for r as the
// matchExpressions, at path p, of a required term.
func (r Requirements) Validate(p *field.Path) field.ErrorList {
	return validateExpressions(r, p, requiredTerm)
}

// ValidateAffinity returns the errors that the API server gives for a at path
// p, such as spec.affinity.nodeAffinity. Like the server, it accepts an empty
// term, and any value in a preferred one.
func ValidateAffinity(a *corev1.NodeAffinity, p *field.Path) field.ErrorList {
	var errs field.ErrorList

	if required := term.Required(a); required != nil {
		path := p.Child(shape.Required, "nodeSelectorTerms")
		if len(required.NodeSelectorTerms) == 0 {
			errs = append(errs, field.Required(path, "a required node affinity needs at least one term"))
		}
		for i, t := range required.NodeSelectorTerms {
			errs = append(errs, validateTerm(t, path.Index(i), requiredTerm)...)
		}
	}

	for i, preferred := range term.Preferred(a) {
		path := p.Child(shape.Preferred).Index(i)
		if preferred.Weight < 1 || preferred.Weight > 100 {
			errs = append(errs, field.Invalid(path.Child("weight"), preferred.Weight, "a weight runs from 1 to 100"))
		}
		errs = append(errs, validateTerm(preferred.Preference, path.Child("preference"), preferredTerm)...)
	}
	return errs
}

// termKind says which part of an affinity a term stands in. The server checks the
// values of labels only in a required term.
type termKind int

const (
	requiredTerm termKind = iota
	preferredTerm
)

func validateTerm(t corev1.NodeSelectorTerm, path *field.Path, kind termKind) field.ErrorList {
	errs := validateExpressions(t.MatchExpressions, path.Child("matchExpressions"), kind)
	for i, req := range t.MatchFields {
		errs = append(errs, validateField(req, path.Child("matchFields").Index(i))...)
	}
	return errs
}

// validateExpressions checks matchExpressions. For each, the errors come in the
// server's order: the operator, the key, the values.
func validateExpressions(expressions Requirements, listPath *field.Path, kind termKind) field.ErrorList {
	var errs field.ErrorList
	for i, req := range expressions {
		path := listPath.Index(i)
		if err := validateOperator(req, path); err != nil {
			errs = append(errs, err)
		}
		errs = append(errs, metav1validation.ValidateLabelName(req.Key, path.Child("key"))...)
		if kind == requiredTerm {
			errs = append(errs, validateValues(req.Values, path, validation.IsValidLabelValue)...)
		}
	}
	return errs
}

// validateOperator checks that an expression has a known operator, and as many values as that takes.
func validateOperator(req corev1.NodeSelectorRequirement, path *field.Path) *field.Error {
	switch req.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(req.Values) == 0 {
			return field.Required(path.Child("values"), "In and NotIn need at least one value")
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(req.Values) > 0 {
			return field.Forbidden(path.Child("values"), "Exists and DoesNotExist take no values")
		}
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		// The server does not check that the value is an integer.
		if len(req.Values) != 1 {
			return field.Required(path.Child("values"), "Gt and Lt need exactly one value")
		}
	default:
		return field.Invalid(path.Child("operator"), req.Operator, "use In, NotIn, Exists, DoesNotExist, Gt or Lt")
	}
	return nil
}

// validateField checks one entry of matchFields.
func validateField(req corev1.NodeSelectorRequirement, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	switch {
	case req.Operator != corev1.NodeSelectorOpIn && req.Operator != corev1.NodeSelectorOpNotIn:
		errs = append(errs, field.Invalid(path.Child("operator"), req.Operator, "a field takes In or NotIn"))
	case len(req.Values) != 1:
		errs = append(errs, field.Required(path.Child("values"), "a field needs exactly one value"))
	}

	if req.Key != metav1.ObjectNameField {
		return append(errs, field.Invalid(path.Child("key"), req.Key, "the only field is "+metav1.ObjectNameField))
	}
	return append(errs, validateValues(req.Values, path, validation.IsDNS1123Subdomain)...)
}

// validateValues gives an error for each message that check has about a value.
func validateValues(values []string, path *field.Path, check func(string) []string) field.ErrorList {
	var errs field.ErrorList
	for i, value := range values {
		for _, message := range check(value) {
			errs = append(errs, field.Invalid(path.Child("values").Index(i), value, message))
		}
	}
	return errs
}
