package taintmatch_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
)

func TestMatches(t *testing.T) {
	tests := []struct {
		name       string
		toleration corev1.Toleration
		value      string // of a NoSchedule taint with the key "a"
		want       bool
	}{
		{"the same value", corev1.Toleration{Key: "a", Operator: "Equal", Value: "x"}, "x", true},
		{"an omitted operator is Equal", corev1.Toleration{Key: "a", Value: "x"}, "x", true},
		{"another value", corev1.Toleration{Key: "a", Value: "x"}, "y", false},
		{"an empty value is no wildcard", corev1.Toleration{Key: "a"}, "x", false},
		{"any value", corev1.Toleration{Key: "a", Operator: "Exists"}, "x", true},
		{"any key", corev1.Toleration{Operator: "Exists"}, "x", true},
		{"any key, with the effect", corev1.Toleration{Operator: "Exists", Effect: "NoSchedule"}, "x", true},
		{"a key in another case", corev1.Toleration{Key: "A", Operator: "Exists"}, "x", false},
		{"the same effect", corev1.Toleration{Key: "a", Value: "x", Effect: "NoSchedule"}, "x", true},
		{"another effect", corev1.Toleration{Key: "a", Value: "x", Effect: "NoExecute"}, "x", false},
		{"an unknown operator", corev1.Toleration{Key: "a", Operator: "In", Value: "x"}, "x", false},
		{"above a lower bound", corev1.Toleration{Key: "a", Operator: "Gt", Value: "5"}, "6", true},
		{"at a lower bound", corev1.Toleration{Key: "a", Operator: "Gt", Value: "5"}, "5", false},
		{"below an upper bound", corev1.Toleration{Key: "a", Operator: "Lt", Value: "5"}, "4", true},
		{"at an upper bound", corev1.Toleration{Key: "a", Operator: "Lt", Value: "5"}, "5", false},
		{"a bound that is no number", corev1.Toleration{Key: "a", Operator: "Gt", Value: "x"}, "5", false},
		{"a value that is no number", corev1.Toleration{Key: "a", Operator: "Lt", Value: "5"}, "x", false},
		{"a value with a leading zero", corev1.Toleration{Key: "a", Operator: "Gt", Value: "5"}, "010", false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			taint := corev1.Taint{Key: "a", Value: tt.value, Effect: "NoSchedule"}
			require.Equal(t, tt.want, taintmatch.Matches(&tt.toleration, &taint))

			index := taintmatch.NewIndex([]corev1.Toleration{tt.toleration})
			require.Equal(t, tt.want, index.Find(taint) == 0, "the index must agree")
		})
	}
}

func TestInteger(t *testing.T) {
	tests := []struct {
		name, text           string
		canonical, isInteger bool
		want                 int64
	}{
		{name: "zero", text: "0", canonical: true, isInteger: true},
		{name: "positive", text: "50", canonical: true, isInteger: true, want: 50},
		{name: "negative", text: "-5", canonical: true, isInteger: true, want: -5},
		{name: "past 64 bits", text: "9223372036854775808", canonical: true},
		{name: "a leading zero", text: "07"},
		{name: "minus zero", text: "-0"},
		{name: "a plus sign", text: "+5"},
		{name: "a sign alone", text: "-"},
		{name: "empty"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.canonical, taintmatch.IsCanonical(tt.text))

			got, ok := taintmatch.Integer(tt.text)
			require.Equal(t, tt.isInteger, ok)
			if ok {
				require.Equal(t, tt.want, got)
			}
		})
	}
}

func TestTheFirstMatchIsFound(t *testing.T) {
	list := []corev1.Toleration{
		0: {Key: "a", Operator: "Gt", Value: "7"},
		1: {Key: "a", Operator: "Gt", Value: "9"},
		2: {Key: "a", Value: "5"},
		3: {Key: "a", Operator: "Gt", Value: "3"},
		4: {Key: "b", Operator: "Lt", Value: "5"},
		5: {Key: "b", Operator: "Lt", Value: "1"},
		6: {Key: "b", Operator: "Lt", Value: "2"},
		7: {Operator: "Exists", Effect: "NoExecute"},
		8: {Key: "c", Operator: "Exists"},
		9: {Key: "c", Operator: "Exists"},
	}

	tests := []struct {
		name  string
		taint corev1.Taint
		want  int
	}{
		{name: "past every bound", taint: corev1.Taint{Key: "a", Value: "10"}, want: 0},
		{name: "past the first bound, but not the second", taint: corev1.Taint{Key: "a", Value: "8"}, want: 0},
		{name: "past the last bound only", taint: corev1.Taint{Key: "a", Value: "7"}, want: 3},
		{name: "a value before a bound", taint: corev1.Taint{Key: "a", Value: "5"}, want: 2},
		{name: "past no bound", taint: corev1.Taint{Key: "a", Value: "3"}, want: taintmatch.NoMatch},
		{name: "a loose bound hides tight ones", taint: corev1.Taint{Key: "b", Value: "4"}, want: 4},
		{name: "a wildcard before a key", taint: corev1.Taint{Key: "c", Effect: "NoExecute"}, want: 7},
		{name: "the first of two twins", taint: corev1.Taint{Key: "c", Effect: "NoSchedule"}, want: 8},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.want, taintmatch.NewIndex(list).Find(tt.taint), "index")
			require.Equal(t, tt.want, taintmatch.NewFinder(list, 1).Find(&tt.taint), "finder with a loop")

			long := slices.Repeat(list, 4)
			require.Equal(t, tt.want, taintmatch.NewFinder(long, 100).Find(&tt.taint), "finder with an index")
		})
	}
}

func TestAnIndexHasOnlyWhatWasPrepended(t *testing.T) {
	index := taintmatch.EmptyIndex([]corev1.Toleration{{Key: "a"}, {Key: "a"}})
	taint := corev1.Taint{Key: "a"}
	require.Equal(t, taintmatch.NoMatch, index.Find(taint))

	index.Prepend(1)
	require.Equal(t, 1, index.Find(taint))

	index.Prepend(0)
	require.Equal(t, 0, index.Find(taint))
}

func TestAFinderBuildsAnIndexOnlyForManyOfBoth(t *testing.T) {
	tests := []struct {
		name            string
		entries, taints int
		allocates       bool
	}{
		{name: "few entries", entries: 32, taints: 100},
		{name: "few taints", entries: 100, taints: 32},
		{name: "many of both", entries: 33, taints: 33, allocates: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			list := make([]corev1.Toleration, tt.entries)
			allocations := testing.AllocsPerRun(10, func() { taintmatch.NewFinder(list, tt.taints) })
			require.Equal(t, tt.allocates, allocations > 0)
		})
	}
}
