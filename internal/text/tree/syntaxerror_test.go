package tree

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// marked splits a text in which "‸" marks an offset.
func marked(text string) (plain string, at int) {
	return strings.Replace(text, "‸", "", 1), strings.Index(text, "‸")
}

func TestParseExplainsErrors(t *testing.T) {
	const (
		invalid    = "invalid YAML or JSON: "
		goTemplate = "this is Go-template text, not YAML; render the template first"
		jinja      = "this is Jinja text, not YAML; render the template first"
		noBreak    = "a no-break space (U+00A0) stands where YAML needs an ordinary space"
		tab        = "a tab is used as indentation, where YAML needs spaces"
		noAnchor   = "an alias refers to no anchor"
		wrapping   = `a Markdown fence or a "//" comment is neither YAML nor JSON; delete it`
	)

	for _, c := range []struct{ name, text, want string }{
		{"a second document", "a: 1\n---\n‸b: 2\n", "expected one document, but here is another"},
		{"a fence", "# c\n‸```yaml\na: 1\n```\n", wrapping},
		{"a comment of Go", "‸// note\n{}", wrapping},
		{"a colon too many", "a: b‸: c\n", invalid},
		{"text after the root", "[a]\n‸b\n", invalid},
		{"a marker after a Unicode break", "a\u2028‸--- b\n", invalid + `expected "---"`},
		{"an open bracket", "a: [1‸", invalid},
		{"a control character", "a: 1\nb: ‸\x01\n", invalid},
		{"a control character in a comment before JSON", "# ‸\x01\n{}", invalid},

		{"an alias without an anchor", "a: ‸*b\n", noAnchor},
		{"an alias that is named depth", "a: ‸*depth\n", noAnchor},
		{"an alias out of place", "a: &x 'b' ‸*x\n", invalid},
		{"an alias inside its anchor", "a: &x [‸*x]\n", "an alias refers to a node that contains it"},

		{"an action that parses as a map", "a: ‸{{ .Values.a }}\n", goTemplate},
		{"an action on a line of its own", "a: 1\n‸{{- if .b }}\nb: 2\n", goTemplate},
		{"an action with quotes inside quotes", `a: "‸{{ include "b" . }}"`, goTemplate},
		{"a Jinja statement", "a: 1\n‸{% if b %}\n", jinja},
		{"a Jinja comment", "a: 1\n‸{# b #}\n", jinja},
		{"the first of two actions", "a: 1\n‸{% if b %}\n{{ c }}\n", jinja},
		{"an action after a block scalar", "a: |\n  x\nb:\n  ‸{% if c %}\n", jinja},
		{"an action in quotes is text", "a: '{{ b }}'\nc: d‸: e\n", invalid},
		{"an action in a comment is text", "# {{ b }}\n\nc: d‸: e\n", invalid},
		{"an action in a literal is text", "a: |- # c\n  {{ b }}\n\n  {{ b }}\nc: d‸: e\n", invalid},
		{"an action in a folded scalar is text", "a: >\n  {{ b }}\nc: d‸: e\n", invalid},
		{"an action with two quotes is not the cause", `a: "{{ b }}" ‸c`, invalid},
		{"braces that stay open are not the cause", `a: "{{ "‸b" c"`, invalid},
		{"an action on the line above is not the cause", "\"a\": \"{{ b }}\"\nc: d‸: e\n", invalid},

		{"no-break indentation that parses", "a:\n‸\u00a0\u00a0b: 1\n", noBreak},
		{"no-break indentation that does not", "a: 1\n‸\u00a0\u00a0b\nc: 2\n", noBreak},
		{"a no-break space after a dash", "a:\n‸-\u00a0b: 1\n", noBreak},
		{"a no-break space after a colon", "a: 1\nb:‸\u00a0c\nd: 2\n", noBreak},
		{"a tab", "a:\n‸\tb: 1\n", tab},
	} {
		t.Run(c.name, func(t *testing.T) {
			text, at := marked(c.text)
			_, err := Parse(text)
			require.NotNil(t, err)
			require.Contains(t, err.Message(), c.want)
			require.Equal(t, at, err.At)
			require.Equal(t, c.want == goTemplate || c.want == jinja, errors.Is(err.Err, ErrTemplate))
		})
	}
}

func TestParseAcceptsWhatLooksLikeAnError(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a no-break space that starts a value", "a: \u00a0b", `{"a":"\u00a0b"}`},
		{"a no-break space inside a key", "a\u00a0b: 1", `{"a\u00a0b":1}`},
		{"a map as a key", "{ {a: 1}: b}", `{"":"b"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, parse(t, c.text).Root.JSON())
		})
	}
}

func TestExplainWithoutAPlace(t *testing.T) {
	r := yamlReader{text: "---\na: 1\n", start: 4}
	err := r.explain(errParserPanic)
	require.Equal(t, "invalid YAML", err.Message())
	require.Equal(t, 4, err.At)
}
