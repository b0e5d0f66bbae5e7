package decode_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/decode"
	"tolerate.example/tolerate/internal/text/tree"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.Parse(text)
	require.Nil(t, err)
	return document.Root
}

func withoutNodes(faults decode.Faults) decode.Faults {
	for i := range faults {
		faults[i].Node = nil
	}
	return faults
}

func wrongType(path, message string) decode.Faults {
	return decode.Faults{{Field: path, Code: finding.WrongType, Message: message, Fatal: true}}
}

func TestExpect(t *testing.T) {
	for _, c := range []struct {
		name, text string
		wantType   tree.Type
		ok         bool
		faults     decode.Faults
	}{
		{"the right type", "a: x", tree.Text, true, nil},
		{"null", "a: null", tree.Text, false, nil},
		{"absent", "b: x", tree.Text, false, nil},
		{"a number for a string", "a: 1", tree.Text, false, wrongType("a", `must be a string, but is a number; quote it: "1"`)},
		{"a list for a string", "a: []", tree.Text, false, wrongType("a", "must be a string, but is a list")},
		{"a number for a list", "a: 1", tree.Array, false, wrongType("a", "must be a list, but is a number")},
	} {
		t.Run(c.name, func(t *testing.T) {
			var faults decode.Faults
			require.Equal(t, c.ok, faults.Expect(parse(t, c.text).At("a"), field.NewPath("a"), c.wantType))
			require.Equal(t, c.faults, withoutNodes(faults))
		})
	}
}

func TestFollow(t *testing.T) {
	repeated := func(fatal bool) decode.Faults {
		const message = "is given twice; kubectl keeps only the last, and a strict server refuses it"
		return decode.Faults{{Field: "spec.a.b", Code: finding.RepeatedField, Message: message, Fatal: fatal}}
	}

	for _, c := range []struct {
		name, text string
		want       string // "" for nil
		faults     decode.Faults
	}{
		{"present", "a: {b: x, c: z}", "x", nil},
		{"absent", "a: {}", "", nil},
		{"null on the way", "a: null", "", nil},
		{"null at the end", "a: {b: null}", "", nil},
		{"a list on the way", "a: [b]", "", wrongType("spec.a", "must be a map, but is a list")},
		{"repeated", "a: {b: x, b: z}", "z", repeated(true)},
		{"overriding a merge", "a: {<<: {b: x}, b: z}", "z", repeated(false)},
	} {
		t.Run(c.name, func(t *testing.T) {
			var faults decode.Faults
			got := faults.Follow(parse(t, c.text), []string{"spec"}, []string{"a", "b"})

			require.Equal(t, c.want == "", got == nil)
			require.Equal(t, c.want, got.TextAt())
			require.Equal(t, c.faults, withoutNodes(faults))
		})
	}
}

func TestFirstFatal(t *testing.T) {
	node := parse(t, "a: 1").At("a")

	var faults decode.Faults
	faults.Warn(node, nil, finding.WrongType, "is doubtful")
	require.True(t, faults[0].Warning)
	require.Nil(t, faults.FirstFatal())

	faults.Expect(node, field.NewPath("a"), tree.Array)
	faults.Expect(node, field.NewPath("b"), tree.Array)
	require.Equal(t, "a: must be a list, but is a number", faults.FirstFatal().Message())
}

func TestFaultAsErrorAndText(t *testing.T) {
	cause := errors.New("the cause")

	var faults decode.Faults
	fault := faults.Note(parse(t, "a: colr").At("a"), nil, finding.WrongType, "is %s", "unknown")
	fault.Suggestion = "color"
	fault.Cause = cause

	const want = `is unknown; did you mean "color"?`
	require.Equal(t, want, fault.Text())

	err := fault.AsError()
	require.Equal(t, want, err.Message())
	require.Equal(t, len("a: "), err.At)
	require.ErrorIs(t, err.Err, cause)
}

func TestFieldPath(t *testing.T) {
	require.Nil(t, decode.FieldPath(nil))
	require.Equal(t, "spec.jobs[2].name", decode.FieldPath([]string{"spec", "jobs", "2", "name"}).String())
}
