package kustomization

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
)

// editedPatches returns a host after EditPatches, and all that the report says of it.
func editedPatches(t *testing.T, h Host, scope workload.Scope, c workload.Change) (text, said string) {
	t.Helper()
	pass, err := workload.NewPass(scope)
	require.NoError(t, err)
	file, err := workload.Open(h.Text)
	require.NoError(t, err)

	after, err := EditPatches(h, pass, file, c)
	require.NoError(t, err)

	report := pass.Report()
	for _, f := range slices.Concat(report.PassedOver, report.Findings) {
		said += f.Message + "\n"
	}
	require.Equal(t, string(after) != string(h.Text), len(report.Changed) > 0, "whether a change is reported")

	return string(after), said
}

func requireSaid(t *testing.T, want, said string) {
	t.Helper()
	require.Contains(t, said, want)
	require.Equal(t, want == "", said == "", said)
}

// block returns an item of a list of patches, with its patch after a "|".
func block(target, patch string) string {
	return "- target: {" + target + "}\n  patch: |\n    " + patch + "\n"
}

func podPatch(spec string) string {
	return "{kind: Pod, metadata: {name: any}, spec: {" + spec + "}}"
}

func oneOperation(op, path, value string) string {
	if value != "" {
		value = ", value: " + value
	}
	return "[{op: " + op + ", path: " + path + value + "}]"
}

// withdraw returns a change that removes the toleration and the label with a key.
func withdraw(key string) workload.Change {
	return func(p *codec.Placement) error {
		p.Tolerations = slices.DeleteFunc(p.Tolerations, func(has corev1.Toleration) bool { return has.Key == key })
		delete(p.NodeSelector, key)
		return nil
	}
}

