package tree

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFromValueAndBack(t *testing.T) {
	content := map[string]any{
		"text":  "1",
		"list":  []any{int64(1), 1.5, true, false, nil},
		"empty": map[string]any{},
	}

	n, err := FromValue(content)
	require.NoError(t, err)
	require.Equal(t, `{"empty":{},"list":[1,1.5,true,false,null],"text":"1"}`, n.JSON())
	require.Equal(t, content, n.Value())
}

func TestFromValueOfOtherTypes(t *testing.T) {
	n, err := FromValue(map[string]int{"a": 1})
	require.NoError(t, err)
	require.Equal(t, `{"a":1}`, n.JSON())

	_, err = FromValue(map[string]any{"a": []any{make(chan int)}})
	var unsupported *json.UnsupportedTypeError
	require.ErrorAs(t, err, &unsupported)

	_, err = FromValue(json.RawMessage(nested("1", MaxDepth+1)))
	require.EqualError(t, err, tooDeep)
}

func TestValueKeepsWhatIsNoFloatAsText(t *testing.T) {
	require.Equal(t, ".inf", root(t, ".inf").Value())
}

func TestDetached(t *testing.T) {
	n := root(t, "{a: word, b: [0x10, &x yes, *x], <<: {a: merged, c: ~}}")
	require.Equal(t, "a: \"word\"\nb:\n- 16\n- true\n- true\nc: null\n", n.Detached().YAML())
}

func TestSorted(t *testing.T) {
	n := root(t, "{b: [{d: 1, c: 2}], <<: {a: 3}}")
	require.Equal(t, `{"a":3,"b":[{"c":2,"d":1}]}`, n.Sorted().JSON())
	require.Equal(t, `{"b":[{"d":1,"c":2}],"a":3}`, n.JSON())
}
