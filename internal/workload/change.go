package workload

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/site"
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

// newError returns the first error of after that before did not have.
func newError(before, after codec.Placement) error {
	errs := after.Validate(nil, codec.EveryFeature())
	if len(errs) == 0 {
		return nil
	}
	describe := func(e *field.Error) string { return fmt.Sprintf("%s %q %s", e.Type, e.BadValue, e.Detail) }
	old := map[string]bool{}
	for _, e := range before.Validate(nil, codec.EveryFeature()) {
		old[describe(e)] = true
	}
	for _, e := range errs {
		if !old[describe(e)] {
			return e
		}
	}
	return nil
}
