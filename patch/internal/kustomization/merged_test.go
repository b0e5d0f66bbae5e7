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

	setsTolerations = "also sets tolerations; the new patches copy"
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
			base: inBase +
				"patches:\n" +
				item(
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
			base: inBase +
				"namePrefix: a-\npatches:\n" +
				item("name: a-web", "[{op: remove, path: /spec/tolerations/0}]") +
				"patchesJson6902:\n" +
				item("name: a-web", "[{op: add, path: /spec/tolerations/-, value: {key: late}}]"),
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
			err:  "a replacement sets the placement of Pod web, and would override",
		},
		{
			name: "one with a bad target",
			host: listsAll + strings.Replace(replacement, "Pod", "(", 1),
			err:  "a replacement sets the placement",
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
			err:  "patchesJson6902[0] sets the placement of Pod web, and would override",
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
