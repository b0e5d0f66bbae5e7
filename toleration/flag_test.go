package toleration_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

func TestFlagString(t *testing.T) {
	tests := []struct {
		name        string
		syntax      toleration.Syntax
		value, want string
	}{
		{"nothing, in any notation", toleration.JSON, "", ""},
		{"in the flag's notation", toleration.Fields, "a", "key=a,operator=Exists"},
		{"YAML on one line", toleration.YAML, "a", `[{"key":"a","operator":"Exists"}]`},
		{"what the notation cannot hold", toleration.Keys, "a=b", "a=b"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			value := list(tt.value)
			require.Equal(t, tt.want, toleration.NewFlag(&value, tt.syntax).String())
		})
	}
}

func TestNilFlag(t *testing.T) {
	var f *toleration.Flag
	require.Empty(t, f.String())
	require.ErrorContains(t, f.Set("a"), "no destination")
}

func TestFlagMergesIntoWhatItsDestinationHoldsNow(t *testing.T) {
	tests := []struct {
		name   string
		change func(l *toleration.List) // l is "a,b"
		want   string
	}{
		{"cleared", func(l *toleration.List) { *l = nil }, "e,b"},
		{"shortened", func(l *toleration.List) { *l = (*l)[:1] }, "a,e,b"},
		{"replaced by as many", func(l *toleration.List) { *l = list("c,d") }, "c,d,e,b"},
		{"changed in place", func(l *toleration.List) { (*l)[1].Key = "c" }, "a,c,e,b"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var l toleration.List
			f := toleration.NewFlag(&l, toleration.Auto)
			require.NoError(t, errors.Join(f.Set("a"), f.Set("b")))

			tt.change(&l)
			require.NoError(t, f.Set("e,b"))
			require.Equal(t, tt.want, l.String())
		})
	}
}

func TestFlagTakesEmptyArguments(t *testing.T) {
	var f toleration.Flag
	require.NoError(t, errors.Join(f.Set(""), f.Set(""), f.Set(""), f.Set("a")))
	require.Equal(t, "a", f.String())
}
