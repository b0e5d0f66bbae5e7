package workload

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/decode"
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

// Apply runs c on a copy of before. It refuses what c makes invalid, since a custom resource would
// store it, and fail much later. What was invalid before may stay.
func (c Change) Apply(before codec.Placement) (Outcome, error) {
	if c == nil {
		return Outcome{}, errors.New("the change is nil")
	}

	given := before.Clone()
	if given.NodeSelector == nil {
		given.NodeSelector = nodeselector.Labels{} // A change may set a key without making the map.
	}

	after := given
	if err := c(&after); err != nil {
		return Outcome{}, err
	}

	if err := firstNewError(before, after); err != nil {
		return Outcome{}, err
	}

	outcome := Outcome{After: after}
	for _, f := range codec.Fields() {
		if !before.Same(f, after) || wasReplaced(f, given, after) {
			outcome.Assigned = append(outcome.Assigned, f)
		}
	}

	return outcome, nil
}

// TolerationsOnly returns what c does to the tolerations, without what it does to the other fields.
func (c Change) TolerationsOnly() Change {
	if c == nil {
		return nil
	}

	return func(p *codec.Placement) error {
		scratch := p.Clone()
		scratch.Tolerations = p.Tolerations // the very list, so that Apply can tell whether c replaces it
		if scratch.NodeSelector == nil {
			scratch.NodeSelector = nodeselector.Labels{}
		}

		err := c(&scratch)
		p.Tolerations = scratch.Tolerations

		return err
	}
}

// wasReplaced reports whether a change has put an equal value in the place of the one that it was
// given. A patch names such a field, though the object at hand has that value already.
func wasReplaced(f site.Field, given, after codec.Placement) bool {
	switch f {
	case site.Tolerations:
		return len(given.Tolerations) > 0 && &given.Tolerations[0] != &after.Tolerations[0]
	case site.NodeSelector:
		// Go has no other way to ask whether two maps are the same one.
		isSameMap := reflect.ValueOf(given.NodeSelector).Pointer() == reflect.ValueOf(after.NodeSelector).Pointer()

		return len(given.NodeSelector) > 0 && !isSameMap
	default:
		return given.NodeAffinity != after.NodeAffinity
	}
}

// firstNewError returns the first error of after that is about something which before did not have.
func firstNewError(before, after codec.Placement) error {
	if after.FirstError() == nil {
		return nil
	}

	had := map[string]int{}
	for _, part := range invalidParts(before) {
		had[part.identity]++
	}

	for _, part := range invalidParts(after) {
		if had[part.identity] == 0 {
			return part.err
		}

		// Narrowing an affinity may repeat its terms, but a second bad toleration is a new one.
		if part.field == site.Tolerations {
			had[part.identity]--
		}
	}

	return nil
}

// invalidPart is an error about one label, requirement or toleration.
type invalidPart struct {
	field site.Field
	err   *field.Error

	// identity names the error and what it is about, but not the index, which a change may shift.
	identity string
}

// invalidParts returns the errors of a placement, in the API server's order.
func invalidParts(p codec.Placement) []invalidPart {
	var parts []invalidPart
	add := func(f site.Field, subject string, errs ...*field.Error) {
		for _, e := range errs {
			identity := fmt.Sprintf("%q %s %q %s", subject, e.Type, e.BadValue, e.Detail)
			parts = append(parts, invalidPart{field: f, err: e, identity: identity})
		}
	}

	for _, requirement := range p.NodeSelector.Requirements() {
		label := nodeselector.Labels{requirement.Key: requirement.Values[0]}
		add(site.NodeSelector, label.String(), label.Validate(nil)...)
	}

	affinity := shape.Affinity(p.NodeAffinity)
	affinityPath := field.NewPath(string(site.NodeAffinity))
	for _, e := range nodeselector.ValidateAffinity(p.NodeAffinity, affinityPath) {
		add(site.NodeAffinity, decode.Subject(affinity, affinityPath, e), e)
	}

	for i, t := range p.Tolerations.All() {
		// The server's message quotes the operator as it is stored, which may be empty.
		t.Operator = p.Tolerations[i].Operator

		subject := fmt.Sprintf("%q", []string{t.Key, t.Value, string(t.Effect)})
		path := field.NewPath(string(site.Tolerations)).Index(i)
		add(site.Tolerations, subject, t.Validate(path, codec.EveryFeature())...)
	}

	return parts
}
