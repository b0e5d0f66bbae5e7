package toleration_test

import (
	"testing"

	"github.com/stretchr/testify/require"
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
		require.Equal(t, c.Causes, tolerationtest.Causes(toleration.List{c.Toleration}.Validate(specPath, toleration.Features{})), c.Toleration)
	}
}

func TestValidateTaintsAsRecorded(t *testing.T) {
	cases := tolerationtest.TaintCases()
	require.Len(t, cases, 300)
	for _, c := range cases {
		require.Equal(t, c.Causes, tolerationtest.Causes(toleration.ValidateTaints(c.Taints, field.NewPath("metadata", "taints"))), c.Taints)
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
	require.Equal(t, []tolerationtest.Cause{{Field: "spec.tolerations", Type: field.ErrorTypeForbidden}}, tolerationtest.Causes(collapsed))
}
