package toleration_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var specPath = field.NewPath("spec", "tolerations")

func TestValidateAsRecorded(t *testing.T) {
	cases := tolerationtest.ValidationCases()
	require.Len(t, cases, 1200)
	for _, c := range cases {
		errs := toleration.List{c.Toleration}.Validate(specPath, toleration.Features{})
		require.Equal(t, c.Causes, tolerationtest.Causes(errs), c.Toleration)
	}
}

func TestValidateTaintsAsRecorded(t *testing.T) {
	cases := tolerationtest.TaintCases()
	require.Len(t, cases, 300)
	for _, c := range cases {
		errs := toleration.ValidateTaints(c.Taints, field.NewPath("metadata", "taints"))
		require.Equal(t, c.Causes, tolerationtest.Causes(errs), c.Taints)
	}
}

func TestValidateBounds(t *testing.T) {
	for value, causes := range map[string]int{"0": 0, "5": 0, "-5": 0, "007": 1, "+5": 1, "-0": 1, "abc": 2, "1.5": 2, "": 2, "9223372036854775808": 1} {
		errs := toleration.Toleration{Key: "a", Operator: toleration.Gt, Value: value}.Validate(nil, allGates)
		require.Len(t, errs, causes, value)
		for _, c := range tolerationtest.Causes(errs) {
			require.Equal(t, tolerationtest.Cause{Field: "value", Type: field.ErrorTypeInvalid}, c)
		}
	}
}

func TestValidateUpdate(t *testing.T) {
	for _, b := range recorded.Behaviours(t, "update") {
		errs := toleration.List(b.Input.Tolerations).ValidateUpdate(b.Old.Tolerations, specPath)
		require.Equal(t, b.Accepted, len(errs) == 0, b.Name)
	}
	collapsed := list("team=b").ValidateUpdate(list("team=a,team=b"), specPath)
	want := []tolerationtest.Cause{{Field: "spec.tolerations", Type: field.ErrorTypeForbidden}}
	require.Equal(t, want, tolerationtest.Causes(collapsed))
}

func TestValidateUpdateListsInvalidBeforeForbidden(t *testing.T) {
	var (
		team     = corev1.Toleration{Key: "team", Value: "a"}
		gpu      = corev1.Toleration{Key: "gpu", Operator: toleration.Exists}
		badValue = corev1.Toleration{Key: "c", Operator: toleration.Exists, Value: "x"}

		forbidden = tolerationtest.Cause{Field: "spec.tolerations", Type: field.ErrorTypeForbidden}
	)
	invalid := func(path string) tolerationtest.Cause {
		return tolerationtest.Cause{Field: path, Type: field.ErrorTypeInvalid}
	}

	tests := []struct {
		name string
		next toleration.List
		want []tolerationtest.Cause
	}{
		{
			name: "one dropped and a bad one added",
			next: toleration.List{gpu, badValue},
			want: []tolerationtest.Cause{invalid("spec.tolerations[1].operator"), forbidden},
		},
		{
			name: "a bad one added is listed once",
			next: toleration.List{team, gpu, badValue},
			want: []tolerationtest.Cause{invalid("spec.tolerations[2].operator")},
		},
		{name: "two dropped give one error", want: []tolerationtest.Cause{forbidden}},
		{
			name: "an omitted operator filled in",
			next: list("team=a,gpu"),
			want: []tolerationtest.Cause{forbidden},
		},
		{name: "reordered, with Gt added", next: append(list("tier>5"), gpu, team)},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			errs := tt.next.ValidateUpdate(toleration.List{team, gpu}, specPath)
			require.Equal(t, tt.want, tolerationtest.Causes(errs))
		})
	}
}

func TestValidateUpdateWithoutAPath(t *testing.T) {
	want := []tolerationtest.Cause{{Field: "tolerations", Type: field.ErrorTypeForbidden}}
	require.Equal(t, want, tolerationtest.Causes(list("a").ValidateUpdate(list("b"), nil)))
}
