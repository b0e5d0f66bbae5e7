package shape_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
)

func TestFieldsAndTheirOrder(t *testing.T) {
	term := corev1.NodeSelectorTerm{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "gpu", Operator: "Exists"}},
		MatchFields: []corev1.NodeSelectorRequirement{
			{Key: "metadata.name", Operator: "In", Values: []string{"b", "a"}},
		},
	}
	const termJSON = `{"matchExpressions":[{"key":"gpu","operator":"Exists"}],` +
		`"matchFields":[{"key":"metadata.name","operator":"In","values":["b","a"]}]}`

	tests := []struct {
		name string
		node *tree.Node
		want string
	}{
		{
			name: "a toleration with every field, and zero seconds",
			node: shape.Toleration(corev1.Toleration{
				Key: "a", Operator: "Equal", Value: "b", Effect: "NoExecute", TolerationSeconds: new(int64),
			}),
			want: `{"key":"a","operator":"Equal","value":"b","effect":"NoExecute","tolerationSeconds":0}`,
		},
		{
			name: "tolerations keep their order, and lose their empty fields",
			node: shape.Tolerations([]corev1.Toleration{{Key: "b"}, {Operator: "Exists"}, {}}),
			want: `[{"key":"b"},{"operator":"Exists"},{}]`,
		},
		{
			name: "labels are sorted, and keep an empty value",
			node: shape.Labels(map[string]string{"b": "", "a": "1"}),
			want: `{"a":"1","b":""}`,
		},
		{name: "a term", node: shape.Term(term), want: termJSON},
		{name: "an empty term", node: shape.Term(corev1.NodeSelectorTerm{}), want: `{}`},
		{name: "an empty affinity", node: shape.Affinity(&corev1.NodeAffinity{}), want: `{}`},
		{
			name: "a required affinity without terms",
			node: shape.Affinity(
				&corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{}},
			),
			want: `{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[]}}`,
		},
		{
			name: "both parts of an affinity",
			node: shape.Affinity(&corev1.NodeAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
					NodeSelectorTerms: []corev1.NodeSelectorTerm{term},
				},
				PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
					{Weight: 7, Preference: term},
				},
			}),
			want: `{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[` + termJSON + `]},` +
				`"preferredDuringSchedulingIgnoredDuringExecution":[{"weight":7,"preference":` + termJSON + `}]}`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			require.Equal(t, test.want, test.node.JSON())
		})
	}
}

func TestNothingGivesNoNode(t *testing.T) {
	require.Nil(t, shape.Tolerations([]corev1.Toleration{}))
	require.Nil(t, shape.Labels(map[string]string{}))
	require.Nil(t, shape.Affinity(nil))
	require.Nil(t, shape.Optional("", tree.String))
}

func TestUsersTextIsQuoted(t *testing.T) {
	spot := corev1.Toleration{Key: "spot", Operator: "Equal", Value: "yes", Effect: "NoSchedule"}
	require.Equal(t,
		"key: \"spot\"\noperator: Equal\nvalue: \"yes\"\neffect: NoSchedule\n",
		shape.Toleration(spot).YAML())
	require.Equal(t, "\"on\": \"010\"\n", shape.Labels(map[string]string{"on": "010"}).YAML())
}
