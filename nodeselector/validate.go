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

// Validate returns the errors that the API server gives for l at path p, such
// as spec.nodeSelector. They come in key order, whereas the server's is random.
func (l Labels) Validate(p *field.Path) field.ErrorList {
	if p == nil {
		p = field.NewPath("nodeSelector")
	}
	var errs field.ErrorList
	for _, key := range l.keys() {
		errs = append(errs, metav1validation.ValidateLabels(map[string]string{key: l[key]}, p)...)
	}
	return errs
}

// Validate returns the errors that the API server gives for r as the
// matchExpressions, at path p, of a required term.
func (r Requirements) Validate(p *field.Path) field.ErrorList { return r.validate(p, true) }

func (r Requirements) validate(p *field.Path, required bool) field.ErrorList {
	var errs field.ErrorList
	for i, req := range r {
		p := p.Index(i)
		switch values := p.Child("values"); req.Operator {
		case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
			if len(req.Values) == 0 {
				errs = append(errs, field.Required(values, "In and NotIn need at least one value"))
			}
		case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
			if len(req.Values) > 0 {
				errs = append(errs, field.Forbidden(values, "Exists and DoesNotExist take no values"))
			}
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			// The server does not check that the value is an integer.
			if len(req.Values) != 1 {
				errs = append(errs, field.Required(values, "Gt and Lt need exactly one value"))
			}
		default:
			errs = append(errs, field.Invalid(p.Child("operator"), req.Operator, "use In, NotIn, Exists, DoesNotExist, Gt or Lt"))
		}
		errs = append(errs, metav1validation.ValidateLabelName(req.Key, p.Child("key"))...)
		if required {
			errs = append(errs, validateValues(req.Values, p, validation.IsValidLabelValue)...)
		}
	}
	return errs
}

// ValidateAffinity returns the errors that the API server gives for a at path
// p, such as spec.affinity.nodeAffinity. Like the server, it accepts an empty
// term, and any value in a preferred one.
func ValidateAffinity(a *corev1.NodeAffinity, p *field.Path) field.ErrorList {
	var errs field.ErrorList
	if required := term.Required(a); required != nil {
		terms := p.Child(shape.Required, "nodeSelectorTerms")
		if len(required.NodeSelectorTerms) == 0 {
			errs = append(errs, field.Required(terms, "a required node affinity needs at least one term"))
		}
		for i, t := range required.NodeSelectorTerms {
			errs = append(errs, validateTerm(t, terms.Index(i), true)...)
		}
	}
	for i, preferred := range term.Preferred(a) {
		p := p.Child(shape.Preferred).Index(i)
		if preferred.Weight < 1 || preferred.Weight > 100 {
			errs = append(errs, field.Invalid(p.Child("weight"), preferred.Weight, "a weight runs from 1 to 100"))
		}
		errs = append(errs, validateTerm(preferred.Preference, p.Child("preference"), false)...)
	}
	return errs
}

func validateTerm(t corev1.NodeSelectorTerm, p *field.Path, required bool) field.ErrorList {
	errs := Requirements(t.MatchExpressions).validate(p.Child("matchExpressions"), required)
	for i, req := range t.MatchFields {
		p := p.Child("matchFields").Index(i)
		if req.Operator != corev1.NodeSelectorOpIn && req.Operator != corev1.NodeSelectorOpNotIn {
			errs = append(errs, field.Invalid(p.Child("operator"), req.Operator, "a field takes In or NotIn"))
		} else if len(req.Values) != 1 {
			errs = append(errs, field.Required(p.Child("values"), "a field needs exactly one value"))
		}
		if req.Key != metav1.ObjectNameField {
			errs = append(errs, field.Invalid(p.Child("key"), req.Key, "the only field is "+metav1.ObjectNameField))
		} else {
			errs = append(errs, validateValues(req.Values, p, validation.IsDNS1123Subdomain)...)
		}
	}
	return errs
}

func validateValues(values []string, p *field.Path, check func(string) []string) field.ErrorList {
	var errs field.ErrorList
	for i, value := range values {
		for _, message := range check(value) {
			errs = append(errs, field.Invalid(p.Child("values").Index(i), value, message))
		}
	}
	return errs
}
