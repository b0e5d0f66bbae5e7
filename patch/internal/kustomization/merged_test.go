package kustomization

import (
	"cmp"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
)

const (
	ownList  = "tolerations: [{key: own}]"
	listsAll = "resources: [all.yaml]\n"
	onBase   = "resources: [base]\n"
	inBase   = "resources: [../all.yaml]\n"
	// unseen makes resources whose sources cannot be found.
	unseen = "generators: [plugin.yaml]\n"

	setsTolerations = "also sets tolerations; the entries here keep"
	replaces        = "replaced-patch: "
)

// mergeCase is a call of Merged. By default all.yaml has a Pod named web, which
// tolerates "own"; that is what is given; and the change adds "new".
type mergeCase struct {
	name       string
	host, base string // kustomization.yaml, and that of the folder "base"
	sources    string
	more       files
	given      string
	change     workload.Change
	targets    []target

	want     []written
	warnings []string
	err      string
}

func runMergeCases(t *testing.T, cases []mergeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			sources := cmp.Or(c.sources, pod("name: web", ownList))
			repository := files{"host.yaml": c.host, "base/kustomization.yaml": c.base, "all.yaml": sources}
			maps.Copy(repository, c.more)
			if c.change == nil {
				c.change = tolerate("new")
			}
			call := func() result {
				return merged(t, repository.host("host.yaml"), cmp.Or(c.given, sources), c.change, c.targets...)
			}

			got := call()
			if c.err != "" {
				require.ErrorContains(t, got.err, c.err)
				return
			}
			require.Equal(t, c.want, got.patches(t))
			got.requireWarnings(t, c.warnings...)

			repository["host.yaml"] = got.text
			require.Equal(t, got.text, call().text, "a second call changes nothing")
		})
	}
}

func web(keys string) written { return written{name: "web", keys: keys} }

