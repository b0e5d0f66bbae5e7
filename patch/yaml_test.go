package patch_test

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// placement reads "tolerations | selector | affinity".
func placement(s string) patch.Placement {
	parts := strings.Split(s+"||", "|")
	r, err := nodeselector.ParseRequirements(parts[2])
	if err != nil {
		panic(err)
	}
	p := patch.Placement{Tolerations: toleration.MustParseList(parts[0]), NodeAffinity: r.Affinity()}
	if l := nodeselector.MustParse(parts[1]); len(l) > 0 {
		p.NodeSelector = l
	}
	return p
}

func add(s string) patch.Change    { return patch.Add(placement(s)) }
func remove(s string) patch.Change { return patch.Remove(placement(s)) }

const podHead = "apiVersion: v1\nkind: Pod\n"

func edit(t *testing.T, src string, c patch.Change) string {
	t.Helper()
	out, changed, err := patch.EditYAML([]byte(src), c)
	require.NoError(t, err, src)
	require.Equal(t, string(out) != src, len(changed) > 0)
	return string(out)
}

func TestEditYAML(t *testing.T) {
	prepend := func(p *patch.Placement) error {
		p.Tolerations = append(toleration.MustParseList("*"), p.Tolerations...)
		return nil
	}
	for name, c := range map[string]struct {
		change       patch.Change
		before, want string
	}{
		"absent": {add("a"),
			"spec:\n  containers:\n  - name: c # mine\n    # about c\n# the end\n",
			"spec:\n  containers:\n  - name: c # mine\n    # about c\n  tolerations:\n  - key: \"a\"\n    operator: Exists\n# the end\n"},
		"the file's indentation": {add("*|y=on"),
			"spec:\n    containers:\n        -   name: c\n",
			"spec:\n    containers:\n        -   name: c\n    tolerations:\n        -   operator: Exists\n    nodeSelector:\n        \"y\": \"on\"\n"},
		"null, with a comment": {add("*"), "spec:\n  tolerations: ~ # none\n  x: 1\n", "spec:\n  tolerations: # none\n  - operator: Exists\n  x: 1\n"},
		"empty list":           {add("*"), "spec:\n  tolerations: []\n", "spec:\n  tolerations:\n  - operator: Exists\n"},
		"no spec":              {add("*"), "", "spec:\n  tolerations:\n  - operator: Exists\n"},
		"flow items":           {add("*"), "spec:\n  tolerations:\n  - {key: a}\n", "spec:\n  tolerations:\n  - {key: a}\n  - {operator: Exists}\n"},
		"flow list":            {add("*"), "spec: {tolerations: [{key: a}]}\n", "spec: {tolerations: [{key: a}, {operator: Exists}]}\n"},
		"flow lines": {add("*"),
			"spec:\n  tolerations: [\n    {key: a} # why\n  ]\n",
			"spec:\n  tolerations: [\n    {key: a}, # why\n    {operator: Exists}\n  ]\n"},
		"flow lines with a last comma": {add("*"),
			"spec:\n  tolerations: [\n    {key: a}, # why\n  ]\n",
			"spec:\n  tolerations: [\n    {key: a}, # why\n    {operator: Exists},\n  ]\n"},
		"a comment stays with what follows": {add("*"),
			"spec:\n  tolerations:\n  - key: a\n  # about x\n  x: 1\n",
			"spec:\n  tolerations:\n  - key: a\n  - operator: Exists\n  # about x\n  x: 1\n"},
		"a first field goes, and the next moves up": {add("d=:NoExecute"),
			"spec:\n  tolerations:\n  - tolerationSeconds: 5\n    key: d # why\n    effect: NoExecute\n",
			"spec:\n  tolerations:\n  - key: d # why\n    effect: NoExecute\n"},
		"a first field goes, above a comment": {add("d=:NoExecute"),
			"spec:\n  tolerations:\n  - tolerationSeconds:\n      5\n    # why\n    key: d\n    effect: NoExecute\n",
			"spec:\n  tolerations:\n  -\n    # why\n    key: d\n    effect: NoExecute\n"},
		"anchors stay": {add("*|a=c"),
			"spec:\n  tolerations: &t []\n  nodeSelector:\n    a: &x b\n",
			"spec:\n  tolerations: &t\n  - operator: Exists\n  nodeSelector:\n    a: &x \"c\"\n"},
		"seconds change in place": {add("d=:NoExecute:9"),
			"spec:\n  tolerations:\n  - key: d # why\n    value: ''\n    tolerationSeconds: 5 # short\n    effect: NoExecute\n    future: x\n",
			"spec:\n  tolerations:\n  - key: d # why\n    value: ''\n    tolerationSeconds: 9 # short\n    effect: NoExecute\n    future: x\n"},
		"an omitted operator stays": {add("a=b"), "spec:\n  tolerations:\n  - {key: a, value: b}\n", "spec:\n  tolerations:\n  - {key: a, value: b}\n"},
		"a selector value":          {add("|a=c"), "spec:\n  nodeSelector:\n    a: b # why\n", "spec:\n  nodeSelector:\n    a: \"c\" # why\n"},
		"removing keeps comments": {remove("a="),
			"spec:\n  tolerations:\n  # first\n  - key: a\n  # - key: old\n  - key: b\n",
			"spec:\n  tolerations:\n  # first\n  # - key: old\n  - key: b\n"},
		"removing another value":               {remove("|a=c"), "spec:\n  nodeSelector: {a: b}\n", "spec:\n  nodeSelector: {a: b}\n"},
		"removing the last field":              {remove("a="), "spec:\n  tolerations: [{key: a}]\n", "spec: {}\n"},
		"prepending":                           {prepend, "spec:\n  tolerations:\n  - key: a\n", "spec:\n  tolerations:\n  - operator: Exists\n  - key: a\n"},
		"prepending in flow":                   {prepend, "spec: {tolerations: [{key: a}]}\n", "spec: {tolerations: [{operator: Exists}, {key: a}]}\n"},
		"after a block scalar at the very end": {add("*"), "spec:\n  x: |\n    text", "spec:\n  tolerations:\n  - operator: Exists\n  x: |\n    text"},
		"beside a merge key": {add("*"),
			"x: &x {nodeSelector: {a: b}}\nspec:\n  <<: *x\n",
			"x: &x {nodeSelector: {a: b}}\nspec:\n  <<: *x\n  tolerations:\n  - operator: Exists\n"},
		"an unused anchor": {add("*"), "spec:\n  tolerations: &t !!seq\n  - &u {key: a}\n", "spec:\n  tolerations: &t !!seq\n  - &u {key: a}\n  - {operator: Exists}\n"},
		"affinity narrows every term": {add("||health notin (bad)"),
			"spec:\n  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}\n",
			"spec:\n  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}, {key: \"health\", operator: NotIn, values: [\"bad\"]}]}]}}}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			require.Equal(t, podHead+c.want, edit(t, podHead+c.before, c.change))
		})
	}
}

