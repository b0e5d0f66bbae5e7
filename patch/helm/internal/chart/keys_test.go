package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

func TestFindKeys(t *testing.T) {
	type found struct {
		Path    string
		List    string
		Breadth breadth
		Guessed bool
	}
	topLevel := func(b breadth) found { return found{Path: "tolerations", Breadth: b, Guessed: true} }

	for _, c := range []struct {
		name, values string
		want         []found
	}{
		{"no values", "", []found{topLevel(narrow)}},
		{"only the field that is needed", "{tolerations: [], nodeSelector: {}}", []found{{Path: "tolerations"}}},
		{"a part's key makes the top level shared", "web: {tolerations: []}", []found{{Path: "web.tolerations"}, topLevel(shared)}},
		{"global", "global: {tolerations: []}", []found{{Path: "global.tolerations", Breadth: global}, topLevel(shared)}},
		{"shared by its name", "web: {defaultTolerations: []}", []found{{Path: "web.defaultTolerations", Breadth: shared}, topLevel(shared)}},
		{"the outermost list", "a: [{b: [{tolerations: []}]}]", []found{{Path: "a.0.b.0.tolerations", List: "a"}, topLevel(shared)}},
		{"resources in a list are a container's", "sidecars: [{resources: {}}]", []found{topLevel(narrow)}},
		{"a key's own value is not searched", "nodeSelector: {tolerations: ''}", []found{topLevel(narrow)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			needsTolerations := &podSpec{want: codec.Placement{Tolerations: toleration.MustParseList("gpu")}}
			s := search{
				Request: Request{Defaults: parse(t, c.values), Pass: new(workload.Pass), Change: bridge.Change(addGPU)},
				specs:   []*podSpec{needsTolerations},
			}

			s.findKeys()

			var got []found
			for _, k := range s.keys {
				got = append(got, found{
					Path:    strings.Join(k.path, "."),
					List:    strings.Join(k.listPath, "."),
					Breadth: k.breadth,
					Guessed: k.guessed,
				})
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestReadKey(t *testing.T) {
	for _, c := range []struct {
		name    string
		field   site.Field
		value   string
		want    string // as it is encoded again
		refused bool
	}{
		{name: "brackets for an empty map", field: site.NodeSelector, value: "[]"},
		{name: "YAML in a string", field: site.NodeSelector, value: "'a: b'", want: `{"a":"b"}`},
		{name: "a string of comments", field: site.NodeSelector, value: "'# none'"},
		{name: "a label that is deleted", field: site.NodeSelector, value: "{a: b, c: null}", want: `{"a":"b"}`},
		{name: "a name that YAML turns into another", field: site.NodeSelector, value: "{yes: b}", want: `{"true":"b"}`},
		{name: "a string that is no YAML", field: site.NodeSelector, value: "'a: b: c'", refused: true},
		{name: "a word", field: site.NodeAffinity, value: "soft", refused: true},
		{name: "a misspelt field", field: site.Tolerations, value: "[{kee: a}]", refused: true},
		{name: "a variable for all of it", field: site.Tolerations, value: "'${tolerations}'", refused: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			k := key{path: []string{"key"}, field: c.field}

			err := k.read(valueOf(t, c.value))
			if c.refused {
				require.Error(t, err)
				return
			}

			require.NoError(t, err)
			require.Equal(t, c.want, jsonOf(k.encode(k.current)))
		})
	}
}

func TestAnAffinityWithNothingInItIsAbsent(t *testing.T) {
	k := key{field: site.NodeAffinity, fieldPath: []string{"nodeAffinity"}}

	require.Nil(t, k.encode(keyValue{podAffinities: tree.NewMap()}))
}