func TestWhichPatchesAreEdited(t *testing.T) {
	const local, remote = "resources: [p.yaml]\n", "resources: [https://example.com/p.yaml]\n"
	const list, selector = "/spec/tolerations", "/spec/nodeSelector"
	const aside = "/spec/affinity/x"
	const ownList, ownSelector = "tolerations: [{key: a}]", "nodeSelector: {pool: old}"

	add := tolerate("new")
	forPod := func(patch string) string { return block("kind: Pod", patch) }
	op := func(op, path, value string) string { return forPod(oneOperation(op, path, value)) }
	forSeveral := func(spec string) string {
		return block("kind: Deployment|DaemonSet", "{metadata: {name: a}, spec: {template: {spec: {"+spec+"}}}}")
	}
	onlyDaemons := workload.Scope{TolerateOnly: []string{"daemonset"}}

	for _, c := range []struct {
		name, base, item string
		scope            workload.Scope
		change           workload.Change
		gains, said      string // gains is "" if the text stays
	}{
		{name: "a list", item: forPod(podPatch(ownList)), change: add, gains: "new"},
		{name: "a list that has it", item: forPod(podPatch(ownList)), change: tolerate("a")},
		{name: "no list", item: forPod(podPatch("nodeSelector: {a: b}")), change: add},
		{name: "no placement", item: forPod(podPatch("hostname: a")), change: add},
		{name: "a file", item: "- path: tolerations.yaml\n", change: add},
		{name: "no target", item: "- patch: |\n    " + podPatch(ownList) + "\n", change: add, gains: "new"},
		{
			name: "the second document", change: add, gains: "new",
			item: forPod(podPatch("hostname: a") + "\n    ---\n    " + podPatch(ownList)),
		},
		{name: "invalid YAML", item: forPod("tolerations: ["), change: add, said: "this patch cannot be read"},
		{name: "in quotes", item: theirs(ownList), change: add, said: `not written with "|"`},
		{name: "in quotes, and needs nothing", item: theirs(ownList), change: tolerate("a")},
		{name: "a wrong type", item: forPod(podPatch("tolerations: 1")), change: add, said: "placement that cannot be"},
		{name: "a Widget", item: block("kind: Widget", podPatch(ownList)), change: add, said: "to be a workload"},
		{name: "its containers", item: block("kind: Widget", podPatch("containers: []")), change: add},
		{name: "a kind of another group", item: block("group: example, kind: Pod", podPatch(ownList)), change: add,
			said: "to be a workload"},
		{name: "a group with dots", item: block("group: a.example.com, kind: Pod", podPatch(ownList)), change: add,
			said: "to be a workload"},
		{name: "several groups", item: block("group: 'a|', kind: Job", podPatch(ownList)), change: add,
			said: "known to have one"},
		{name: "the wrong place", item: block("kind: Job", podPatch(ownList)), change: add, said: "known to have one"},
		{name: "a deletion", item: forPod("{$patch: delete, kind: Pod, metadata: {name: a}}"), change: add},
		{name: "a new pod spec", item: forPod(podPatch("$patch: replace")), change: add, said: "the whole pod spec"},
		{name: "a removal and a new pod spec", item: forPod(podPatch("$patch: replace")), change: withdraw("a")},

		{
			name: "another kind is picked", item: forPod(podPatch(ownList)), change: add,
			scope: workload.Scope{Targets: []target{{Kind: "Job"}}},
		},
		{
			name: "one name is picked", item: forPod(podPatch(ownList)), change: add, said: "that are left out",
			scope: workload.Scope{Targets: []target{{Name: "web"}}},
		},
		{
			name: "one of its kinds is left out", item: forSeveral(ownList), change: add, said: "that are left out",
			scope: workload.Scope{ExcludeKinds: []string{"DAEMONSET"}},
		},
		{
			name: "another kind is left out", item: forSeveral(ownList), change: add, gains: "new",
			scope: workload.Scope{ExcludeKinds: []string{"Job"}},
		},

		{name: "a selector", item: forPod(podPatch(ownSelector)), change: selectPool, gains: "x", said: "had pool=old"},
		{
			name: "a selector over a remote base", base: remote, item: forPod(podPatch(ownSelector)),
			change: selectPool, said: "may not get the rest",
		},
		{name: "another label", base: remote, item: forPod(podPatch("nodeSelector: {a: b}")), change: selectPool},
		{
			name: "a selector over a chart", base: "helmCharts: [{name: a}]\n", item: forPod(podPatch(ownSelector)),
			change: selectPool, said: "may not get the rest",
		},
		{
			name: "a selector with a list over a remote base", base: remote, change: selectPool, gains: "x",
			item: forPod(podPatch(ownSelector + ", " + ownList)), said: "had pool=old",
		},
		{
			name: "a kind that only tolerates", item: forSeveral(ownSelector + ", " + ownList), scope: onlyDaemons,
			change: selectPool, said: "may not get the rest",
		},

		{name: "add a list", item: op("add", list, "[{key: a}]"), change: add, gains: "new"},
		{name: "replace a list", item: op("replace", list, "[{key: a}]"), change: add, gains: "new"},
		{name: "add a list that has it", item: op("add", list, "[{key: a}]"), change: tolerate("a")},
		{name: "test a list", item: op("test", list, "[{key: a}]"), change: add},
		{name: "add a wrong type", item: op("add", list, "1"), change: add, said: "placement that cannot be"},
		{name: "remove a list", item: op("remove", list, ""), change: add, said: "deletes or replaces"},
		{name: "remove another field", item: op("remove", selector, ""), change: add},
		{name: "empty a list", item: op("add", list, "[{key: a}]"), change: withdraw("a"), gains: "value: []"},
		{name: "empty a selector", item: op("add", selector, "{a: b}"), change: withdraw("a"), gains: "value: {}"},
		{name: "replace a spec", item: op("replace", "/spec", "{containers: []}"), change: add, gains: "new"},
		{
			name: "replace a spec over a remote base", base: remote, item: op("replace", "/spec", "{containers: []}"),
			change: selectPool, gains: "pool",
		},
		{
			name: "add a selector over a remote base", base: remote, item: op("add", selector, "{a: b}"),
			change: selectPool, said: "may not get the rest",
		},
		{name: "add a container", item: op("add", "/spec/containers/-", "{name: a}"), change: add},
		{name: "add a list elsewhere", item: op("add", "/x/tolerations", "[]"), change: add, said: "known to have one"},
		{name: "add a pod affinity", item: op("add", "/spec/affinity/podAffinity", "{}"), change: add},
		{name: "move a list", item: op("move, from: "+list, aside, ""), change: add, said: "moves a field"},
		{name: "move another field", item: op("move, from: "+selector, aside, ""), change: add},
		{name: "copy a list", item: op("copy, from: "+list, aside, ""), change: add},
		{name: "append", item: op("add", list+"/-", "{key: a}"), change: add},
		{name: "insert", item: op("add", list+"/0", "{key: a}"), change: add},
		{name: "append what goes", item: op("add", list+"/-", "{key: a}"), change: withdraw("a"), said: "be removed"},
		{name: "append a variable", item: op("add", list+"/-", "'${a}'"), change: withdraw("a")},
		{name: "replace an item", item: op("replace", list+"/0", "{key: a}"), change: add, said: "changes a part"},
		{name: "add to an item", item: op("add", list+"/0/value", "a"), change: add, said: "changes a part"},
		{name: "replace an item, for a selector", item: op("replace", list+"/0", "{key: a}"), change: selectPool},
		{
			name: "a part of the affinity", item: op("remove", "/spec/affinity/nodeAffinity/a", ""), change: add,
			said: "changes a part",
		},
		{name: "the wanted label", item: op("add", selector+"/pool", "x"), change: selectPool},
		{name: "another value", item: op("add", selector+"/pool", "old"), change: selectPool, said: "label pool"},
		{name: "delete the label", item: op("remove", selector+"/pool", "x"), change: selectPool, said: "label pool"},
		{name: "set another label", item: op("add", selector+"/a", "b"), change: selectPool},
		{name: "a label that goes", item: op("add", selector+"/a", "b"), change: withdraw("a"), said: "label a"},
		{
			name: "a CronJob by its path", change: add, gains: "new",
			item: block("name: a", oneOperation("add", "/spec/jobTemplate/spec/template"+list, "[]")),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := local + "patches:\n" + c.item
			if c.base != "" {
				before = c.base + "patches:\n" + c.item
			}

			after, said := editedPatches(t, Host{Text: []byte(before)}, c.scope, c.change)

			requireSaid(t, c.said, said)
			require.Equal(t, c.gains == "", after == before, after)
			require.Contains(t, after, c.gains)
		})
	}
}

