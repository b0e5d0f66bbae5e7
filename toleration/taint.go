package toleration

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

// ParseTaints reads a node's taints, and validates them. It reads key[=value]:Effect as
// kubectl does, the fields notation, and the output of "kubectl describe node". It also
// reads JSON, YAML, HCL and Go, including the forms that eksctl and kOps use. An error is
// a [*ParseError].
func ParseTaints(s string) ([]corev1.Taint, error) {
	p := newTaintParser()
	if err := p.parse(Auto, s); err != nil {
		return nil, err
	}

	return p.taints, nil
}

// ParseTaint reads exactly one taint, as [ParseTaints] does.
func ParseTaint(s string) (corev1.Taint, error) {
	p := newTaintParser()
	p.wantsOne = true
	if err := p.parse(Auto, s); err != nil {
		return corev1.Taint{}, err
	}

	return p.taints[0], nil
}

// FormatTaint prints key[=value]:Effect, as "kubectl taint" takes it.
func FormatTaint(t corev1.Taint) string {
	if t.Value == "" {
		return t.Key + ":" + string(t.Effect)
	}

	return t.Key + "=" + t.Value + ":" + string(t.Effect)
}

// addTaint validates an entry as the next taint of a node, and keeps it.
func (p *parser) addTaint(e *entry.Entry) *source.Error {
	// The notations are those of tolerations, so they can say more than a taint holds.
	t, err := readEntry(e)
	switch {
	case err != nil:
		return err
	case t.Operator == Gt || t.Operator == Lt:
		return e.Whole.Errorf(`a taint has a value, not a comparison; write key=value:Effect`)
	case t.Seconds.Set:
		return e.Seconds.Errorf("a taint has no seconds; those belong to tolerations")
	case t.Key == "":
		return e.Whole.Errorf("a taint needs a key; write key=value:Effect")
	}

	added, err := readTimeAdded(e.Time)
	if err != nil {
		return err
	}

	taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect, TimeAdded: added}
	if errs := p.seen.admit(taint, p.nextPath()); len(errs) > 0 {
		// A suggestion is printed as a toleration, and only Exists leaves out the "=".
		if t.Value == "" || wellknown.IsEffect(t.Value) {
			t.Operator = Exists
		}
		return refuseEntry(e, t, errs[0])
	}

	p.taints = append(p.taints, taint)

	return nil
}

// readTimeAdded returns nil for an empty word.
func readTimeAdded(word lex.Word) (*metav1.Time, *source.Error) {
	if word.Text == "" {
		return nil, nil
	}

	added, err := time.Parse(time.RFC3339, word.Text)
	if err != nil {
		return nil, word.Errorf("timeAdded %q is not a time such as 2006-01-02T15:04:05Z", word)
	}

	return &metav1.Time{Time: added}, nil
}
