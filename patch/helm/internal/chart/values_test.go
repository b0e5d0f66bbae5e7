package chart

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// jsonOf returns "" for a value that is absent.
func jsonOf(n *tree.Node) string {
	if n == nil {
		return ""
	}

	return n.JSON()
}

// valueOf reads any YAML value, and "" as an absent one.
func valueOf(t *testing.T, text string) *tree.Node {
	if text == "" {
		return nil
	}

	return parse(t, "value: "+text).At("value")
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		errorLine        int
	}{
		{name: "only comments", text: "# none\n"},
		{name: "a later document wins", text: "a: 1\nb: 1\n---\nb: 2\n", want: `{"a":1,"b":2}`},
		{name: "a list", text: "a: 1\n---\n- b\n", errorLine: 3},
		{name: "broken YAML", text: "a: 1\nb: c: d\n", errorLine: 2},
		{name: "no text", text: "a: \xff\n", errorLine: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Parse([]byte(c.text))
			if c.errorLine > 0 {
				var parseError *toleration.ParseError
				require.ErrorAs(t, err, &parseError)
				require.Equal(t, c.errorLine, parseError.Line)

				return
			}

			require.NoError(t, err)
			require.Equal(t, c.want, jsonOf(got))
		})
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, defaults, values, want string }{
		{"neither", "", "", ""},
		{"no values", "{a: 1}", "", `{"a":1}`},
		{"maps by their keys", "{a: {x: 1, z: 1}, b: 1}", "{c: 2, a: {z: 2}}", `{"a":{"x":1,"z":2},"b":1,"c":2}`},
		{"a list replaces", "[1, 2]", "[3]", "[3]"},
		{"a null replaces", "{a: 1}", "null", "null"},
		{"a map replaces a number", "1", "{a: 1}", `{"a":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, jsonOf(Merge(valueOf(t, c.defaults), valueOf(t, c.values))))
		})
	}
}

func TestOverride(t *testing.T) {
	for _, c := range []struct{ name, users, defaults, before, after, want string }{
		{name: "no change", defaults: "[1]", before: "[1]", after: "[1]"},
		{name: "a list is written whole", defaults: "[1]", before: "[1]", after: "[1, 2]", want: "[1,2]"},
		{name: "a list in place of a null", users: "null", after: "[1]", want: "[1]"},
		{name: "an emptied list", users: "[1]", before: "[1]", want: "[]"},
		{name: "the user's spelling stays", users: "[{a: 1, b: ''}]", before: "[{a: 1}]", after: "[{a: 1}, {a: 2}]", want: `[{"a":1,"b":""},{"a":2}]`},
		{name: "a default entry is not repeated", defaults: "{a: 1}", before: "{a: 1}", after: "{a: 1, b: 2}", want: `{"b":2}`},
		{name: "a default entry is dropped by a null", defaults: "{a: 1}", before: "{a: 1}", after: "{}", want: `{"a":null}`},
		{name: "the user's entry is deleted", users: "{a: 1, b: 2}", before: "{a: 1, b: 2}", after: "{b: 2}", want: `{"b":2}`},
		{name: "defaults that a null had dropped stay out", users: "null", defaults: "{a: 1}", after: "{b: 2}", want: `{"b":2,"a":null}`},
		{name: "the user's own entry is not taken for a default", users: "{a: 2}", defaults: "{a: 1}", before: "{a: 2}", after: "{a: 1}", want: `{"a":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := override(valueOf(t, c.users), valueOf(t, c.defaults), valueOf(t, c.before), valueOf(t, c.after))
			require.Equal(t, c.want, jsonOf(got))
		})
	}
}
