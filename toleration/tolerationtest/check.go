package tolerationtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// generatedInputs is how many random inputs a check tries.
const generatedInputs = 2000

// generateInputs returns random inputs, which are the same on every run.
func generateInputs(draw func(*Generator) input) []input {
	g := NewGenerator(1)

	inputs := make([]input, generatedInputs)
	for i := range inputs {
		inputs[i] = draw(g)
	}
	return inputs
}

// TestMatcher checks a function that says whether tolerations let a pod be scheduled onto
// a node with the given taints. A PreferNoSchedule taint never stops a pod.
//
// It tries the recorded cases and generated ones. All of them are valid, and none has Gt
// or Lt. The error shows the smallest input found on which the function disagrees with the
// scheduler, or panics.
func TestMatcher(admits func(tolerations []corev1.Toleration, taints []corev1.Taint) bool) error {
	var inputs []input
	for _, c := range MatchCases() {
		inputs = append(inputs, input{tolerations: c.Tolerations, taints: c.Taints})
	}
	inputs = append(inputs, generateInputs(func(g *Generator) input {
		return input{tolerations: g.Tolerations(), taints: g.Taints()}
	})...)

	blocks := func(t corev1.Taint) bool { return t.Effect != toleration.PreferNoSchedule }
	return smallestFailure(inputs, func(in input) string {
		if !in.valid() {
			return ""
		}

		want := !slices.ContainsFunc(in.tolerations.Untolerated(in.taints), blocks)
		subject := fmt.Sprintf("tolerations %s against taints %s", show(in.tolerations), show(in.taints))
		return guarded(subject, func() string {
			if got := admits(in.tolerations.Clone(), slices.Clone(in.taints)); got != want {
				return fmt.Sprintf("got %t, but the scheduler says %t", got, want)
			}
			return ""
		})
	})
}

// TestValidator checks a function that validates a toleration. The function must return an
// error exactly when an API server with the default feature gates does.
//
// The error shows the smallest input found on which the function disagrees, or panics. To
// check the fields and types of your errors too, use [ValidationCases].
func TestValidator(validate func(corev1.Toleration) error) error {
	var inputs []input
	for _, c := range ValidationCases() {
		inputs = append(inputs, input{tolerations: toleration.List{c.Toleration}})
	}

	return smallestFailure(inputs, func(in input) string {
		// Shrinking may drop the only entry.
		if len(in.tolerations) == 0 {
			return ""
		}

		serverErrs := in.tolerations.Validate(nil, toleration.Features{})
		return guarded("toleration "+show(in.tolerations), func() string {
			err := validate(*in.tolerations[0].DeepCopy())
			if err == nil && len(serverErrs) > 0 {
				return "accepted, but the API server refuses it: " + serverErrs[0].ErrorBody()
			}
			if err != nil && len(serverErrs) == 0 {
				return "refused, but the API server accepts it: " + err.Error()
			}
			return ""
		})
	})
}

// TestParser checks that a function reads a notation as [toleration.Syntax.Parse]
// does. It tries generated lists printed in that notation, without Gt or Lt, and
// then the [NotationCases] for it, which for Auto include every forgiven
// spelling. The error shows the smallest text found on which the function
// disagrees, or panics.
func TestParser(s toleration.Syntax, parse func(text string) ([]corev1.Toleration, error)) error {
	// Only an unknown syntax refuses the empty text.
	if _, err := s.Parse(""); err != nil {
		return err
	}

	inputs := generateInputs(func(g *Generator) input { return input{tolerations: g.Tolerations()} })
	err := smallestFailure(inputs, func(in input) string {
		// A list that the notation cannot express gives no text to try.
		text, err := s.Format(in.tolerations)
		if err != nil || len(in.tolerations) == 0 {
			return ""
		}
		return compareParsers(s, parse, text)
	})
	if err != nil {
		return err
	}

	// These texts cannot be shrunk, so the shortest are tried first.
	cases := NotationCases()
	slices.SortStableFunc(cases, func(a, b NotationCase) int { return cmp.Compare(len(a.Input), len(b.Input)) })
	for _, c := range cases {
		if c.Subject != OfTolerations || c.Syntax != s {
			continue
		}
		if complaint := compareParsers(s, parse, c.Input); complaint != "" {
			return errors.New(complaint)
		}
	}
	return nil
}

// compareParsers says how parse differs from this module's parser on a text, or returns "".
func compareParsers(s toleration.Syntax, parse func(string) ([]corev1.Toleration, error), text string) string {
	want, refusal := s.Parse(text)

	return guarded(fmt.Sprintf("text %q", text), func() string {
		got, err := parse(text)
		switch {
		case err == nil && refusal != nil:
			return fmt.Sprintf("got %s, but want an error: %v", show(got), refusal)
		case err != nil && refusal == nil:
			return fmt.Sprintf("got the error %q, but want %s", err, show(want))
		case err == nil && !want.Equal(got):
			return fmt.Sprintf("got %s, but want %s", show(got), show(want))
		default:
			return ""
		}
	})
}

// guarded runs a test that calls the user's function, and returns a complaint or "".
// It puts the subject before the complaint, and turns a panic into one.
func guarded(subject string, test func() string) (complaint string) {
	defer func() {
		if r := recover(); r != nil {
			complaint = fmt.Sprintf("%s: panic: %v", subject, r)
		}
	}()

	complaint = test()
	if complaint == "" {
		return ""
	}
	return subject + ": " + complaint
}

// show prints JSON, which unlike String tells an omitted operator from Equal.
func show[T corev1.Toleration | corev1.Taint](items []T) string {
	// A nil slice would print as null.
	if items == nil {
		items = []T{}
	}

	text, err := json.Marshal(items)
	must(err)
	return string(text)
}
