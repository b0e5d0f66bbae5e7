package tolerationtest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func TestTaintParserCatchesSlips(t *testing.T) {
	require.NoError(t, tolerationtest.TestTaintParser(toleration.ParseTaint))
	needsValue := func(text string) (corev1.Taint, error) {
		rest := strings.SplitN(text, "=", 2)[1]
		return toleration.ParseTaint(strings.TrimSuffix(text, rest) + rest)
	}
	require.ErrorContains(t, tolerationtest.TestTaintParser(needsValue), "panic")
	trusting := func(text string) (corev1.Taint, error) {
		head, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(head, "=")
		return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}, nil
	}
	require.ErrorContains(t, tolerationtest.TestTaintParser(trusting), "but want an error")
}

func TestTaintMergeCatchesSlips(t *testing.T) {
	require.NoError(t, tolerationtest.TestTaintMerge(func(have, add []corev1.Taint) []corev1.Taint {
		return append(add, toleration.Taints(have).Without(add)...)
	}))
	for name, merge := range map[string]func(have, add []corev1.Taint) []corev1.Taint{
		"appends":             func(have, add []corev1.Taint) []corev1.Taint { return append(have, add...) },
		"keeps the old value": func(have, add []corev1.Taint) []corev1.Taint { return toleration.Taints(add).Merge(have) },
		"goes by the key": func(have, add []corev1.Taint) []corev1.Taint {
			return append(slices.DeleteFunc(have, func(t corev1.Taint) bool { return toleration.Taints(add).Has(corev1.Taint{Key: t.Key}) }), add...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := tolerationtest.TestTaintMerge(merge)
			require.Error(t, err)
			subject, _, _ := strings.Cut(err.Error(), ": got")
			require.Equal(t, 2, strings.Count(subject, "effect"), "one taint on each side is enough: %v", err)
		})
	}
}