func TestEditJSON(t *testing.T) {
	require.Equal(
		t,
		`{"kind":"Pod","x":"\ud83d\ude00\/","spec":{"tolerations":[{"operator":"Exists"}]}}`+"\n"+`{"kind":"Secret"}`,
		edit(t, `{"kind":"Pod","x":"\ud83d\ude00\/","spec":{}}`+"\n"+`{"kind":"Secret"}`, add("*")),
	)
	require.Equal(
		t,
		"{\n\t\"kind\": \"Pod\",\n\t\"spec\": {\n\t\t\"x\": 1,\n\t\t\"nodeSelector\": {\n\t\t\t\"a\": \"b\"\n\t\t}\n\t}\n}\n",
		edit(t, "{\n\t\"kind\": \"Pod\",\n\t\"spec\": {\n\t\t\"x\": 1\n\t}\n}\n", add("|a=b")),
	)
}

func TestEditKeepsTheSaving(t *testing.T) {
	const before = "# é\n---\nkind: Service\n...\n%YAML 1.1\n---\nkind: Pod\nspec:\n  x: 1\n--- # next\n\ufeffkind: Pod\nspec:\n  x: 1\n\ufeff---\n---\nkind: Pod\nspec:\n  x: 1\n"
	after := strings.ReplaceAll(before, "  x: 1\n", "  x: 1\n  tolerations:\n  - operator: Exists\n")
	for name, save := range law.WaysToSave() {
		require.Equal(t, save(after), edit(t, save(before), add("*")), name)
		require.Equal(t, save(before), edit(t, save(after), remove("*")), name)
	}
}

