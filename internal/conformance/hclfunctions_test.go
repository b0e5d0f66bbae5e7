package conformance

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Every function that we read is called with every sort of argument, here and in OpenTofu.
func TestHCLFunctionsAgreeWithTofu(t *testing.T) {
	arguments := []string{
		`null`,
		`true`,
		`0`,
		`1`,
		`010`,
		`1.50`,
		`-3e2`,
		`""`,
		`"x"`,
		`"010"`,
		`"1.50"`,
		`"+5"`,
		`".5"`,
		`"5."`,
		`"1e3"`,
		`" 1"`,
		`"0x10"`,
		`"1_0"`,
		`"1/2"`,
		`"true"`,
		`"True"`,
		`"1"`,
		`"0"`,
		`"yes"`,
		`[]`,
		`{}`,
		`tonumber("07")`,
		`tostring(07)`,
		`["b", "a", "b", "B", "a.b", 1]`,
		`[{ key = "a" }, "b"]`,
		`{ b = 1, a = true, c = "x" }`,
		`{ b = 1, a = true }`,
		`{ a = { key = "a" }, b = { key = "b", s = 1 } }`,
		`[{ s = 10 }, { s = 9 }, { s = null }, { s = 100 }, { s = 9 }]`,
		`[{ s = 10 }, { s = "9" }, { s = 100 }]`,
		`[{ s = 10 }, { s = tostring(null) }, { s = 100 }]`,
		`[{ s = 1 }, { s = true }]`,
		`[{ key = "a", value = "z" }, { key = "b" }, { key = "a" }, { key = "c", effect = "x", s = 5 }, { key = "b" }]`,
	}
	for _, list := range generatedLists(40)[2:] {
		arguments = append(arguments, must(toleration.HCL.Format(list)))
	}

	var calls, tries []string
	for _, function := range []string{"jsonencode", "yamlencode", "tolist", "toset", "tomap", "tostring", "tonumber", "tobool"} {
		for _, argument := range arguments {
			calls = append(calls, function+"("+argument+")")
			tries = append(tries, fmt.Sprintf("try([%s(%s)], [])", function, argument))
		}
	}

	f := newFolder(t, map[string]string{"main.tf": "locals {\nall = [" + strings.Join(tries, ",\n") + "]\n}\n"})
	var answers [][]json.RawMessage
	printed := strings.TrimSpace(f.pipe("jsonencode(local.all)", "tofu", "console"))
	require.NoError(
		t,
		json.Unmarshal([]byte(must(strconv.Unquote(printed[strings.LastIndex(printed, "\n")+1:]))), &answers),
	)
	require.Len(t, answers, len(calls))

	for i, call := range calls {
		ours, fault := hcl.Read(call)
		isEncoder := strings.Contains(call, "encode(")

		switch {
		case len(answers[i]) == 0, isEncoder && strings.HasSuffix(call, "encode(null)"):
			require.NotNil(t, fault, call)
		case fault != nil:
			t.Errorf("%s: %s, but OpenTofu gives %s", call, fault.Message(), answers[i][0])
		case isEncoder && ours.Kind != tree.Scalar:
			// An encoded collection is kept as a tree, which must be what OpenTofu's text holds.
			var text string
			require.NoError(t, json.Unmarshal(answers[i][0], &text))
			require.YAMLEq(t, text, ours.JSON(), call)
		default:
			require.JSONEq(t, string(answers[i][0]), ours.JSON(), call)
		}
	}
}
