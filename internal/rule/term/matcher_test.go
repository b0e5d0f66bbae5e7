package term_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/testkit/law"
)

func TestMatcher(t *testing.T) {
	tests := []struct {
		name     string
		term     corev1.NodeSelectorTerm
		nameless bool
		want     bool
	}{
		{name: "an empty term"},
		{name: "a term that does not parse", term: law.Term("zone NotIn")},
		{name: "every requirement holds", term: law.Term("zone Exists", "gen Exists"), want: true},
		{name: "one requirement fails", term: law.Term("zone Exists", "gpu Exists")},

		{name: "In, listed", term: law.Term("zone In c b"), want: true},
		{name: "In, not listed", term: law.Term("zone In a")},
		{name: "In, among many values", term: law.Term("zone In j i h g f e d c b"), want: true},
		{name: "In, not among many values", term: law.Term("zone In j i h g f e d c a")},
		{name: "In the empty value needs the label", term: law.Term("gpu In ")},
		{name: "NotIn, listed", term: law.Term("zone NotIn b")},
		{name: "NotIn, not listed", term: law.Term("zone NotIn a"), want: true},
		{name: "NotIn the empty value, without the label", term: law.Term("gpu NotIn "), want: true},
		{name: "DoesNotExist, absent", term: law.Term("gpu DoesNotExist"), want: true},
		{name: "DoesNotExist, present", term: law.Term("zone DoesNotExist")},

		{name: "Gt, above", term: law.Term("gen Gt 4"), want: true},
		{name: "Gt, at the bound", term: law.Term("gen Gt 5")},
		{name: "Lt, below", term: law.Term("gen Lt 6"), want: true},
		{name: "Lt, at the bound", term: law.Term("gen Lt 5")},
		{name: "Lt, on a word", term: law.Term("zone Lt 1")},
		{name: "Lt, without the label", term: law.Term("gpu Lt 1")},

		{name: "the node's name", term: law.Term("field metadata.name In n1"), want: true},
		{name: "another node's name", term: law.Term("field metadata.name In n2")},
		{name: "not the node's name", term: law.Term("field metadata.name NotIn n1")},
		{name: "not another node's name", term: law.Term("field metadata.name NotIn n2"), want: true},
		{name: "an unknown field is empty", term: law.Term("field zone In "), want: true},
		{
			name:     "a node without a name passes any field",
			term:     law.Term("field metadata.name In n2"),
			nameless: true,
			want:     true,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			node := &corev1.Node{}
			node.Labels = map[string]string{"zone": "b", "gen": "05"}
			if !test.nameless {
				node.Name = "n1"
			}

			matcher := term.NewMatcher(test.term)
			require.Equal(t, test.want, matcher.Matches(node))
			require.Zero(t, testing.AllocsPerRun(1, func() { matcher.Matches(node) }))

			if upstream, err := term.Compile(test.term); err == nil {
				require.Equal(t, test.want, upstream.Match(node), "component-helpers")
			}
		})
	}
}

func TestBound(t *testing.T) {
	tests := []struct {
		name   string
		values []string
		want   int64
		valid  bool
	}{
		{name: "leading zeros are not octal", values: []string{"010"}, want: 10, valid: true},
		{name: "a plus", values: []string{"+5"}, want: 5, valid: true},
		{name: "a minus", values: []string{"-5"}, want: -5, valid: true},
		{name: "two signs", values: []string{"+-5"}},
		{name: "too large", values: []string{"9223372036854775808"}},
		{name: "a word", values: []string{"x"}},
		{name: "no value"},
		{name: "two values", values: []string{"1", "1"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, valid := term.Bound(test.values)
			require.Equal(t, test.valid, valid)
			if valid {
				require.Equal(t, test.want, got)
			}
		})
	}
}