func TestEveryBuiltinKindChanges(t *testing.T) {
	var stream strings.Builder
	for _, kind := range []string{"Pod", "PodTemplate", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Service"} {
		stream.WriteString("---\nkind: " + kind + "\n")
	}
	out := edit(t, stream.String(), add("a"))
	require.True(t, strings.HasSuffix(out, "kind: Service\n"))
	ws, err := patch.Find([]byte(out))
	require.NoError(t, err)
	var paths []string
	for _, w := range ws {
		require.Equal(t, placement("a"), w.Placement)
		paths = append(paths, strings.Join(w.Target.Path, "."))
	}
	require.Equal(
		t,
		"spec template.spec"+strings.Repeat(" spec.template.spec", 6)+" spec.jobTemplate.spec.template.spec",
		strings.Join(paths, " "),
	)
}

func TestCustomKinds(t *testing.T) {
	const kafka = "apiVersion: kafka.strimzi.io/v1beta2\nkind: Kafka\nspec:\n  kafka: {x: 1}\n"
	require.NotContains(t, edit(t, kafka, add("a")), "cruiseControl")
	_, _, err := patch.EditYAML([]byte(kafka), add("|a=b"))
	require.ErrorIs(t, err, errors.ErrUnsupported)

	const cluster = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nspec:\n  instances: 3\n"
	out := edit(t, cluster, add("||a"))
	require.Contains(t, out, "  affinity:\n    nodeAffinity:\n      required")
	require.Equal(t, cluster, edit(t, out, remove("||a")))

	const workflow = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  tolerations: [{key: old}]\n  templates:\n  - name: inherits\n  - tolerations: [{key: own}]\n"
	require.Equal(t, strings.ReplaceAll(workflow, "}]", "}, {operator: Exists}]"), edit(t, workflow, add("*")))

	const ocmPlacement = "apiVersion: cluster.open-cluster-management.io/v1beta1\nkind: Placement\nspec:\n  tolerations: []\n"
	require.Equal(t, ocmPlacement, edit(t, ocmPlacement, add("a")))
}

func TestTargets(t *testing.T) {
	const src = "kind: List\nitems:\n- {kind: Pod, metadata: {name: a, labels: {tier: web}}}\n- {kind: Pod, metadata: {name: b, namespace: ns}}\n" +
		"---\n{apiVersion: v1, kind: PodList, items: [{metadata: {name: c}}]}\n---\nkind: Widget\nmetadata: {name: d}\nspec: {pods: [{}, {}]}\n"
	for want, ts := range map[string][]patch.Target{
		"[Pod a Pod ns/b Pod c]": nil,
		"[Pod a]":                {{LabelSelector: "tier in (web)"}, {Name: "a"}},
		"[Pod ns/b]":             {{Kind: "pod", Namespace: "ns"}},
		"[Pod c]":                {{APIVersion: "v1"}},
		"[Widget d]":             {{Path: []string{"spec", "pods", "*"}}},
	} {
		_, changed, err := patch.EditYAML([]byte(src), add("a"), ts...)
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(changed))
	}
	for want, target := range map[string]patch.Target{
		"Pod z":                     {Kind: "Pod", Name: "z"},
		`unknown kind "Widget"`:     {Kind: "Widget"},
		`did you mean "Deployment"`: {Kind: "Deploymnet"},
	} {
		_, err := patch.Find([]byte(src), patch.Target{}, target)
		require.ErrorIs(t, err, patch.ErrNoMatch)
		require.ErrorContains(t, err, want)
	}
	_, err := patch.Find([]byte(src), patch.Target{LabelSelector: "a in"})
	require.ErrorContains(t, err, "label selector")

	ws, err := patch.Find([]byte("kind: Service\n---\nkind: Job\nspec:\n  template:\n    spec: {}\n"))
	require.NoError(t, err)
	require.Equal(t, 6, ws[0].Line)
}

func TestLongListsAreReadInPieces(t *testing.T) {
	for _, form := range [][4]string{
		{"apiVersion: v1\nitems:\n", "- kind: Pod\n  spec:\n    x: 1\n", "kind: List\n", "    tolerations:\n    - operator: Exists\n"},
		{"kind: List\nitems:\n  - a: \"b\n  - c\"\n", "  - kind: Pod\n    spec:\n      x: 1\n", "", "      tolerations:\n      - operator: Exists\n"},
	} {
		src := form[0] + strings.Repeat(form[1], 10_000) + form[2]
		got := edit(t, src, add("*"))
		require.Equal(t, 10_000, strings.Count(got, "operator: Exists"))
		require.True(t, src == edit(t, got, remove("*")))
	}
	src := `{"items":[` + strings.Repeat(`{"spec":{"x":"]"}},`, 20_000) + `{}],"kind":"PodList"}`
	require.Equal(
		t,
		20_000,
		strings.Count(edit(t, src, add("*")), `{"spec":{"x":"]","tolerations":[{"operator":"Exists"}]}},`),
	)

	shared := "kind: List\nitems:\n- {kind: Other, x: &t [{key: a}]}\n" +
		strings.Repeat("- {kind: Pod, spec: {tolerations: *t}}\n", 10_000)
	_, _, err := patch.EditYAML([]byte(shared), add("*"))
	require.ErrorContains(t, err, "alias")
}