func TestMergedFollowsTheBuild(t *testing.T) {
	const (
		strategic   = "{kind: Pod, metadata: {name: web}, spec: {tolerations: [{key: theirs}]}}"
		deletes     = "{$patch: delete, kind: Pod, metadata: {name: web}}"
		setsList    = "[{op: add, path: /spec/tolerations, value: [{key: theirs}]}]"
		replacement = "replacements: [{targets: [{select: {kind: Pod}, fieldPaths: [spec.tolerations]}]}]\n"
	)
	both := []written{web("own,new")}
	fromTheirs := []written{web("theirs,new")}

	runMergeCases(t, []mergeCase{
		{name: "a file", host: listsAll, want: both},
		{name: "the old name for bases", host: "bases: [base]\n", base: inBase, want: both},
		{
			name:  "a workload that is given twice",
			host:  listsAll,
			given: pod("name: web", ownList) + pod("name: web", ""),
			want:  both,
		},
		{
			name: "a base's patch",
			host: onBase,
			base: inBase + "patches:\n" + appends("base"),
			want: []written{web("own,base,new")},
		},
		{
			name: "a base's insert and remove",
			host: onBase,
			base: inBase + "patches:\n" + item(
				"",
				"[{op: add, path: /spec/tolerations/0, value: {key: first}}, {op: remove, path: /spec/tolerations/1}]",
			),
			want: []written{web("first,new")},
		},
		{
			name: "a component",
			host: listsAll + "components: [base]\n",
			base: "kind: Component\npatches:\n" + appends("more"),
			want: []written{web("own,more,new")},
		},
		{
			name: "a patch in a file",
			host: onBase,
			base: inBase + "patches: [{path: p.yaml}]\n",
			more: files{"base/p.yaml": strategic},
			want: fromTheirs,
		},
		{
			name:     "a bare path",
			host:     listsAll + "patchesStrategicMerge: [p.yaml]\n",
			more:     files{"p.yaml": strategic},
			want:     fromTheirs,
			warnings: []string{"patchesStrategicMerge[0] " + setsTolerations},
		},
		{
			name: "a bare patch",
			host: onBase,
			base: inBase + "patchesStrategicMerge: ['" + strategic + "']\n",
			want: fromTheirs,
		},
		{
			name: "a patch for another workload",
			host: onBase,
			base: inBase + "patches: [{patch: '" + strings.Replace(strategic, "web", "api", 1) + "'}]\n",
			want: both,
		},
		{
			name: "a base deletes it",
			host: onBase,
			base: inBase + "patches:\n" + item("", deletes),
			err:  "Pod web is not among the kustomization's resources",
		},
		{
			name: "a base deletes it late",
			host: onBase,
			base: inBase + "patchesJson6902:\n" + item("", deletes),
			err:  "is not among",
		},
		{
			name: "a base deletes it, and patches on",
			host: onBase,
			base: inBase + "patches: [{path: p.yaml}]\n",
			more: files{"base/p.yaml": deletes + "\n---\n" + strategic},
			err:  "is not among",
		},
		{
			name: "the host deletes it",
			host: listsAll + "patches:\n" + item("", deletes) + theirs(ownList),
			want: []written{{}, {}},
		},
		{
			name: "a base renames it",
			host: onBase + "namePrefix: prod-\n",
			base: inBase + "namePrefix: shop-\nnameSuffix: -1\n",
			want: []written{{name: "shop-web-1", keys: "own,new"}},
		},
		{
			name: "a patch renames it",
			host: onBase,
			base: inBase + "patches:\n" + item("", "[{op: replace, path: /metadata/name, value: www}]"),
			want: []written{{name: "www", keys: "own,new"}},
		},
		{
			name: "only a late patch sees the new name",
			host: onBase,
			base: inBase + "namePrefix: a-\npatches:\n" + item(
				"name: a-web",
				"[{op: remove, path: /spec/tolerations/0}]",
			) +
				"patchesJson6902:\n" + item(
				"name: a-web",
				"[{op: add, path: /spec/tolerations/-, value: {key: late}}]",
			),
			want: []written{{name: "a-web", keys: "own,late,new"}},
		},
		{
			name:     "a base's labels and annotations",
			host:     onBase + "patches:\n" + item("labelSelector: 'a,b', annotationSelector: c", setsList),
			base:     inBase + "commonLabels: {a: x}\nlabels: [{pairs: {b: x}}]\ncommonAnnotations: {c: x}\n",
			want:     []written{{}, web("theirs,new")},
			warnings: []string{setsTolerations},
		},

		{
			name: "a base's replacement",
			host: onBase,
			base: inBase + replacement,
			err:  "Pod web is also placed by a replacement in base",
		},
		{
			name:  "the same, given the output",
			host:  onBase,
			base:  inBase + replacement,
			given: pod("name: web", "tolerations: [{key: theirs}]"),
			want:  fromTheirs,
		},
		{
			name: "the host's replacement",
			host: listsAll + replacement,
			err:  "a replacement places Pod web after any patch has",
		},
		{
			name: "one with a bad target",
			host: listsAll + strings.Replace(replacement, "Pod", "(", 1),
			err:  "a replacement places",
		},
		{name: "one for another kind", host: listsAll + strings.Replace(replacement, "Pod", "Job", 1), want: both},
		{
			name: "one for other fields",
			host: listsAll + "replacements: [{targets: [{fieldPaths: [spec.image]}, {select: {}}]}]\n",
			want: both,
		},
		{
			name: "the host's late patch",
			host: listsAll + "namePrefix: a-\npatchesJson6902:\n" + item("name: a-web", setsList),
			err:  "patchesJson6902[0] places Pod web after any other patch has",
		},
		{
			name: "one for other fields, late",
			host: listsAll + "patchesJson6902:\n" + item("", "[{op: add, path: /a, value: b}]"),
			want: both,
		},
		{
			name: "a patch breaks it",
			host: listsAll + "patches:\n" + theirs("tolerations: a"),
			err:  "Pod web, once it is patched: spec.tolerations: must be a list",
		},
		{
			name:   "the change refuses",
			host:   listsAll,
			change: func(*codec.Placement) error { return errors.New("no") },
			err:    "Pod web: ",
		},
		{
			name:    "a site in a list",
			host:    listsAll,
			sources: "kind: JobSet\nspec: {replicatedJobs: [{}]}\n",
			err:     "inside a list",
		},
		{name: "manifests that do not parse", host: listsAll, given: "a: [", err: "in the manifests"},
		{name: "a host that does not parse", host: "a: [", err: "invalid YAML"},
	})
}

