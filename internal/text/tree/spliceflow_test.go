package tree

import "testing"

func TestRewriteBrackets(t *testing.T) {
	checkRewrites(t, []rewriteCase{
		{"items come first and between", "[a, b]", items("", "x0z1"), "[x, a, z, b]"},
		{"two items come last", "[a] # note", items("", "0xz"), "[a, x, z] # note"},
		{"the last two items go", "[a, b, c]", items("", "0"), "[a]"},
		{"no item stays", "[a, b]", items("", "x"), "[x]"},
		{"a value", "{a:   1, b: 2}", set("a", Int(3)), "{a:   3, b: 2}"},
		{"a key without a colon", "{a, b: 2}", set("a", Int(3)), "{a: 3, b: 2}"},
		{"a pair without braces", "[a: 1]", set("0.b", Int(2)), "[{a: 1, b: 2}]"},
		{"an empty root", "{}", set("a", Int(1)), `{"a": 1}`},
		{"an empty root of YAML", "--- {}", set("a", Int(1)), `--- {a: 1}`},

		{"a line each", "[\r\n  a\r\n]", items("", "x0z"), "[\r\n  x,\r\n  a,\r\n  z\r\n]"},
		{"below a comment", "[\n  a # note\n]", items("", "0x"), "[\n  a, # note\n  x\n]"},
		{"before a bracket on the last line", "[\n  a]", items("", "0x"), "[\n  a,\n  x]"},
		{"below a comment after a comma", "[\n  a, # note\n]", items("", "0x"), "[\n  a, # note\n  x,\n]"},
		{"before a comment in the middle", "[\n  a, # note\n  b\n]", items("", "0x1"), "[\n  a,\n  x, # note\n  b\n]"},
		{"before a comment on a shared line", "[a # note\n]", items("", "0x"), "[a, x # note\n]"},
		{"a line goes", "[\n  a,\n  b\n]", items("", "1"), "[\n  b\n]"},
		{"a line with a comment goes", "[\n  a, # note\n  b\n]", items("", "1"), "[\n  # note\n  b\n]"},
		{"the last line goes below a comment", "[\n  a, # note\n  b\n]", items("", "0"), "[\n  a # note\n]"},
		{"a comment goes above the comma that goes", "[\n  a,\n  b # note\n]", items("", "0"), "[\n  # note\n  a\n]"},
		{"an item goes from a shared line", "[a,b, # note\n  c]", items("", "02"), "[a, # note\n  c]"},
		{"an item goes from before the bracket", "[a, # note\n  b]", items("", "0"), "[a # note\n  ]"},
	})
}

func TestRewriteJSON(t *testing.T) {
	checkRewrites(t, []rewriteCase{
		{"with spaces", `{"a": 1}`, set("b", NewList(Keyword("x"), pair())), `{"a": 1, "b": ["x", {"p": 1}]}`},
		{"a list is never tight", `[1,2]`, items("", "01x"), `[1,2, "x"]`},
		{"with a comment", "{\"a\": 1 # note\n}", set("b", Keyword("x")), "{\"a\": 1, \"b\": \"x\" # note\n}"},
		{"YAML in braces stays on a line", "{\n  a: 1\n}", set("b", pair()), "{\n  a: 1,\n  b: {p: 1}\n}"},
		{"an empty value", "{\n  \"a\": 1\n}", set("b", NewList()), "{\n  \"a\": 1,\n  \"b\": []\n}"},
		{
			"inside one line",
			"{\n  \"a\": {\"b\": 1}\n}",
			set("a.c", pair()),
			"{\n  \"a\": {\"b\": 1, \"c\": {\"p\": 1}}\n}",
		},
		{
			"an item like its short sibling",
			"[\n  {}\n]",
			func(n *Node) *Node { return n.Append(pair()) },
			"[\n  {},\n  {\"p\": 1}\n]",
		},
		{
			"an item like its long sibling",
			"[\n  {\n  }\n]",
			func(n *Node) *Node { return n.Append(pair()) },
			"[\n  {\n  },\n  {\n    \"p\": 1\n  }\n]",
		},
		{
			"a first key on the line of the brace",
			"  {\"a\": 1,\n  \"b\": 2\n}",
			set("b", pair()),
			"  {\"a\": 1,\n  \"b\": {\"p\": 1}\n}",
		},
		{"escapes that only JSON has", `{"a":"\ud83d\ude00"}`, set("b", Int(1)), `{"a":"\ud83d\ude00","b":1}`},
	})
}