func TestEditRefusals(t *testing.T) {
	for src, want := range map[string]string{
		"spec:\n  a: [hunter2\n":                                       "invalid YAML",
		"spec:\n\ta: hunter2\n":                                        "line 4, column 1: a tab",
		"spec:\n\u00a0\u00a0a: hunter2\n":                              "line 4, column 1: a no-break space",
		"spec:\n  a:\n\u00a0\u00a0- b\n":                               "line 5, column 1: a no-break space",
		"spec:\n  tolerations: {{ toYaml .Values.t }}\n":               "line 4, column 16: this is Go-template",
		"spec:\n  a: b\n  {{- with .Values.t }}\n  c: d\n":             "line 5, column 3: this is Go-template",
		"spec:\n  a: *hunter2\n":                                       "line 4, column 6: an alias refers to no anchor",
		"spec:\n  a: hunter2\x01\n":                                    "line 4, column 13: invalid YAML",
		"spec:\u00a0a\nb: c\n":                                         "line 3, column 6: a no-break space",
		"---\n// exported\n{}":                                         "line 4, column 1: a Markdown fence or a",
		"spec: &a [*a]\n":                                              "contains it",
		"spec: hunter2\n":                                              "line 3, column 7: Pod: spec: must be a map",
		"spec:\n  tolerations: {key: a}\n":                             "line 4, column 16: Pod: spec.tolerations: must be a list",
		"spec:\n  nodeSelector: {a: true}\n":                           `quote it: "true"`,
		"spec:\n  tolerations: []\n  tolerations: []\n":                "line 5, column 3: Pod: spec.tolerations: is given twice",
		"x: &t [{key: a}]\nspec:\n  tolerations: *t\n":                 "line 5, column 16: this value is shared",
		"spec:\n  tolerations: &t [{key: a}]\nx: *t\n":                 "line 4, column 16: this value is shared",
		"x: &t {tolerations: [{key: a}]}\nspec:\n  <<: *t\n":           "line 5, column 3: this value is shared",
		"spec: " + strings.Repeat("[", 201) + strings.Repeat("]", 201): "200 deep",
		"---\n" + strings.Repeat("[", 300) + strings.Repeat("]", 300):  "200 deep",
	} {
		out, _, err := patch.EditYAML([]byte(podHead+src), add("*"))
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*toleration.ParseError))
		require.NotContains(t, err.Error(), "hunter2")
		require.Nil(t, out)
	}
	_, err := patch.Find(make([]byte, 128<<20+1))
	require.ErrorContains(t, err, "128 MiB")
	_, err = patch.Check([]byte("\xff\xfea\x00\x00\xd8"), toleration.Features{})
	require.ErrorContains(t, err, "UTF-16")
}

func BenchmarkEditYAML(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		src := law.Deployments(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				_, _, err := patch.EditYAML(src, add("pool=batch:NoSchedule"))
				require.NoError(b, err)
			}
		})
	}
}

// Documents are parsed and spliced on all cores, but a Change needs no lock.
func TestChangesRunInOrderOnTheCallersGoroutine(t *testing.T) {
	goroutine := func() string { return strings.Fields(string(debug.Stack()))[1] }
	caller := goroutine()
	calls := 0
	out := edit(t, string(law.Deployments(1000)), func(p *patch.Placement) error {
		require.Equal(t, caller, goroutine())
		p.NodeSelector = nodeselector.Labels{"call": strconv.Itoa(calls)}
		calls++
		return nil
	})
	found, err := patch.Find([]byte(out))
	require.NoError(t, err)
	require.Len(t, found, 1000)
	for _, w := range found {
		require.Equal(t, "service-"+w.Placement.NodeSelector["call"], w.Target.Name)
	}
}