func TestMergedFindsATarget(t *testing.T) {
	twins := pod("name: web", "") + pod("name: web, namespace: shop", ownList)
	twice := files{
		"a/kustomization.yaml": inBase + "namePrefix: a-\n",
		"b/kustomization.yaml": inBase + "namePrefix: b-\n",
	}
	moved := func(namespace string) string { return inBase + "namespace: " + namespace + "\n" }
	inTwoNamespaces := files{"a/kustomization.yaml": moved("a"), "b/kustomization.yaml": moved("b")}
	builtIn := func(metadata string) string { return pod(metadata, "tolerations: [{key: built}]") }

	runMergeCases(t, []mergeCase{
		{
			name:    "its namespace",
			host:    listsAll,
			sources: pod("name: web, namespace: shop", ""),
			want:    []written{{namespace: "shop", name: "web", keys: "new"}},
		},
		{
			name:    "not one that the host changes",
			host:    listsAll + "namespace: prod\n",
			sources: pod("name: web, namespace: shop", ""),
			want:    []written{web("new")},
		},
		{
			name:    "twins",
			host:    listsAll,
			sources: twins,
			want: []written{
				{namespace: "default", name: "web", keys: "new"},
				{namespace: "shop", name: "web", keys: "own,new"},
			},
		},
		{
			name:    "a twin that is not picked",
			host:    unseen,
			given:   twins,
			targets: []target{{Namespace: "shop"}},
			want:    []written{{namespace: "shop", name: "web", keys: "own,new"}},
		},
		{
			name: "a base that is used twice",
			host: "resources: [a, b]\n",
			more: twice,
			want: []written{{name: "a-web", keys: "own,new"}, {name: "b-web", keys: "own,new"}},
		},
		{
			name: "one that nothing tells apart",
			host: "resources: [all.yaml, all.yaml]\n",
			err:  "no kustomize target tells Pod web from another",
		},
		{
			name:  "a workload that is not in the build",
			host:  listsAll,
			given: pod("name: api", ""),
			err:   "Pod api is not among",
		},
		{
			name:  "one of another kind",
			host:  listsAll,
			given: pod("name: web", ownList) + "---\nkind: Job\nmetadata: {name: web}\n",
			err:   "Job web is not among",
		},

		{
			name:  "the output's name",
			host:  listsAll + "namePrefix: prod-\n",
			given: builtIn("name: prod-web"),
			want:  []written{web("built,new")},
		},
		{
			name:    "the output's name, which another had at first",
			host:    listsAll + "namePrefix: prod-\n",
			sources: pod("name: web", "") + pod("name: prod-web", ""),
			given:   builtIn("name: prod-web"),
			want:    []written{web("built,new")},
		},
		{
			name:    "that other's source",
			host:    listsAll + "namePrefix: prod-\n",
			sources: pod("name: web", "") + pod("name: prod-web", ""),
			given:   pod("name: prod-web", ""),
			want:    []written{{name: "prod-web", keys: "new"}},
		},
		{
			name:  "a base's output",
			host:  "resources: [a]\nnamePrefix: prod-\n",
			more:  twice,
			given: builtIn("name: a-web"),
			want:  []written{{name: "a-web", keys: "built,new"}},
		},
		{
			name:  "an edited source",
			host:  "resources: [a]\n",
			more:  twice,
			given: builtIn("name: web"),
			want:  []written{{name: "a-web", keys: "built,new"}},
		},
		{
			name:  "the output's namespace",
			host:  "resources: [a, b]\n",
			more:  inTwoNamespaces,
			given: builtIn("name: web, namespace: b"),
			want:  []written{{namespace: "b", name: "web", keys: "built,new"}},
		},
		{
			name:  "a namespace from elsewhere",
			host:  listsAll,
			given: builtIn("name: web, namespace: flux"),
			want:  []written{web("built,new")},
		},
		{
			name:  "the same, under its old name",
			host:  listsAll + "namePrefix: a-\n",
			given: builtIn("name: web, namespace: flux"),
			err:   "is not among",
		},

		{name: "an unseen source", host: unseen + "namePrefix: prod-\n", want: []written{web("own,new")}},
		{name: "a component's", host: "kind: Component\n", want: []written{web("own,new")}},
		{
			name: "those of components",
			host: "components: [base]\n",
			base: "kind: Component\n" + inBase,
			want: []written{web("own,new")},
		},
		{
			name:     "no resources yet",
			host:     "kind: Kustomization\n",
			want:     []written{web("own,new")},
			warnings: []string{"it lists no resources"},
		},
		{
			name:  "a guess from the prefix",
			host:  unseen + "namePrefix: prod-\n",
			given: pod("name: prod-web", "") + "---\nkind: Secret\n",
			want:  []written{{name: "web|prod-web", keys: "new"}},
		},
		{
			name:  "a guess from the suffix",
			host:  unseen + "nameSuffix: -x\n",
			given: pod("name: web-x", ""),
			want:  []written{{name: "web|web-x", keys: "new"}},
		},
		{
			name:  "no guess without the suffix",
			host:  unseen + "namePrefix: prod-\nnameSuffix: -x\n",
			given: pod("name: prod-web", ""),
			want:  []written{{name: "prod-web", keys: "new"}},
		},
		{name: "no guess from the prefix alone", host: unseen + "namePrefix: web\n", want: []written{web("own,new")}},
		{
			name:  "no guess in another namespace",
			host:  unseen + "namePrefix: prod-\nnamespace: prod\n",
			given: pod("name: prod-web", ""),
			want:  []written{{name: "prod-web", keys: "new"}},
		},
		{
			name:  "a guess for a namespace without one",
			host:  unseen + "namePrefix: prod-\n",
			given: pod("name: prod-web, namespace: a", ""),
			want:  []written{{namespace: "a", name: "web|prod-web", keys: "new"}},
		},
		{
			name:  "no guess unless all bear it",
			host:  unseen + "namePrefix: prod-\n",
			given: pod("name: api", "") + pod("name: prod-web", ""),
			want:  []written{{name: "api", keys: "new"}, {name: "prod-web", keys: "new"}},
		},
		{
			name:    "a guess whose names overlap",
			host:    unseen + "namePrefix: a-\n",
			given:   pod("name: a-a-web", "") + pod("name: a-web", ""),
			targets: []target{{Name: "a-web"}},
			want:    []written{web("new")},
		},
		{
			name: "a guess from the namespace",
			host: unseen + "namespace: prod\npatches:\n" + item(
				"namespace: shop",
				"{spec: {tolerations: [{key: theirs}]}}",
			),
			given: pod(
				"name: web, namespace: prod",
				"",
			),
			want:     []written{{}, web("theirs,new")},
			warnings: []string{setsTolerations},
		},
		{
			name: "no guess if nothing is renamed",
			host: unseen + "patches:\n" + item("namespace: shop", "{spec: {tolerations: [{key: theirs}]}}"),
			want: []written{{}, web("own,new")},
		},
	})
}

