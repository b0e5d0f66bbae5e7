package render

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
)

func pod(name, spec string) string {
	return "---\napiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\nspec: {" + spec + "}\n"
}

func TestMerged(t *testing.T) {
	old := pod("p", "tolerations: [{key: old}], nodeSelector: {a: b, c: d}")
	prefixes := []target{{Path: []string{"web"}}, {Path: []string{"job"}}}

	for _, c := range []struct {
		name, format, current string
		change                workload.Change
		targets               []target
		want                  string
	}{
		{"the whole list", "strategic", old, tolerate("new"), nil, `{"spec":{"tolerations":[{"key":"old"},{"key":"new"}]}}` + "\n"},
		{"no change", "merge", old, keepAll, nil, ""},
		{
			"keys are sorted, as a live object's are", "merge", pod("p", "tolerations: [{value: b, key: a}]"), tolerate("new"), nil,
			`{"spec":{"tolerations":[{"key":"a","value":"b"},{"key":"new"}]}}` + "\n",
		},
		{
			"the version locks it", "json", "kind: Pod\nmetadata: {resourceVersion: \"7\"}\nspec: {a: b}\n", tolerate("new"), nil,
			`[{"op":"replace","path":"/metadata/resourceVersion","value":"7"},{"op":"add","path":"/spec/tolerations","value":[{"key":"new"}]}]` + "\n",
		},
		{"no change", "apply", old, keepAll, nil, ""},
		{
			"what is cleared is empty", "apply", old, clearAll, nil,
			"apiVersion: v1\nkind: Pod\nmetadata:\n  name: \"p\"\nspec:\n  tolerations: []\n  nodeSelector: {}\n",
		},
		{"one workload", "terraform", old, replaceSelector, nil, "node_selector = {\n  \"a\" = \"b\"\n}\n"},
		{"no change", "terraform", old, keepAll, nil, ""},
		{"no change", "helm", old, keepAll, nil, ""},
		{"no change", "helm-args", old, keepAll, nil, ""},
		{"a rendered workload goes to the top level", "helm", old, tolerate("new"), nil, "tolerations:\n- key: \"old\"\n- key: \"new\"\n"},
		{"a lost key gets a null", "helm", old, replaceSelector, nil, "nodeSelector:\n  \"a\": \"b\"\n  c: null\n"},
		{
			"a rendered workload goes under each prefix", "helm", pod("p", ""), replaceSelector, prefixes,
			"web:\n  nodeSelector:\n    \"a\": \"b\"\njob:\n  nodeSelector:\n    \"a\": \"b\"\n",
		},
		{
			"values stay where they are", "helm", "web: {tolerations: [{key: old}]}\njob: {}\n", tolerate("new"), prefixes,
			"web:\n  tolerations:\n  - key: \"old\"\n  - key: \"new\"\njob:\n  tolerations:\n  - key: \"new\"\n",
		},
		{
			"the usual spelling", "helm-args", pod("p", "tolerations: [{value: b, key: a}]"), tolerate("new"), nil,
			`--set-json 'tolerations=[{"key":"a","value":"b"},{"key":"new"}]'` + "\n",
		},
		{
			"an unknown field stays", "helm-args", pod("p", "tolerations: [{key: a, future: x}]"), tolerate("new"), nil,
			`--set-json 'tolerations=[{"key":"a","future":"x"},{"key":"new"}]'` + "\n",
		},
		{
			"a null stays", "helm-args", "web: {nodeSelector: {os: null}}\n",
			func(p *codec.Placement) error {
				p.NodeSelector["a"] = "b"
				return nil
			},
			prefixes[:1], `--set-json 'web.nodeSelector={"os":null,"a":"b"}'` + "\n",
		},
	} {
		t.Run(c.format+": "+c.name, func(t *testing.T) {
			got, err := renderMerged(t, c.format, c.current, c.change, c.targets...)
			require.NoError(t, err)
			require.Equal(t, c.want, got)
		})
	}
}

func TestMergedRefusals(t *testing.T) {
	const several = "this format is for one workload"
	one := pod("p", "")
	two := one + pod("q", "")
	prefixes := []target{{Path: []string{"web"}}}
	affine := func(p *codec.Placement) error {
		*p = withAffinity(*p)
		return nil
	}

	for _, c := range []struct {
		name, format, current string
		change                workload.Change
		targets               []target
		want                  string
	}{
		{"no workload", "merge", "kind: ConfigMap\n", keepAll, nil, "no workload"},
		{"no workload", "helm", "kind: ConfigMap\n", keepAll, nil, "no workload"},
		{"the change's own error", "apply", one, refuse, nil, "the change refuses"},
		{"the change's own error", "namespace", shop("a: b"), refuse, nil, "the change refuses"},
		{"two workloads", "merge", two, keepAll, nil, several + ", but there are more, such as Pod p and Pod q"},
		{"two workloads", "terraform", two, tolerate("a"), nil, several},
		{"two workloads", "helm", two, tolerate("a"), nil, several},
		{"two files of values", "helm", "web: {}\n---\nweb: {}\n", tolerate("a"), prefixes, several},
		{"a custom resource", "strategic", "kind: Klusterlet\n", keepAll, nil, "no strategic merge patch"},
		{"a live Pod's selector", "merge", "kind: Pod\nmetadata: {uid: a, resourceVersion: \"1\"}\nspec: {}\n", replaceSelector, nil, "immutable"},
		{"any objects", "kustomize-append", one, keepAll, nil, "takes no current objects"},
		{"no namespace", "namespace", one, keepAll, nil, "nor the target name a namespace"},
		{"affinity", "namespace", shop("a: b"), affine, nil, "cannot hold node affinity"},
	} {
		t.Run(c.format+": "+c.name, func(t *testing.T) {
			got, err := renderMerged(t, c.format, c.current, c.change, c.targets...)
			require.ErrorContains(t, err, c.want)
			require.Empty(t, got)
		})
	}
}

func TestSpansObjects(t *testing.T) {
	first := Job{Target: target{Kind: "Fleet", Name: "a", Path: []string{"web"}}}
	for name, c := range map[string]struct {
		second target
		want   bool
	}{
		"another path":  {target{Kind: "Fleet", Name: "a", Path: []string{"job"}}, false},
		"the same path": {first.Target, true},
		"another kind":  {target{Kind: "Ship", Name: "a", Path: []string{"job"}}, true},
		"another name":  {target{Kind: "Fleet", Name: "b", Path: []string{"job"}}, true},
	} {
		require.Equal(t, c.want, spansObjects([]Job{first, {Target: c.second}}), name)
	}
}
