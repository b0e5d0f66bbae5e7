package toleration

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
)

// ParseTaints reads a node's taints, and validates them. It takes
// key[=value]:Effect as kubectl does, the fields form, the output of
// "kubectl describe node", and JSON, YAML, HCL or Go, with the lists of eksctl
// and kOps. An error is a [*ParseError].
func ParseTaints(s string) ([]corev1.Taint, error) {
	p := parser{forTaints: true, seen: taintSet{}}
	if err := p.run(Auto, s); err != nil {
		return nil, err
	}
	return p.taints, nil
}

// ParseTaint reads exactly one taint, as [ParseTaints] does.
func ParseTaint(s string) (corev1.Taint, error) {
	p := parser{forTaints: true, seen: taintSet{}, single: true}
	if err := p.run(Auto, s); err != nil {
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

func (p *parser) addTaint(e *entry.Entry) *source.Error {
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
	taint := corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect}
	if e.Time.Text != "" {
		added, err := time.Parse(time.RFC3339, e.Time.Text)
		if err != nil {
			return e.Time.Errorf("timeAdded %q is not a time such as 2006-01-02T15:04:05Z", e.Time)
		}
		taint.TimeAdded = &metav1.Time{Time: added}
	}
	if errs := p.seen.admit(taint, p.path()); len(errs) > 0 {
		if t.Value == "" || wellknown.IsEffect(t.Value) {
			t.Operator = Exists // so that a suggestion has no "="
		}
		return refuse(e, t, errs[0])
	}
	p.taints = append(p.taints, taint)
	return nil
}
