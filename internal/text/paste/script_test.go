package paste

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

func TestIsScript(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"a list", "[{a: 'b'}];", true},
		{"a list without quotes", "[1];", true},
		{"a field a line", "a: 'b',\nc: 'd',", true},
		{"a declaration with a variable", "const a = [b]", true},
		{"plain words", "a: b,\nc: d,", false},
		{"JSON", `[{"a": "b"}]`, false},
		{"YAML", "[{a: 'b'}]", false},
		{"a variable", "[a];", false},
		{"fields on one line", "a: 'b', c: 'd'", false},
		{"one field", "a: 'b',", false},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, IsScript(c.text)) })
	}
}

// Each text has at most one mark that YAML lacks.
func TestWhatAScriptHolds(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a semicolon", "[1];", `[1]`},
		{"let", "let a = [1]", `[1]`},
		{"var", "var a = [1]", `[1]`},
		{"a comment before an assignment", "// a\nb = [1]", `[1]`},
		{"a block comment", "[/* a */ 1]", `[1]`},
		{"a comment of Jsonnet", "[1, # a\n2];", `[1,2]`},
		{"as", "[1] as const", `[1]`},
		{"satisfies", "[1] satisfies A", `[1]`},
		{"a readonly type", "const a: readonly B[] = [1]", `[1]`},
		{"nested types", "const a: A<B<C>, D>[] = [1]", `[1]`},
		{"a name of any case", "const TAINTS = []", `{"TAINTS":[]}`},
		{"a merge", "{a+: 1}", `{"a":1}`},
		{"a forced field", "{a::: 1}", `{"a":1}`},
		{"a hidden list", "{a:: [1]}", `{"a":[1]}`},
		{"no space after a colon", "{a:'b'}", `{"a":"b"}`},
		{"a key in brackets", "{['a']: 1}", `{"a":1}`},
		{"a key in quotes", "{'a b': 1};", `{"a b":1}`},
		{"every character of a name", "{azAZ09_$.-: 1};", `{"azAZ09_$.-":1}`},
		{"several objects", "{a: 1}, {a: 2}", `[{"a":1},{"a":2}]`},
		{"a bracket before a plain field", "a: [], b: 1", `{"a":[],"b":1}`},
		{"backquotes over two lines", "[`a\nb`]", `["a\nb"]`},
		{"a dollar in plain quotes", "['${a}'];", `["${a}"]`},
		{"escapes of both languages", `['\/\\\"\n'];`, `["/\\\"\n"]`},
		{"keywords", "[true, false, null];", `[true,false,null]`},
		{"numbers", "[-1, 0.5, 1_000];", `[-1,0.5,1000]`},
		{"NO_SCHEDULE", "[TaintEffect.NO_SCHEDULE]", `["NO_SCHEDULE"]`},
		{"PREFER_NO_SCHEDULE", "[TaintEffect.PREFER_NO_SCHEDULE]", `["PREFER_NO_SCHEDULE"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := readScript(c.text)

			require.NotNil(t, s)
			require.Nil(t, s.fault)
			require.Equal(t, "["+c.want+"]", tree.NewList(s.root).JSON())
		})
	}
}

func TestWhatIsNoScript(t *testing.T) {
	for _, c := range []struct{ name, text string }{
		{"an assignment without a mark", "a = [1]"},
		{"an assignment without a name", "const = [1]"},
		{"a declaration without a value", "const a [1]"},
		{"a declaration of a string", "const a = 'b'"},
		{"a type without a declaration", "a: B = [1];"},
		{"a missing type", "[1] as;"},
		{"an open type", "[1] as A<B;"},
		{"text after the end", "[1]; [2]"},
		{"an object after a list", "[1], {a: 1};"},
		{"a list after an object", "{a: 1}, [1];"},
		{"no bracket and no quote", "a: 1;"},
		{"a comma after a plain value alone", "a: 1, b: []"},
		{"fields without a comma", "{a: 1; b: 2};"},
		{"items without a comma", "[1; 2];"},
		{"a key without a colon", "{a 1};"},
		{"a colon without a key", "{: 1};"},
		{"a quoted key before a tight colon", "{'a':'b'}"},
		{"a number after a tight colon", "{a:1}"},
		{"a hole in a list", "[1,,2];"},
		{"a compact item", "[a:b];"},
		{"an open list", "/**/ [1,"},
		{"an open object", "/**/ {a: 1,"},
		{"an open call", "/**/ [f("},
		{"an open comment", "[1] /* a"},
		{"a line break in plain quotes", "['a\nb'];"},
		{"a backslash at the end", `/**/ ['\`},
		{"an escape of one language", `['\x41'];`},
		{"a short escape", `['\u41'];`},
	} {
		t.Run(c.name, func(t *testing.T) { require.Nil(t, readScript(c.text)) })
	}
}

func TestWhatAScriptIsRefusedFor(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"the first of two variables", "[a, b];", "a is not a literal"},
		{"a variable before a hidden field", "{a: b, c:: 1}", "b is not a literal"},
		{"a word that starts like a keyword", "{a: undefinedKey};", "undefinedKey is not a literal"},
		{"a sum as a key", "{['a' + b]: 1}", "'a' + b is not a literal"},
		{"a colon within a call", "[f({a: 1})];", "f({a: 1}) is not a literal"},
		{"a name of digits", "[_1];", "_1 is not a literal"},
		{"a last zero", "[1.10];", "1.10 is not a literal"},
		{"a version", "[1.2.3];", "1.2.3 is not a literal"},
		{"not a number", "[NaN];", "NaN is not a literal"},
		{"an unknown effect", "[TaintEffect.NEVER];", "TaintEffect.NEVER is not a literal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := readScript(c.text)

			require.NotNil(t, s)
			require.NotNil(t, s.fault)
			require.Contains(t, s.fault.Message(), c.want)
		})
	}
}
