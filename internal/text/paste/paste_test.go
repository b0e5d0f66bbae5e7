package paste

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

func roots(t *testing.T, text string) []*tree.Node {
	t.Helper()
	nodes, err := Roots(text)
	require.Nil(t, err)
	return nodes
}

func TestRoots(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"nothing", "", `[]`},
		{"documents", "a: 1\n---\nb: 2", `[{"a":1},{"b":2}]`},
		{"members without braces", ` "a": 1, "b": 2, `, `[{"a":1,"b":2}]`},
		{"objects without brackets", `{"a": 1}, {"b": 2},`, `[[{"a":1},{"b":2}]]`},
		{"one object", `{"a": 1},`, `[{"a":1}]`},
		{"a list", `[1],`, `[[1]]`},
		{"YAML with a quoted key", `"a": b`, `[{"a":"b"}]`},
		{"a field of TypeScript", "a: [{\n\tb: 'c', // d\n}],", `[{"a":[{"b":"c"}]}]`},
		{"several fields", "n: 3_600, a: {b:`c`}, /* d */ e: undefined, f: null", `[{"n":3600,"a":{"b":"c"},"f":null}]`},
		{"fields of Jsonnet", "a+: {['b']: 0.5, c::: true}, d+:: [] # e", `[{"a":{"b":0.5,"c":true},"d":[]}]`},
		{"escapes", `a: '\'\u0041\n',`, `[{"a":"'A\n"}]`},
		{"a declaration", "export const a: Record<string, B[]> = {b: 'c' as const} satisfies D;", `[{"b":"c"}]`},
		{"a declaration of taints", "local gpuTaints = []", `[{"gpuTaints":[]}]`},
		{"an assignment", "spec.tolerations = [];", `[{"tolerations":[]}]`},
		{"objects of a script without brackets", "{a: 'b'}, {a: 'c'},", `[[{"a":"b"},{"a":"c"}]]`},
		{"an effect of the CDK", "[eks.TaintEffect.NO_EXECUTE]", `[["NO_EXECUTE"]]`},
		{"YAML that looks like a script", "{a: 'b', c: d //e\n}", `[{"a":"b","c":"d //e"}]`},
		{"YAML with a mark and a plain string", "{a+: b}", `[{"a+":"b"}]`},
		{"a comma that ends YAML", "a: b,", `[{"a":"b,"}]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, tree.NewList(roots(t, c.text)...).JSON())
		})
	}
}

func TestRootsRefuses(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)

	for _, c := range []struct{ name, text, want string }{
		{"invalid YAML", "a: [", "invalid YAML"},
		{"a variable", "a: [{b: pool}],", "pool is not a literal"},
		{"a variable in a declaration", "const a = [pool]", "pool is not a literal"},
		{"a call", "a: [f('),', [1])],", "f('),', [1]) is not a literal"},
		{"a sum", "a: ['b'] + c,", "['b'] + c is not a literal"},
		{"a spread", "a: {...b},", "...b is not a literal"},
		{"a computed key", "a: {[b]: 'c'},", "b is not a literal"},
		{"keys in keys", "a: " + strings.Repeat("{[", 1000) + strings.Repeat("]}", 999) + "]: 1},", "is not a literal"},
		{"an interpolation", "a: `${b}`,", "${ is not a literal"},
		{"a number that is read in two ways", "a: [010],", "010 is not a literal"},
		{"a hidden scalar", "a: {b:: 'c'},", `hides the field "b"`},
		{"an open comment", "a: [], /* b", "invalid YAML"},
		{"an open string", "a: ['b],", "invalid YAML"},
		{"an unknown escape", `a: ['\q'],`, "invalid YAML"},
		{"a script that is too deep", "a: " + deep + ",", "nested more than 200 deep"},
		{"lists without brackets", "[1], [2]", "invalid YAML"},
		{"a fragment that is too deep", `{}, ` + deep, "nested more than 200 deep"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Roots(c.text)
			require.NotNil(t, err)
			require.Contains(t, err.Message(), c.want)
		})
	}
}

func TestEnter(t *testing.T) {
	refuseX := func(in lex.Input, depth int) *source.Error {
		if at := strings.Index(in.Text, "X"); at >= 0 {
			return source.Errorf(at, "X", "an X at depth %d", depth)
		}
		return nil
	}

	for _, c := range []struct {
		name, text string
		depth      int
		want       string
		at         int
	}{
		{"no error", "a: b", 0, "", 0},
		{"inside two pairs of quotes", `a: "'b\tX'"`, 1, "an X at depth 2", 8},
		{"text that cannot be cleaned", `a: "b\0"`, 0, "found a NUL byte", 5},
		{"too deep", "a: b", MaxStrings, "strings are nested more than 4 deep", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := Text{Source: c.text, Depth: c.depth}.Enter(roots(t, c.text)[0].At("a"), refuseX)
			if c.want == "" {
				require.Nil(t, err)
				return
			}
			require.NotNil(t, err)
			require.Contains(t, err.Message(), c.want)
			require.Equal(t, c.at, err.At)
		})
	}
}
