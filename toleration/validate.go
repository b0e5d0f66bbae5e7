package toleration

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/rule/taintmatch"
)

var everyFeature = Features{ComparisonOperators: true}

// ungatedOperators are those that every cluster has.
var ungatedOperators = []Operator{Equal, Exists}

// Validate returns the errors that the API server gives for t at path p, which may be nil.
// Like the server, it reports an invalid value at ".operator", and seconds without
// NoExecute at ".effect".
func (t Toleration) Validate(p *field.Path, f Features) field.ErrorList {
	// The checks are in the server's order.
	var errs field.ErrorList
	if t.Key != "" {
		errs = validateKey(t.Key, p)
	} else if t.Operator != Exists {
		const detail = "an empty key stands for every key, and needs the operator Exists"
		errs = append(errs, field.Invalid(p.Child("operator"), t.Operator, detail))
	}

	// The API's documentation says that such seconds are ignored, but the server refuses them.
	if t.Seconds.Set && t.Effect != NoExecute {
		errs = append(errs, field.Invalid(p.Child("effect"), t.Effect, "tolerationSeconds needs the effect NoExecute"))
	}

	switch t.Operator {
	case Equal, "":
		errs = append(errs, validateValue(t.Value, p, "operator")...)
	case Exists:
		if t.Value != "" {
			errs = append(errs, field.Invalid(p.Child("operator"), t.Value, "the operator Exists takes no value"))
		}
	case Gt, Lt:
		errs = append(errs, validateBound(t, p, f)...)
	default:
		// The server lists only these, even with the gate for Gt and Lt on.
		errs = append(errs, field.NotSupported(p.Child("operator"), t.Operator, ungatedOperators))
	}

	if t.Effect != "" {
		errs = append(errs, validateEffect(t.Effect, p)...)
	}

	return errs
}

// isValid reports whether a cluster with every feature on accepts t.
func (t Toleration) isValid() bool {
	return len(t.Validate(nil, everyFeature)) == 0
}

// Validate returns the errors that the API server gives for the list at path p,
// such as spec.tolerations.
func (l List) Validate(p *field.Path, f Features) field.ErrorList {
	var errs field.ErrorList
	for i, t := range l.All() {
		// An error quotes the operator as it is stored, which may be omitted.
		t.Operator = l[i].Operator
		errs = append(errs, t.Validate(p.Index(i), f)...)
	}

	return errs
}

// ValidateUpdate returns the errors that the API server gives when a live Pod's
// tolerations change from old to l. Entries may be added, reordered or given other
// seconds. Otherwise each old entry must remain exactly as it was written. A nil p stands
// for the path "tolerations".
//
// The errors of the entries of l come first, as from [List.Validate]. If an old entry is
// missing, one Forbidden error at p follows them.
//
// The result differs from the server's in two ways. When no old entry is missing, the
// server lists the errors of the entries twice, and this method lists them once. This
// method also accepts Gt and Lt, for which the server needs a feature gate. Use
// [List.Validate] to check the gate.
func (l List) ValidateUpdate(old List, p *field.Path) field.ErrorList {
	if p == nil {
		p = field.NewPath("tolerations")
	}

	errs := l.Validate(p, everyFeature)
	if missing, found := l.firstMissing(old); found {
		detail := "a live Pod must keep " + missing.String() + " as it is; only its seconds may change"
		errs = append(errs, field.Forbidden(p, detail))
	}

	return errs
}

// firstMissing returns the first entry of old that l lacks, less its seconds. It
// compares as the server does, to which an omitted operator is not Equal.
func (l List) firstMissing(old List) (missing Toleration, found bool) {
	kept := make(map[corev1.Toleration]bool, len(l))
	for _, t := range l {
		t.TolerationSeconds = nil
		kept[t] = true
	}

	for _, t := range old {
		t.TolerationSeconds = nil
		if !kept[t] {
			return From(t), true
		}
	}

	return Toleration{}, false
}