func TestWherePatchesAreFound(t *testing.T) {
	const fluxHead = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n"
	const helmHead = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n  postRenderers:\n"
	const argoHead = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n"

	body, operations := podPatch("tolerations: []"), oneOperation("add", "/spec/template/spec/tolerations", "[]")
	patches := func(depth int) string {
		lines := strings.SplitAfter("patches:\n"+block("kind: Pod", body), "\n")
		return strings.Repeat(" ", depth) + strings.Join(lines[:len(lines)-1], strings.Repeat(" ", depth))
	}

	for _, c := range []struct {
		name, text string
		isEdited   bool
	}{
		{"a file of operations", operations + "\n", true},
		{"patchesJson6902", "patchesJson6902:\n" + block("kind: Job", operations), true},
		{"patchesStrategicMerge", "patchesStrategicMerge:\n- |\n  " + body + "\n", true},
		{"a patch that is no text", fluxHead + "  patchesStrategicMerge:\n  - " + body + "\n", true},
		{"a Flux Kustomization", fluxHead + patches(2), true},
		{"a second post-renderer", helmHead + "  - {}\n  - kustomize:\n" + patches(6), true},
		{"a source", argoHead + "  source:\n    kustomize:\n" + patches(6), true},
		{"one of several sources", argoHead + "  sources:\n  - kustomize:\n" + patches(6), true},
		{"another kind", "apiVersion: a.example/v1\nkind: Widget\n" + patches(0), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			after, said := editedPatches(t, Host{Text: []byte(c.text)}, workload.Scope{}, tolerate("new"))

			require.Empty(t, said)
			require.Equal(t, c.isEdited, strings.Contains(after, "new"), after)
		})
	}
}

func TestWhenAnEntryIsRetired(t *testing.T) {
	const both, onlyGone = "tolerations: [{key: own}, {key: gone}]", "tolerations: [{key: gone}]"
	const ownList, doubt = "tolerations: [{key: own}]", "could not be followed"

	entry, hasOwn := ours("name: web", both), files{"p.yaml": pod("name: web", ownList)}
	bare := files{"p.yaml": pod("name: web", "")}
	earlier := func(spec string) string { return block("kind: Pod", podPatch(spec)) }

	for _, c := range []struct {
		name, patches string
		files         files
		stays         bool
		said          string
	}{
		{"nothing is left", ours("name: web", onlyGone), bare, false, ""},
		{"nothing is left of a selector", ours("name: web", "nodeSelector: {gone: a}"), bare, false, ""},
		{"a copy is left", entry, hasOwn, false, ""},
		{"an earlier run's is left", entry, bare, true, ""},
		{"another workload differs", entry, files{"p.yaml": pod("name: db", "") + hasOwn["p.yaml"]}, false, ""},
		{"another field is left", ours("name: web", onlyGone+", nodeSelector: {a: b}"), bare, true, ""},
		{"an entry for a kind", ours("", both), hasOwn, true, ""},
		{"a missing workload", entry, files{"p.yaml": pod("name: db", ownList)}, true, doubt},
		{"a selector of a missing workload", ours("name: web", "nodeSelector: {gone: a, b: c}"), nil, true, ""},
		{"a copy of an earlier patch", earlier(ownList) + entry, bare, false, ""},
		{"a copy of that patch as it is edited", earlier(both) + entry, bare, false, ""},
		{"an earlier patch is missing", "- path: absent.yaml\n" + entry, hasOwn, true, doubt},
		{"a later patch appends", ours("name: web", onlyGone) + appends("a"), bare, true, ""},
		{"a later patch has its own list", ours("name: web", onlyGone) + earlier(ownList), bare, false, ""},
		{"a selector before that", ours("name: web", "nodeSelector: {gone: a}") + appends("a"), bare, false, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := files{"kustomization.yaml": "resources: [p.yaml]\npatches:\n" + c.patches}
			maps.Copy(all, c.files)

			after, said := editedPatches(t, all.host("kustomization.yaml"), workload.Scope{}, withdraw("gone"))

			requireSaid(t, c.said, said)
			require.NotContains(t, after, "gone")
			require.Equal(t, c.stays, strings.Contains(after, "tolerate-placement"), after)
			require.Equal(t, strings.Contains(after, "- "), strings.Contains(after, "patches:"), after)
		})
	}
}