func TestMergedAmongOtherPatches(t *testing.T) {
	const (
		patches    = listsAll + "patches:\n"
		withOld    = "tolerations: [{key: own}, {key: old}]"
		theirList  = "tolerations: [{key: theirs}]"
		byPosition = "a JSON patch changes the placement of Pod web by position"
	)
	old := ours("name: web", withOld)
	removesFirst := item("", "[{op: remove, path: /spec/tolerations/0}]")
	keep := func(*codec.Placement) error { return nil }
	clearAll := func(p *codec.Placement) error {
		*p = codec.Placement{}
		return nil
	}

	runMergeCases(t, []mergeCase{
		{
			name:    "a rival is named once",
			host:    patches + theirs(theirList),
			sources: pod("name: web", "") + pod("name: api", ""),
			want: []written{
				{},
				web("theirs,new"),
				{name: "api", keys: "theirs,new"},
			},
			warnings: []string{"other-patch: patches[0] " + setsTolerations},
		},
		{
			name: "not if it sets a selector",
			host: patches + theirs("nodeSelector: {a: b}"),
			want: []written{{}, web("own,new")},
		},
		{
			name:   "not if the entry does",
			host:   patches + theirs(theirList),
			change: selectLabel("pool"),
			want:   []written{{}, {name: "web", selector: `{"pool":"x"}`}},
		},
		{
			name: "not if it is for another",
			host: patches + item("name: a.*", "{spec: {tolerations: []}}"),
			want: []written{{}, web("own,new")},
		},
		{
			name:     "a blind entry is a rival",
			host:     patches + ours("", theirList),
			want:     []written{{keys: "theirs"}, web("theirs,new")},
			warnings: []string{setsTolerations},
		},
		{
			name: "so is one with labels", host: patches + ours("name: web, labelSelector: '!a'", theirList),
			want: []written{web("theirs"), web("theirs,new")}, warnings: []string{setsTolerations},
		},
		{
			name: "so is a file with our name", host: patches + "- {target: {name: web}, path: p.yaml}\n",
			more: files{"p.yaml": "{metadata: {name: tolerate-placement}, spec: {" + theirList + "}}"},
			want: []written{{}, web("theirs,new")}, warnings: []string{setsTolerations},
		},
		{
			name: "and one in another list", host: listsAll + "patchesStrategicMerge:\n" + old,
			want: []written{web("own,old,new")}, warnings: []string{setsTolerations},
		},
		{
			name: "and one with another name", host: patches + item("name: web", "{spec: {"+theirList+"}}"),
			want: []written{{}, web("theirs,new")}, warnings: []string{setsTolerations},
		},

		{
			name:     "the sources replace an entry",
			host:     patches + old + theirs("a: b"),
			want:     []written{web("own,new"), {}},
			warnings: []string{replaces},
		},
		{
			name:     "or delete it",
			host:     patches + old + theirs("a: b"),
			change:   keep,
			want:     []written{{}},
			warnings: []string{replaces},
		},
		{
			name: "another workload's entry stays",
			host: patches + ours("name: api|db", withOld),
			want: []written{{name: "api|db", keys: "own,old"}, web("own,new")},
		},
		{
			name:  "the output adds to an entry",
			host:  patches + old,
			given: pod("name: web", withOld),
			want:  []written{web("own,old,new")},
		},
		{
			name:   "output that shows a cleared list",
			host:   patches + ours("name: web", "tolerations: null"),
			given:  pod("name: web", "tolerations: []"),
			change: selectLabel("pool"),
			want:   []written{{name: "web", selector: `{"pool":"x"}`}},
		},
		{
			name:     "output that lacks the entry's effect",
			host:     patches + old,
			given:    pod("name: web", ""),
			want:     []written{web("new")},
			warnings: []string{replaces},
		},
		{
			name:     "a source is never taken for output",
			host:     patches + ours("name: web", ownList),
			change:   selectLabel("pool"),
			want:     []written{{name: "web", selector: `{"pool":"x"}`}},
			warnings: []string{replaces},
		},
		{
			name:    "what is cleared gets a null",
			host:    listsAll,
			sources: pod("name: web", "nodeSelector: {a: b}"),
			change:  clearAll,
			want:    []written{{name: "web", selector: "null"}},
		},
		{
			name:     "an entry moves behind a rival",
			host:     patches + old + theirs(theirList),
			want:     []written{{}, web("theirs,new")},
			warnings: []string{setsTolerations, replaces},
		},
		{
			name:     "but stays before one that appends",
			host:     patches + old + appends("theirs"),
			want:     []written{web("own,new"), {}},
			warnings: []string{replaces},
		},
		{
			name:     "a new one goes behind that",
			host:     patches + appends("theirs"),
			want:     []written{{}, web("own,theirs,new")},
			warnings: []string{setsTolerations},
		},
		{
			name:    "an entry that selects a twin too is mended",
			host:    patches + ours("name: web", "tolerations: [{key: old}]"),
			sources: pod("name: web, namespace: shop", ownList) + pod("name: web", ""),
			want: []written{
				{namespace: "default", name: "web", keys: "new"},
				{namespace: "shop", name: "web", keys: "own,new"},
			},
		},
		{
			name:    "an entry for two is the first's",
			host:    patches + ours("name: web|api", withOld),
			sources: pod("name: web", "") + pod("name: api", ""),
			want:    []written{web("new"), {name: "api", keys: "new"}},
		},
		{
			name:    "unless it has a namespace",
			host:    patches + ours("name: web|api, namespace: default", withOld),
			sources: pod("name: web", "") + pod("name: api", ""),
			want: []written{
				{namespace: "default", name: "web|api", keys: "own,old"},
				web("new"),
				{name: "api", keys: "new"},
			},
		},

		{
			name:     "a patch by position, on the source",
			host:     patches + removesFirst,
			want:     []written{{}, web("new")},
			warnings: []string{setsTolerations},
		},
		{
			name:     "on the output, no patch is repeated",
			host:     patches + theirs(withOld) + removesFirst,
			given:    pod("name: web", "tolerations: [{key: old}]"),
			want:     []written{{}, {}, web("old,new")},
			warnings: []string{setsTolerations, setsTolerations},
		},
		{
			name:     "on what may be either",
			host:     unseen + "patches:\n" + removesFirst,
			want:     []written{{}, web("own,new")},
			warnings: []string{byPosition, setsTolerations},
		},
	})
}

func TestOutputAddsToAnEntrysSelector(t *testing.T) {
	const placed = "tolerations: [{key: old}], nodeSelector: {a: b}"
	h := Host{Text: []byte("patches:\n" + ours("name: web", placed))}

	got := merged(t, h, pod("name: web", placed), selectLabel("pool"))
	got.requireWarnings(t)
	require.Equal(t, []written{{name: "web", keys: "old", selector: `{"a":"b","pool":"x"}`}}, got.patches(t))
}

func TestMergedStartsAFile(t *testing.T) {
	got := merged(t, Host{}, pod("name: web", ownList), tolerate("own"))
	require.NoError(t, got.err)
	require.Equal(t, "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", got.text)
}

func TestCompose(t *testing.T) {
	first := parse(t, "{kept: 1, merged: {a: 1}, deleted: {a: 1}, replaced: 1}")
	second := parse(t, "{merged: {b: 2}, deleted: null, replaced: {}}")

	const want = `{"kept": 1, "merged": {"a": 1, "b": 2}, "deleted": null, "replaced": {}}`
	require.JSONEq(t, want, compose(first, second).JSON())
}
