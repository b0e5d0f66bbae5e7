package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestScalarsGoByYAML11(t *testing.T) {
	for _, c := range []struct {
		written  string
		wantType Type
		wantName string
	}{
		{"", Null, "null"},
		{"~", Null, "null"},
		{"yes", Boolean, "true"},
		{"Off", Boolean, "false"},
		{"'yes'", Text, "yes"},
		{"word", Text, "word"},
		{"010", Number, "8"},
		{"0x1F", Number, "31"},
		{"-0x1F", Number, "-31"},
		{"0b-11", Number, "-3"},
		{"1__000", Number, "1000"},
		{"18446744073709551615", Number, "18446744073709551615"},
		{"+1.50", Number, "1.5"},
		{".5", Number, "0.5"},
		{"._5", Text, "._5"},
		{"_5", Text, "_5"},
		{"1e20", Number, "100000000000000000000"},
		{"1e21", Number, "1e+21"},
		{"+.INF", Number, ".inf"},
		{"+inf", Text, "+inf"},
		{"0x1p2", Text, "0x1p2"},
		{"1.2.3", Text, "1.2.3"},
		{"2001-01-01", Text, "2001-01-01"},
		{"!!str 1", Text, "1"},
		{"!!int '1'", Number, "1"},
		{"!!binary aGk=", Text, "hi"},
		{"!!binary not-base64", Text, "not-base64"},
		{"aGk=", Text, "aGk="},
		{"[]", Array, ""},
		{"{}", Object, ""},
	} {
		t.Run(c.written, func(t *testing.T) {
			n := root(t, "a: "+c.written).At("a")
			require.Equal(t, c.wantType, n.Type())
			require.Equal(t, c.wantName, n.Name())
		})
	}
}

func TestScalarQuestions(t *testing.T) {
	type answers struct{ isNull, isEmpty, isTrue, isInt bool }

	for _, c := range []struct {
		written string
		want    answers
	}{
		{"", answers{isNull: true, isEmpty: true}},
		{"null", answers{isNull: true, isEmpty: true}},
		{"[]", answers{isEmpty: true}},
		{"[1]", answers{}},
		{"''", answers{}},
		{"on", answers{isTrue: true}},
		{"off", answers{}},
		{"'true'", answers{}},
		{"1e3", answers{isInt: true}},
		{"1.5", answers{}},
		{"'1'", answers{}},
	} {
		t.Run(c.written, func(t *testing.T) {
			n := root(t, c.written)
			got := answers{isNull: n.IsNull(), isEmpty: n.IsEmpty(), isTrue: n.IsTrue()}
			if n != nil {
				_, got.isInt = n.Int()
			}
			require.Equal(t, c.want, got)
		})
	}
}
