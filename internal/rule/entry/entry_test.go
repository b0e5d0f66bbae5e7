package entry_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
)

func word(text string) lex.Word {
	return lex.Word{Text: text}
}

// message is the text of an error, or "" for none.
func message(err *source.Error) string {
	if err == nil {
		return ""
	}

	return err.Message()
}

func TestSet(t *testing.T) {
	x := word("x")

	tests := []struct {
		name  string
		kind  entry.Kind
		field string
		want  entry.Entry
	}{
		{"key", entry.Toleration, "key", entry.Entry{Key: x, Given: []string{"key"}}},
		{"operator in capitals", entry.Toleration, "OPERATOR", entry.Entry{Operator: x, Given: []string{"operator"}}},
		{"value", entry.Taint, "Value", entry.Entry{Value: x, Given: []string{"value"}}},
		{"effect", entry.Taint, "effect", entry.Entry{Effect: x, Given: []string{"effect"}}},
		{
			"seconds as in Terraform",
			entry.Toleration,
			"toleration_seconds",
			entry.Entry{Seconds: x, Given: []string{"tolerationSeconds"}},
		},
		{"time", entry.Taint, "timeAdded", entry.Entry{Time: x, Given: []string{"timeAdded"}}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var e entry.Entry
			require.Nil(t, e.Set(tt.kind, word(tt.field), x))
			require.Equal(t, tt.want, e)
		})
	}
}

func TestSetRefuses(t *testing.T) {
	tests := []struct {
		name        string
		kind        entry.Kind
		field, want string
	}{
		{"a repeated field", entry.Toleration, "Key", `the field "key" is given twice in one toleration`},
		{"a typo", entry.Toleration, "efect", `unknown field "efect"; did you mean "effect"?`},
		{"name for key", entry.Taint, "Name", `unknown field "Name"; did you mean "key"?`},
		{"op for operator", entry.Toleration, "op", `unknown field "op"; did you mean "operator"?`},
		{"values for value", entry.Toleration, "values", `unknown field "values"; did you mean "value"?`},
		{"seconds alone", entry.Toleration, "seconds", `unknown field "seconds"; did you mean "tolerationSeconds"?`},
		{
			"a taint with an operator",
			entry.Taint,
			"op",
			`unknown field "op"; a taint has key, value, effect or timeAdded`,
		},
		{
			"a toleration with a time", entry.Toleration, "timeAdded",
			`unknown field "timeAdded"; a toleration has key, operator, value, effect or tolerationSeconds`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var e entry.Entry
			require.Nil(t, e.Set(tt.kind, word("key"), word("a")))
			require.Equal(t, tt.want, message(e.Set(tt.kind, word(tt.field), word("x"))))
		})
	}
}

func TestRead(t *testing.T) {
	tests := []struct {
		name    string
		entry   entry.Entry
		want    corev1.Toleration
		refusal string
	}{
		{
			name:  "keys and values keep their case, and the operator stays omitted",
			entry: entry.Entry{Key: word("Pool"), Value: word("Batch")},
			want:  corev1.Toleration{Key: "Pool", Value: "Batch"},
		},
		{
			name:  "keywords are respelt",
			entry: entry.Entry{Operator: word("exists"), Effect: word(" NO_SCHEDULE ")},
			want:  corev1.Toleration{Operator: "Exists", Effect: "NoSchedule"},
		},
		{
			name:    "a misspelt operator",
			entry:   entry.Entry{Operator: word("Exist")},
			refusal: `unknown operator "Exist"; did you mean "Exists"?`,
		},
		{
			name:    "an unknown effect",
			entry:   entry.Entry{Effect: word("Never")},
			refusal: `unknown effect "Never"; use NoSchedule, PreferNoSchedule or NoExecute`,
		},
		{name: "a removal", entry: entry.Entry{Effect: word("NoSchedule-")}, refusal: entry.NoRemoval},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := tt.entry.Read()
			require.Equal(t, tt.refusal, message(err))
			require.Equal(t, tt.want, got)
		})
	}
}

func TestReadSeconds(t *testing.T) {
	tests := []struct {
		name, text string
		want       int64
	}{
		{"a number", "300", 300},
		{"zero", "0", 0},
		{"zero with a unit", "0s", 0},
		{"negative", "-5", -5},
		{"a duration", "1h30m", 5400},
		{"a fraction of a minute", "0.5m", 30},
		{"longer than any duration", "9223372036854775807s", math.MaxInt64},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := entry.Entry{Seconds: word(tt.text)}
			got, err := e.Read()
			require.Nil(t, err)
			require.Equal(t, corev1.Toleration{TolerationSeconds: &tt.want}, got)
		})
	}
}

func TestReadSecondsRefuses(t *testing.T) {
	tests := []struct{ name, text, mentions, suggestion string }{
		{name: "a leading zero", text: "010", mentions: "octal", suggestion: "10"},
		{name: "a leading zero after a sign", text: "-010", mentions: "octal", suggestion: "-10"},
		{name: "only zeros", text: "-00", mentions: "octal", suggestion: "0"},
		{name: "only zeros and a unit", text: "00s", mentions: "octal", suggestion: "0s"},
		{name: "too many", text: "9223372036854775808", mentions: "do not fit 64 bits"},
		{name: "a part of a second", text: "1500ms", mentions: "not a whole number"},
		{name: "a word", text: "soon", mentions: "not a whole number"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := entry.Entry{Seconds: word(tt.text)}
			_, err := e.Read()
			require.Contains(t, message(err), tt.mentions)
			require.Equal(t, tt.suggestion, err.Suggestion)
		})
	}
}
