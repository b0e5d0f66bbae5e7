package tolerationtest

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// input is what a check hands to the function under test.
type input struct {
	tolerations toleration.List
	taints      []corev1.Taint
	added       []corev1.Taint // to taints, by a merge
}

func (in input) valid() bool {
	return len(in.tolerations.Validate(nil, toleration.Features{})) == 0 &&
		len(toleration.ValidateTaints(in.taints, nil)) == 0 && len(toleration.ValidateTaints(in.added, nil)) == 0
}

// size counts entries first, and their text second.
func (in input) size() int {
	return (len(in.tolerations)+len(in.taints)+len(in.added))<<20 + len(show(in.tolerations)) + len(show(in.taints)) + len(show(in.added))
}

// smallest shrinks the first few inputs that draw a complaint, and returns the
// complaint about the smallest result.
func smallest(inputs []input, complain func(input) string) error {
	const tries = 20
	var failing []input
	for _, in := range inputs {
		if len(failing) < tries && complain(in) != "" {
			failing = append(failing, shrink(in, complain))
		}
	}
	if len(failing) == 0 {
		return nil
	}
	return errors.New(complain(slices.MinFunc(failing, func(a, b input) int { return a.size() - b.size() })))
}

func shrink(in input, complain func(input) string) input {
	for _, candidate := range in.simpler() {
		if candidate.size() < in.size() && complain(candidate) != "" {
			return shrink(candidate, complain)
		}
	}
	return in
}

// simpler returns the input with one entry dropped, or one field cut down.
func (in input) simpler() (all []input) {
	for _, taints := range simplerTaints(in.taints) {
		all = append(all, input{in.tolerations, taints, in.added})
	}
	for _, added := range simplerTaints(in.added) {
		all = append(all, input{in.tolerations, in.taints, added})
	}
	for i := range in.tolerations {
		all = append(all, input{slices.Delete(slices.Clone(in.tolerations), i, i+1), in.taints, in.added})
		for _, cut := range []func(*corev1.Toleration){
			func(t *corev1.Toleration) { t.TolerationSeconds = nil },
			func(t *corev1.Toleration) { t.Effect = "" },
			func(t *corev1.Toleration) { t.Value = "" },
			func(t *corev1.Toleration) { t.Key = "" },
			func(t *corev1.Toleration) { t.Key = "a" },
			func(t *corev1.Toleration) { t.Value = "a" },
			func(t *corev1.Toleration) { t.Operator = "" },
		} {
			tolerations := slices.Clone(in.tolerations)
			cut(&tolerations[i])
			all = append(all, input{tolerations, in.taints, in.added})
		}
	}
	return all
}

func simplerTaints(have []corev1.Taint) (all [][]corev1.Taint) {
	for i := range have {
		all = append(all, slices.Delete(slices.Clone(have), i, i+1))
		for _, cut := range []func(*corev1.Taint){
			func(t *corev1.Taint) { t.Value = "" },
			func(t *corev1.Taint) { t.Key = t.Key[:min(len(t.Key), 1)] },
		} {
			taints := slices.Clone(have)
			cut(&taints[i])
			all = append(all, taints)
		}
	}
	return all
}
