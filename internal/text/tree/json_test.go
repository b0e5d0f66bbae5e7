package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSkipJSON(t *testing.T) {
	for name, c := range map[string]string{
		"a map":                `{"a": [1, {}]}‸, 2`,
		"brackets in a string": `["]\"]"]‸]`,
		"a string":             `"a\\"‸: 1`,
		"a number":             `-12.5‸]`,
		"a literal at the end": `true‸`,
		"a list cut short":     `[1, [2]‸`,
		"a string cut short":   `"a\‸`,
	} {
		t.Run(name, func(t *testing.T) {
			text, end := marked(c)
			require.Equal(t, end, SkipJSON(text, 0))
		})
	}
}

func TestNextJSON(t *testing.T) {
	require.Equal(t, 4, NextJSON(" :,\n1", 0))
	require.Equal(t, 2, NextJSON(", ", 0))
}

func TestEndsDocument(t *testing.T) {
	for after, want := range map[string]bool{
		"":            true,
		" # note\n":   true,
		" {":          true,
		"\n[":         true,
		"\n---\n":     true,
		"\n...":       true,
		"\n\ufeff---": true,
		" ---":        false,
		"\na":         false,
		": a":         false,
	} {
		require.Equal(t, want, EndsDocument("{}"+after, 2), "%q", after)
	}
}

func TestReadBareJSON(t *testing.T) {
	members, err := ReadBareJSON(` "a": 1, "b": [2]`, Map)
	require.Nil(t, err)
	require.Equal(t, `{"a":1,"b":[2]}`, members.JSON())
	require.Equal(t, 1, members.Start)
	require.Equal(t, 6, members.At("a").Start)

	items, err := ReadBareJSON(`{}, 2`, List)
	require.Nil(t, err)
	require.Equal(t, `[{},2]`, items.JSON())

	other, err := ReadBareJSON(`a: 1`, Map)
	require.Nil(t, err)
	require.Nil(t, other)
}

func TestReadJSONRefusesABadEscape(t *testing.T) {
	_, err := ReadJSON(`["\q"]`, 0)
	require.NotNil(t, err)
	require.Equal(t, "invalid JSON string", err.Message())
}

func TestReadJSONAllocatesInBlocks(t *testing.T) {
	text := "[" + strings.Repeat(`{"name": "value", "number": 1},`, 100) + "null]"

	allocations := testing.AllocsPerRun(1, func() {
		if _, err := ReadJSON(text, 0); err != nil {
			t.Error(err.Message())
		}
	})
	require.Less(t, allocations, 30.0, "for 500 nodes")
}