// ValidateTaints returns the errors that the API server gives for a Node's
// taints. The server itself reports them under metadata.taints.
func ValidateTaints(ts []corev1.Taint, p *field.Path) field.ErrorList {
	var errs field.ErrorList
	seen := taintSet{}
	for i, t := range ts {
		errs = append(errs, seen.admit(t, p.Index(i))...)
	}

	return errs
}

// admit validates the next taint of a Node, and adds it to the set. As on the
// server, even an invalid taint makes a later one a duplicate.
func (s taintSet) admit(t corev1.Taint, p *field.Path) field.ErrorList {
	errs := validateKey(t.Key, p)
	errs = append(errs, validateValue(t.Value, p, "value")...)

	if t.Effect == "" {
		errs = append(errs, field.Required(p.Child("effect"), "a taint needs an effect"))
	} else {
		errs = append(errs, validateEffect(t.Effect, p)...)
	}

	if s[idOf(t)] {
		duplicate := field.Duplicate(p, FormatTaint(t))
		duplicate.Detail = "a node has one taint for each key and effect"
		errs = append(errs, duplicate)
	}
	s[idOf(t)] = true

	return errs
}

// validateKey builds the path only for an error, since parsing runs through here.
func validateKey(key string, p *field.Path) field.ErrorList {
	if isSimpleWord(key) || len(validation.IsQualifiedName(key)) == 0 {
		return nil
	}

	return metav1validation.ValidateLabelName(key, p.Child("key"))
}

// validateValue reports at a child of p. The server joins all of a value's faults into one error.
func validateValue(value string, p *field.Path, child string) field.ErrorList {
	if value == "" || isSimpleWord(value) {
		return nil
	}

	faults := validation.IsValidLabelValue(value)
	if len(faults) == 0 {
		return nil
	}

	return field.ErrorList{field.Invalid(p.Child(child), value, strings.Join(faults, ";"))}
}

// isSimpleWord reports whether s is a short word of letters, digits and inner
// hyphens. That is plainly valid as a key and as a value, and so can skip
// apimachinery's regular expressions. Only they ever refuse a name.
func isSimpleWord(s string) bool {
	if s == "" || len(s) > validation.LabelValueMaxLength {
		return false
	}

	for i := range len(s) {
		if !isAlphanumeric(s[i]) && s[i] != '-' {
			return false
		}
	}

	return s[0] != '-' && s[len(s)-1] != '-'
}

func isAlphanumeric(c byte) bool {
	// An ASCII capital differs from its small letter in one bit.
	lower := c | 0x20
	if 'a' <= lower && lower <= 'z' {
		return true
	}

	return '0' <= c && c <= '9'
}

func validateEffect(effect Effect, p *field.Path) field.ErrorList {
	if slices.Contains(effects, effect) {
		return nil
	}

	return field.ErrorList{field.NotSupported(p.Child("effect"), effect, effects)}
}

// validateBound judges the operator and the value of an entry with Gt or Lt.
func validateBound(t Toleration, p *field.Path, f Features) field.ErrorList {
	if !f.ComparisonOperators {
		gated := field.NotSupported(p.Child("operator"), t.Operator, ungatedOperators)
		gated.Detail += "; Gt and Lt need the feature gate TaintTolerationComparisonOperators"
		return field.ErrorList{gated}
	}

	// The server makes both checks, so "abc" has two errors.
	var errs field.ErrorList
	if !taintmatch.IsCanonical(t.Value) {
		const detail = "Gt and Lt need a decimal integer in canonical form: no leading zero and no plus sign"
		errs = append(errs, field.Invalid(p.Child("value"), t.Value, detail))
	}
	if _, err := strconv.ParseInt(t.Value, 10, 64); err != nil {
		errs = append(errs, field.Invalid(p.Child("value"), t.Value, "Gt and Lt need an integer that fits 64 bits"))
	}

	return errs
}
