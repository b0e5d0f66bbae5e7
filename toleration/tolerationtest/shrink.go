package tolerationtest

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// input is what a check hands to the function under test.
type input struct {
	tolerations toleration.List
	taints      []corev1.Taint
	added       []corev1.Taint // what a merge adds to the taints
}

// valid reports whether a default API server accepts all of the input. Shrinking
// can make it invalid, and a function owes no particular answer to that.
func (in input) valid() bool {
	return len(in.tolerations.Validate(nil, toleration.Features{})) == 0 &&
		len(toleration.ValidateTaints(in.taints, nil)) == 0 &&
		len(toleration.ValidateTaints(in.added, nil)) == 0
}

// compareSize orders inputs by their number of entries, and then by the length of their text.
func compareSize(a, b input) int {
	return cmp.Or(cmp.Compare(a.entries(), b.entries()), cmp.Compare(a.textLength(), b.textLength()))
}

func (in input) entries() int {
	return len(in.tolerations) + len(in.taints) + len(in.added)
}

func (in input) textLength() int {
	return len(show(in.tolerations)) + len(show(in.taints)) + len(show(in.added))
}

// smallestFailure shrinks the first few inputs that draw a complaint, and returns
// the complaint about the smallest result. complain returns "" if all is well.
func smallestFailure(inputs []input, complain func(input) string) error {
	// One failure settles the verdict. More only help to find a small example.
	const enough = 20

	var failing []input
	for _, in := range inputs {
		if complain(in) != "" {
			failing = append(failing, shrink(in, complain))
		}
		if len(failing) == enough {
			break
		}
	}

	if len(failing) == 0 {
		return nil
	}
	return errors.New(complain(slices.MinFunc(failing, compareSize)))
}

// shrink simplifies a failing input, step by step, for as long as it still fails.
func shrink(in input, complain func(input) string) input {
	for _, candidate := range in.simpler() {
		if compareSize(candidate, in) < 0 && complain(candidate) != "" {
			return shrink(candidate, complain)
		}
	}
	return in
}

// simpler returns the inputs that have one entry dropped, or one field cut down.
func (in input) simpler() []input {
	taintCuts := []func(*corev1.Taint){
		func(t *corev1.Taint) { t.Value = "" },
		func(t *corev1.Taint) { t.Key = t.Key[:min(len(t.Key), 1)] },
	}
	tolerationCuts := []func(*corev1.Toleration){
		func(t *corev1.Toleration) { t.TolerationSeconds = nil },
		func(t *corev1.Toleration) { t.Effect = "" },
		func(t *corev1.Toleration) { t.Value = "" },
		func(t *corev1.Toleration) { t.Key = "" },
		func(t *corev1.Toleration) { t.Key = "a" },
		func(t *corev1.Toleration) { t.Value = "a" },
		func(t *corev1.Toleration) { t.Operator = "" },
	}

	var all []input
	for _, taints := range simplerLists(in.taints, taintCuts) {
		all = append(all, input{tolerations: in.tolerations, taints: taints, added: in.added})
	}
	for _, added := range simplerLists(in.added, taintCuts) {
		all = append(all, input{tolerations: in.tolerations, taints: in.taints, added: added})
	}
	for _, tolerations := range simplerLists(in.tolerations, tolerationCuts) {
		all = append(all, input{tolerations: tolerations, taints: in.taints, added: in.added})
	}
	return all
}

// simplerLists returns the copies of a list that lack one entry, or have one cut made to one entry.
func simplerLists[Entry any](list []Entry, cuts []func(*Entry)) [][]Entry {
	var all [][]Entry
	for i := range list {
		all = append(all, slices.Delete(slices.Clone(list), i, i+1))
		for _, cut := range cuts {
			copied := slices.Clone(list)
			cut(&copied[i])
			all = append(all, copied)
		}
	}
	return all
}
