package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	tooDeep = "nested more than 200 deep, which is the limit"
	tooMany = "one document has more than 1,000,000 values, which is the limit"
)

// nested puts a value inside so many lists.
func nested(inner string, depth int) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func TestLimits(t *testing.T) {
	tenOf := func(s string) string { return "[" + strings.Repeat(s+",", 10) + "]" }
	anchored := "- &a " + nested("x", 150) + "\n- "

	for _, c := range []struct{ name, text, want string }{
		{"JSON at the limit", nested("1", MaxDepth), ""},
		{"JSON too deep", nested("1", MaxDepth+1), tooDeep},
		{"YAML at the limit", nested("x", MaxDepth), ""},
		{"YAML too deep", nested("x", MaxDepth+1), tooDeep},
		{"YAML too deep to finish parsing", strings.Repeat("[", 2*MaxDepth), tooDeep},
		{"an alias at the limit", anchored + nested("*a", 49), ""},
		{"an alias too deep", anchored + nested("*a", 50), tooDeep},
		{
			"aliases of aliases",
			"- &a " + tenOf("x") + "\n- &b " + tenOf("*a") + "\n- &c " + tenOf("*b") + "\n- " + tenOf("*c"),
			"aliases expand the document more than 100-fold, which is the limit",
		},
		{"too many values", "a: [" + strings.Repeat(",", maxValues), tooMany},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Parse(c.text)
			if c.want == "" {
				require.Nil(t, err)
				return
			}
			require.NotNil(t, err)
			require.Equal(t, c.want, err.Message())
		})
	}
}

func TestCommasInTextAreNoValues(t *testing.T) {
	commas := strings.Repeat(",", maxValues)
	require.False(t, hasTooManyValues("a: |\n  "+commas, 0))
	require.False(t, hasTooManyValues("# "+commas, 0))
}

func TestJSONValuesAreCounted(t *testing.T) {
	r := jsonReader{arena: newArena(0), text: "[1,2]", values: maxValues - 2}
	_, err := r.read(0, 0)
	require.NotNil(t, err)
	require.Equal(t, tooMany, err.Message())
	require.Equal(t, 3, err.At)
}
