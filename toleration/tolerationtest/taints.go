package tolerationtest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// TestTaintParser checks that a function reads one taint as "kubectl taint" does:
// key[=value]:Effect, with a valid key, value and effect. The error shows the
// smallest text found on which the function disagrees, or panics.
func TestTaintParser(parse func(text string) (corev1.Taint, error)) error {
	inputs := generateInputs(func(g *Generator) input { return input{taints: []corev1.Taint{g.Taint()}} })
	err := smallestFailure(inputs, func(in input) string {
		if len(in.taints) == 0 || !in.valid() {
			return ""
		}

		// A taint without a value has two spellings: key:Effect and key=:Effect.
		taint := in.taints[0]
		return cmp.Or(
			expectTaint(parse, toleration.FormatTaint(taint), taint),
			expectTaint(parse, taint.Key+"="+taint.Value+":"+string(taint.Effect), taint),
		)
	})
	if err != nil {
		return err
	}

	for _, text := range badTaints() {
		if complaint := expectRefusal(parse, text); complaint != "" {
			return errors.New(complaint)
		}
	}
	return nil
}

// expectTaint complains unless parse reads the text as want.
func expectTaint(parse func(string) (corev1.Taint, error), text string, want corev1.Taint) string {
	wanted := toleration.Taints{want}

	return guarded(fmt.Sprintf("text %q", text), func() string {
		got, err := parse(text)
		if err != nil {
			return fmt.Sprintf("got the error %q, but want %s", err, show(wanted))
		}
		if !wanted.Equal(toleration.Taints{got}) {
			return fmt.Sprintf("got %s, but want %s", show([]corev1.Taint{got}), show(wanted))
		}
		return ""
	})
}

// expectRefusal complains unless parse returns an error for the text.
func expectRefusal(parse func(string) (corev1.Taint, error), text string) string {
	return guarded(fmt.Sprintf("text %q", text), func() string {
		if got, err := parse(text); err == nil {
			return fmt.Sprintf("got %s, but want an error", show([]corev1.Taint{got}))
		}
		return ""
	})
}

// badTaints returns texts that kubectl and [toleration.ParseTaint] both refuse.
func badTaints() []string {
	return []string{
		"", "a", "a:", "a=b", "a=b:", "a:Never", ":NoSchedule", "=b:NoSchedule", "-a:NoSchedule",
		"a=b!:NoSchedule", "a=b=c:NoSchedule", "a/b/c:NoSchedule", "a:b:NoSchedule", "a:NoExecute:5",
		"a=" + strings.Repeat("b", 64) + ":NoSchedule",
	}
}

// TestTaintMerge checks a function that adds taints to a node's, as "kubectl taint
// --overwrite" does: one with the same key and effect is replaced, and all others
// stay. Order does not count. The error shows the smallest input found on which
// the function disagrees, or panics.
func TestTaintMerge(merge func(have, add []corev1.Taint) []corev1.Taint) error {
	inputs := generateInputs(func(g *Generator) input { return input{taints: g.Taints(), added: g.Taints()} })

	return smallestFailure(inputs, func(in input) string {
		if !in.valid() {
			return ""
		}

		want := toleration.Taints(in.taints).Merge(in.added)
		return guarded(fmt.Sprintf("adding %s to %s", show(in.added), show(in.taints)), func() string {
			// The lengths show a taint that is there twice.
			got := merge(slices.Clone(in.taints), slices.Clone(in.added))
			if len(got) != len(want) || !want.Equal(got) {
				return fmt.Sprintf("got %s, but want %s", show(got), show(want))
			}
			return ""
		})
	})
}
