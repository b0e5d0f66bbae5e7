package wellknown_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
)

func TestIsEffect(t *testing.T) {
	tests := []struct {
		name, text string
		want       bool
	}{
		{name: "as the API spells it", text: "PreferNoSchedule", want: true},
		{name: "in lower case", text: "noexecute", want: true},
		{name: "as the clouds spell it", text: "NO_SCHEDULE", want: true},
		{name: "a typo", text: "NoSchedul"},
		{name: "the effect of a device's taint", text: "None"},
		{name: "empty"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, wellknown.IsEffect(tt.text))
		})
	}
}

func TestRenamed(t *testing.T) {
	tests := []struct {
		name, key, replacement string
		deprecated             bool
	}{
		{name: "renamed", key: "beta.kubernetes.io/os", replacement: "kubernetes.io/os", deprecated: true},
		{name: "the master role", key: wellknown.Master, replacement: wellknown.ControlPlane, deprecated: true},
		{name: "dropped", key: "app.kubernetes.io/created-by", deprecated: true},
		{name: "current", key: "kubernetes.io/os"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			replacement, deprecated := wellknown.Renamed(tt.key)
			require.Equal(t, tt.replacement, replacement)
			require.Equal(t, tt.deprecated, deprecated)
		})
	}
}

// Messages list the words in this order.
func TestVocabularies(t *testing.T) {
	require.Equal(t, []corev1.TaintEffect{"NoSchedule", "PreferNoSchedule", "NoExecute"}, wellknown.Effects())
	require.Equal(t, []corev1.TolerationOperator{"Equal", "Exists", "Gt", "Lt"}, wellknown.Operators())
}
