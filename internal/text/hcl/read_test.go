package hcl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"attributes", "a = 1\r\n_b-2\t= true, é = null\rd = false", `{"a":1,"_b-2":true,"é":null,"d":false}`},
		{"comments", "# a\n// b\n/*/ c\n*/ d = /* e */ 1 # f", `{"d":1}`},
		{"a block with labels", `resource "x" y { a = 1 }`, `{"resource":{"a":1}}`},
		{"blocks of a list", "item { a = 1 }\nb = 2\nItems {}\n", `{"items":[{"a":1},{}],"b":2}`},
		{"a tuple", "[\n  1,\n  [] , [2]\n],", `[1,[],[2]]`},
		{"an object", "{ a = 1, \"b c\": 2\n  1.0 = {} }", `{"a":1,"b c":2,"1":{}}`},
		{"parentheses and calls", "(tolist (\n[jsonencode(1),],\n))", `["1"]`},
		{"tonumber", `[tonumber("010"), tonumber("+.50"), tonumber(2), tonumber(null)]`, `[10,0.5,2,null]`},
		{"tobool", `[tobool("1"), tobool("0"), tobool("true"), tobool(false)]`, `[true,false,true,false]`},
		{"tostring", `[tostring(1.50), tostring(true), tostring("a"), tostring(jsonencode([]))]`, `["1.5","true","a",[]]`},
		{"encoded scalars", `[jsonencode("x"), yamlencode("x"), yamlencode(1)]`, `["\"x\"","\"x\"\n","1\n...\n"]`},
		{"tomap", `tomap({ a = 1, b = "x", c = null })`, `{"a":"1","b":"x","c":null}`},
		{"a null string among numbers", `tolist([1, tostring(null)])`, `["1",null]`},
		{"a set of strings", `toset(["b", "a", "b", 1])`, `["1","a","b"]`},
		{"a set of objects", `toset([{s=null}, {s=9}, {s=10}, {s=100}, {s=9}])`, `[{"s":100},{"s":10},{"s":9},{"s":null}]`},
		{"a set of maps", `toset([{a="x"}, {b=1, a="x"}])`, `[{"b":"1","a":"x"},{"a":"x"}]`},
		{"a set of deeper values", `toset([{a=[2]}, {a=[1]}])`, `[{"a":[2]},{"a":[1]}]`},
		{"numbers", "[010, 1.10, -1e2, 25E-2, -0.0, 0]", `[10,1.1,-100,0.25,-0,0]`},
		{"escapes", `"\n\"\\\u00e9 $${a} %%{b} $ %"`, `"\n\"\\é ${a} %{b} $ %"`},
		{"a heredoc", "<<-END\r\n  a\\n $${b}\r\n\r\n  END", `"  a\\n ${b}\n\n"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Read(c.text, "items")
			require.Nil(t, err)
			require.Equal(t, c.want, got.JSON())
		})
	}
}

func TestReadOnlyComments(t *testing.T) {
	got, err := Read("# nothing\n")
	require.Nil(t, err)
	require.Nil(t, got)
}

func TestReadKnowsPositions(t *testing.T) {
	const text = "item {\n  a = [ \"x\", true , { b = 1 } ]\n}\n"
	root, err := Read(text, "items")
	require.Nil(t, err)

	for path, want := range map[string]string{
		"items.0":     strings.TrimSpace(text),
		"items.0.a":   `[ "x", true , { b = 1 } ]`,
		"items.0.a.0": `"x"`,
		"items.0.a.1": "true",
		"items.0.a.2": "{ b = 1 }",
	} {
		n := root.At(strings.Split(path, ".")...)
		require.Equal(t, want, text[n.Start:n.End])
	}
}

// In each text, "‸" marks where the error is.
func TestReadRefuses(t *testing.T) {
	const longNumber = "this number has more than 100 digits"

	for _, c := range []struct{ name, text, want string }{
		{"a variable", "a = ‸var.b", "var.b is a variable, and only literals can be read"},
		{"an attribute of a keyword", "a = ‸true.b", "true.b is a variable"},
		{"a variable beyond ASCII", "a = ‸café", "café is a variable"},
		{"a variable named like a function", "a = ‸tolist", "tolist is a variable"},
		{"a call", "a = ‸provider::p::f(1)", "provider::p::f is a function call"},
		{"another function", "a = ‸concat([])", "concat is a function call"},
		{"no number", `‸tonumber("0x10")`, "tonumber needs a number"},
		{"a number beyond the limit", `‸tonumber("1e999999999")`, "tonumber needs a number"},
		{"no boolean", `‸tobool(1)`, "tobool needs a boolean"},
		{"a boolean with a capital", `‸tobool("True")`, "tobool needs a boolean"},
		{"no scalar", `‸tostring([])`, "tostring needs a string"},
		{"no list", `‸tolist(jsonencode([]))`, "tolist needs a list"},
		{"no map", `‸tomap([])`, "tomap needs a map"},
		{"items of two types", `‸toset([{}, "a"])`, "items have one type"},
		{"a list beside a string", `‸tolist([[], "a"])`, "items have one type"},
		{"a field of two types", `‸tolist([{a=1}, {a=true}])`, "items have one type"},
		{"a set of encoded maps", `‸toset([jsonencode({})])`, "are not encoded"},
		{"an encoded null", `‸jsonencode(null)`, "neither null"},
		{"a string encoded twice", `‸jsonencode(tostring(jsonencode("a")))`, "encoded already"},
		{"an operator", "a = 1 ‸+ 2", "+ is an operator"},
		{"a loop", "[ ‸for a in b : a]", "for is a loop"},
		{"a dynamic block", `‸dynamic "a" {}`, "dynamic is a block that is computed"},
		{"a computed key", "{ ‸(a) = 1 }", "is a key that is computed"},
		{"an interpolation", `"a‸${b}c"`, "${b} is an interpolation"},
		{"an open directive", `"‸%{ if`, "%{ if is an interpolation"},

		{"no value", "a = ‸\n", "expected a value in this HCL, but the line ends"},
		{"no name", "{ ‸= 1 }", `expected a name in this HCL, but found "="`},
		{"no equals sign", "{ a ‸1 }", `expected "=" or ":"`},
		{"no brace", "a b ‸1", `expected "=" or "{"`},
		{"two attributes on a line", "a = 1 ‸b = 2", `expected "," or a new line`},
		{"no comma", "[1 ‸2]", `expected "," or "]"`},
		{"an open tuple", "[1,‸", `expected "]"`},
		{"an open block", "a {‸", `expected "}"`},
		{"open parentheses", "(1‸", `expected ")"`},
		{"text after the value", "[] ‸a", "expected the end of the text"},
		{"an open comment", "‸/* a", "this comment is never closed"},
		{"a string that the text ends in", `‸"a`, "this string is not closed on its line"},
		{"a string that the line ends in", "‸\"a\n\"", "this string is not closed on its line"},
		{"an escape of Go", `"‸\x41"`, "HCL has no such escape"},
		{"an escape cut short", `"‸\u12"`, "HCL has no such escape"},
		{"a heredoc without a name", "<<‸\n", `expected a name and a new line after "<<"`},
		{"a heredoc on one line", "<<A‸ b\nA", `expected a name and a new line after "<<"`},
		{"an open heredoc", "‸<<A\nb\n", "this heredoc has no line with A to end it"},

		{"too many digits", "‸" + strings.Repeat("1", 101), longNumber},
		{"a large exponent", "‸1e-101", longNumber},
		{"an exponent beyond any integer", "‸1e99999999999999999999", longNumber},
		{"deep values", strings.Repeat("[", tree.MaxDepth+1) + "‸[", "nested more than 200 deep"},
		{"deep blocks", strings.Repeat("a{", tree.MaxDepth) + "a‸{", "nested more than 200 deep"},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after, _ := strings.Cut(c.text, "‸")
			_, err := Read(before + after)
			require.NotNil(t, err)
			require.Contains(t, err.Message(), c.want)
			require.Equal(t, len(before), err.At)
		})
	}
}
