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
	compare := func(text string, want corev1.Taint, valid bool) string {
		return guarded(fmt.Sprintf("text %q", text), func() string {
			switch got, err := parse(text); {
			case err == nil && !valid:
				return fmt.Sprintf("got %s, but want an error", show([]corev1.Taint{got}))
			case err != nil && valid:
				return fmt.Sprintf("got the error %q, but want %s", err, show([]corev1.Taint{want}))
			case err == nil && !(toleration.Taints{got}).Equal(toleration.Taints{want}):
				return fmt.Sprintf("got %s, but want %s", show([]corev1.Taint{got}), show([]corev1.Taint{want}))
			}
			return ""
		})
	}
	var inputs []input
	for g, i := NewGenerator(1), 0; i < generated; i++ {
		inputs = append(inputs, input{taints: []corev1.Taint{g.Taint()}})
	}
	err := smallest(inputs, func(in input) string {
		if len(in.taints) == 0 || !in.valid() {
			return ""
		}
		t := in.taints[0]
		return cmp.Or(compare(toleration.FormatTaint(t), t, true), compare(t.Key+"="+t.Value+":"+string(t.Effect), t, true))
	})
	for _, text := range badTaints {
		if complaint := compare(text, corev1.Taint{}, false); err == nil && complaint != "" {
			return errors.New(complaint)
		}
	}
	return err
}

// badTaints are refused by kubectl and by [toleration.ParseTaint] alike.
var badTaints = []string{
	"", "a", "a:", "a=b", "a=b:", "a:Never", ":NoSchedule", "=b:NoSchedule", "-a:NoSchedule", "a=b!:NoSchedule", "a=b=c:NoSchedule",
	"a/b/c:NoSchedule", "a:b:NoSchedule", "a:NoExecute:5", "a=" + strings.Repeat("b", 64) + ":NoSchedule",
}

// TestTaintMerge checks a function that adds taints to a node's, as "kubectl taint
// --overwrite" does: one with the same key and effect is replaced, and all others
// stay. Order does not count. The error shows the smallest input found on which
// the function disagrees, or panics.
func TestTaintMerge(merge func(have, add []corev1.Taint) []corev1.Taint) error {
	var inputs []input
	for g, i := NewGenerator(1), 0; i < generated; i++ {
		inputs = append(inputs, input{taints: g.Taints(), added: g.Taints()})
	}
	return smallest(inputs, func(in input) string {
		if !in.valid() {
			return ""
		}
		want := toleration.Taints(in.taints).Merge(in.added)
		return guarded(fmt.Sprintf("adding %s to %s", show(in.added), show(in.taints)), func() string {
			if got := merge(slices.Clone(in.taints), slices.Clone(in.added)); len(got) != len(want) || !want.Equal(got) {
				return fmt.Sprintf("got %s, but want %s", show(got), show(want))
			}
			return ""
		})
	})
}
