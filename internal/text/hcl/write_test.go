package hcl

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/text/tree"
)

func field(name string, value *tree.Node) *tree.Node { return tree.NewMap().Add(name, value) }

func TestBody(t *testing.T) {
	one := tree.Int(1)

	for _, c := range []struct {
		name string
		node *tree.Node
		want string
	}{
		{"aligned attributes", field("a", one).Add("long_name", tree.True()), "a         = 1\nlong_name = true\n"},
		{"blocks", field("b", tree.NewList(field("a", one), tree.NewMap())), "b {\n  a = 1\n}\n\nb {\n}\n"},
		{"attributes follow blocks", field("a", one).Add("b", tree.NewList(tree.NewMap())), "b {\n}\n\na = 1\n"},
		{
			"a value of several lines stands apart",
			field("a", one).Add("long", field("b", one)).Add("cc", one),
			"a = 1\nlong = {\n  b = 1\n}\ncc = 1\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Body(c.node))
		})
	}
}

func TestExpression(t *testing.T) {
	for _, c := range []struct {
		name string
		node *tree.Node
		want string
	}{
		{"a string", tree.String(`"${a}%{b}`), `"\"$${a}%%{b}"`},
		{"a keyword", tree.Keyword("Exists"), `"Exists"`},
		{"nested tuples", tree.NewList(tree.NewList(tree.NewNull()), tree.NewList()), "[\n  [\n    null,\n  ],\n  [],\n]"},
		{"keys with quotes", field("for", tree.NewMap()).Add("a/b", tree.Int(1)), "{\n  \"for\" = {}\n  \"a/b\" = 1\n}"},
		{"an encoded map", Encoded(field("a", tree.Int(1))), "yamlencode({\n  a = 1\n})"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, Expression(c.node))

			back, err := Read(c.want)
			require.Nil(t, err)
			require.True(t, tree.Equal(c.node, back))
		})
	}
}
