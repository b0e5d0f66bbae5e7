package workload

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/nodeselector"
)

// Change is patch.Change.
type Change func(p *codec.Placement) error

// Outcome is what a change made of one placement.
type Outcome struct {
	After codec.Placement
	// Assigned are the fields that the change altered, or set to what they were.
	Assigned []site.Field
}

// Apply runs c on a copy of before. It refuses what c makes invalid, since a
// custom resource would store it, and fail much later.
func (c Change) Apply(before codec.Placement) (Outcome, error) {
	if c == nil {
		return Outcome{}, errors.New("the change is nil")
	}
	given := before.Clone()
	if given.NodeSelector == nil {
		given.NodeSelector = nodeselector.Labels{} // so that a change can set a key
	}
	after := given
	if err := c(&after); err != nil {
		return Outcome{}, err
	}
	if err := newError(before, after); err != nil {
		return Outcome{}, err
	}
	out := Outcome{After: after}
	for _, f := range codec.Fields() {
		if !before.Same(f, after) || !sharesField(f, given, after) {
			out.Assigned = append(out.Assigned, f)
		}
	}
	return out, nil
}

func sharesField(f site.Field, a, b codec.Placement) bool {
	switch f {
	case site.Tolerations:
		return len(a.Tolerations) == 0 || &a.Tolerations[0] == &b.Tolerations[0]
	case site.NodeSelector:
		return len(a.NodeSelector) == 0 || reflect.ValueOf(a.NodeSelector).Pointer() == reflect.ValueOf(b.NodeSelector).Pointer()
	}
	return a.NodeAffinity == b.NodeAffinity
}

// newError returns the first error of after that is about something which before did not have.
func newError(before, after codec.Placement) error {
	if after.FirstError() == nil {
		return nil
	}
	had := map[string]int{}
	for subject := range invalidParts(before) {
		had[subject]++
	}
	for subject, err := range invalidParts(after) {
		if had[subject] == 0 {
			return err
		}
		// Narrowing an affinity may repeat its terms, but an entry is there once.
		if strings.HasPrefix(err.Field, string(site.Tolerations)) {
			had[subject]--
		}
	}
	return nil
}

// invalidParts yields each error with a text that names both it and the label,
// the requirement or the toleration that it is about, wherever that stands.
func invalidParts(p codec.Placement) iter.Seq2[string, *field.Error] {
	return func(yield func(string, *field.Error) bool) {
		about := func(subject string, errs field.ErrorList) bool {
			return !slices.ContainsFunc(errs, func(e *field.Error) bool {
				return !yield(fmt.Sprintf("%q %s %q %s", subject, e.Type, e.BadValue, e.Detail), e)
			})
		}
		for _, label := range p.NodeSelector.Requirements() {
			if one := (nodeselector.Labels{label.Key: label.Values[0]}); !about(one.String(), one.Validate(nil)) {
				return
			}
		}
		affinity := shape.Affinity(p.NodeAffinity)
		path := field.NewPath(string(site.NodeAffinity))
		for _, e := range nodeselector.ValidateAffinity(p.NodeAffinity, path) {
			if !about(codec.Subject(affinity, path, e), field.ErrorList{e}) {
				return
			}
		}
		for i, t := range p.Tolerations.All() {
			t.Operator = p.Tolerations[i].Operator
			errs := t.Validate(field.NewPath(string(site.Tolerations)).Index(i), codec.EveryFeature())
			if !about(fmt.Sprintf("%q", []string{t.Key, t.Value, string(t.Effect)}), errs) {
				return
			}
		}
	}
}