// An entry that gains something is needed, whatever its workload has.
func TestAnEntryThatIsSwappedIsInNoDoubt(t *testing.T) {
	all := files{"kustomization.yaml": "resources: [absent.yaml]\npatches:\n" +
		block(
			"kind: Pod, name: web",
			"{kind: Pod, metadata: {name: tolerate-placement}, spec: {tolerations: [{key: old}]}}",
		)}
	swap := func(p *codec.Placement) error {
		return errors.Join(withdraw("old")(p), tolerate("new")(p))
	}

	after, said := editedPatches(t, all.host("kustomization.yaml"), workload.Scope{}, swap)

	require.Empty(t, said)
	require.Contains(t, after, "new")
	require.NotContains(t, after, "old")
}

func TestTheEntryOfAReleaseIsRetired(t *testing.T) {
	const head = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: ./app\n"
	entry := ours("name: web", "tolerations: [{key: own}, {key: gone}]")
	text := head + "  patches:\n  " + strings.Replace(entry, "\n", "\n  ", 1)

	for _, c := range []struct{ name, kustomization, said string }{
		{"its folder is followed", "resources: [p.yaml]\n", ""},
		{"its folder cannot be read", "resources: [\n", "could not be followed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := files{
				"clusters/k.yaml":        text,
				"app/kustomization.yaml": c.kustomization,
				"app/p.yaml":             pod("name: web", "tolerations: [{key: own}]"),
			}

			after, said := editedPatches(t, all.host("clusters/k.yaml"), workload.Scope{}, withdraw("gone"))

			requireSaid(t, c.said, said)
			require.Equal(t, c.said == "", after == head, after)
		})
	}
}

func TestWithoutEmpty(t *testing.T) {
	for _, c := range []struct{ name, text, path, want string }{
		{"a sibling", "{a: 1, patches: []}", "patches", `{"a":1}`},
		{"the spec stays", "{spec: {patches: []}}", "spec.patches", `{"spec":{}}`},
		{"the last item", "{a: 1, r: [{k: {patches: []}}]}", "r.0.k.patches", `{"a":1}`},
		{"one of two items", "{r: [{k: {patches: []}}, {a: 1}]}", "r.0.k.patches", `{"r":[{"a":1}]}`},
		{"a key of digits", "{r: {'0': [], a: 1}}", "r.0", `{"r":{"a":1}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, withoutEmpty(parse(t, c.text), strings.Split(c.path, ".")).JSON())
		})
	}
}

func TestAChangeThatFails(t *testing.T) {
	refusal := errors.New("not here")
	h := Host{Text: []byte("patches:\n" + block("kind: Pod", podPatch("tolerations: [{key: a}]")))}

	t.Run("for every placement", func(t *testing.T) {
		pass, err := workload.NewPass(workload.Scope{})
		require.NoError(t, err)
		file, err := workload.Open(h.Text)
		require.NoError(t, err)

		_, err = EditPatches(h, pass, file, func(*codec.Placement) error { return refusal })

		require.ErrorIs(t, err, refusal)
	})

	t.Run("for that of a patch", func(t *testing.T) {
		after, said := editedPatches(t, h, workload.Scope{}, func(p *codec.Placement) error {
			if len(p.Tolerations) > 0 {
				return refusal
			}
			return nil
		})

		require.Equal(t, string(h.Text), after)
		requireSaid(t, "cannot take the change", said)
	})
}
