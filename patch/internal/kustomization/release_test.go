package kustomization

import (
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
)

func TestReleases(t *testing.T) {
	want := []manifest.ID{{APIVersion: "helm.toolkit.fluxcd.io/v2", Kind: "HelmRelease", Name: "shop"}}
	require.Equal(t, want, Releases([]byte(helmRelease("")+pod("name: web", ""))))
	require.Empty(t, Releases([]byte(helmRelease("")+"---\na: [")))
	require.Empty(t, Releases([]byte("\xff\xfea")))
}

func TestWhereAReleaseKeepsItsPatches(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a Flux Kustomization":   {flux(""), "spec.patches.0"},
		"a first post-renderer":  {helmRelease(""), "spec.postRenderers.0.kustomize.patches.0"},
		"the last post-renderer": {helmRelease("postRenderers: [{kustomize: {}}, {kustomize: {}}]\n"), "spec.postRenderers.1.kustomize.patches.0"},
		"an Application":         {application("path: a"), "spec.source.kustomize.patches.0"},
	} {
		t.Run(name, func(t *testing.T) {
			got := blind(t, Host{Text: []byte(c.text)}, tolerating("a"), target{Kind: "Pod"})
			require.NoError(t, got.err)
			require.Equal(t, written{keys: "a"}, summary(t, parse(t, got.text).At(strings.Split(c.want, ".")...)))
		})
	}
}

func TestMergedIntoReleases(t *testing.T) {
	const setsList = "[{op: add, path: /spec/tolerations, value: [{key: theirs}]}]"
	withBase := []written{web("own,base,new")}

	runMergeCases(t, []mergeCase{
		{
			name:     "the folder's patches",
			host:     flux("path: ./base\n"),
			base:     inBase + "patches:\n" + appends("base"),
			want:     withBase,
			warnings: []string{"patches[0] of ./base " + setsTolerations},
		},
		{
			name:     "a path from the root",
			host:     flux("path: /base\n"),
			base:     inBase + "patches:\n" + appends("base"),
			want:     withBase,
			warnings: []string{setsTolerations},
		},
		{
			name:     "the folder's entry is not ours to edit",
			host:     flux("path: base\n"),
			base:     inBase + "patches:\n" + ours("name: web", "tolerations: [{key: old}]"),
			want:     []written{web("old,new")},
			warnings: []string{setsTolerations},
		},
		{
			name:     "the release's patches come after",
			host:     flux("path: base\npatches:\n" + appends("flux")),
			base:     inBase + "patches:\n" + item("", setsList),
			want:     []written{{}, web("theirs,flux,new")},
			warnings: []string{"of base", "patches[0] also"},
		},
		{
			name: "but before the late ones",
			host: flux("path: base\n"),
			base: inBase + "patchesJson6902:\n" + item("", setsList),
			err:  "patchesJson6902[0] of base sets the placement",
		},
		{
			name: "the release's components",
			host: flux("path: base\ncomponents: [more]\n"),
			base: inBase,
			more: files{
				"base/more/kustomization.yaml": "kind: Component\npatches:\n" + appends("base"),
			},
			want: withBase,
		},
		{
			name:  "the release's names win",
			host:  flux("path: base\nnamePrefix: a-\ntargetNamespace: prod\n"),
			base:  inBase + "namePrefix: b-\nnameSuffix: -c\n",
			given: pod("name: a-web-c, namespace: prod", ownList),
			want:  []written{web("own,new")},
		},
		{
			name:     "a workload that the folder lacks",
			host:     flux("path: base\n"),
			base:     inBase,
			given:    pod("name: web", ownList) + pod("name: api", ""),
			want:     []written{web("own,new"), {name: "api", keys: "new"}},
			warnings: []string{"lacks some of these workloads"},
		},
		{
			name:  "a release may move it",
			host:  helmRelease(""),
			given: pod("name: web, namespace: shop", ""),
			want:  []written{web("new")},
		},
		{
			name: "an earlier post-renderer",
			host: helmRelease(
				"postRenderers:\n- kustomize:\n" +
					indent(indent("patches:\n"+ours("name: web", "tolerations: [{key: old}]"))) +
					"- kustomize: {}\n",
			),
			want: []written{
				web("old"),
				web("old,new"),
			},
			warnings: []string{"postRenderers[0].kustomize.patches[0] " + setsTolerations},
		},
		{
			name:     "hooks that are not patched",
			host:     helmRelease("postRenderStrategy: nohooks\n"),
			want:     []written{web("own,new")},
			warnings: []string{"no-hooks"},
		},
		{
			name:     "the path . is no proof of a plain folder",
			host:     application("path: ."),
			want:     []written{web("own,new")},
			warnings: []string{"none was found"},
		},
		{
			name: "a broken chart is a chart",
			host: application("path: shop"),
			more: files{"shop/Chart.yaml": "a: ["},
			err:  "is a Helm chart",
		},
		{
			name:     "a broken kustomization is no plain folder",
			host:     application("path: base"),
			base:     "a: [",
			want:     []written{web("own,new")},
			warnings: []string{"could not follow base (kustomization.yaml"},
		},
	})
}

func TestReleasesFolderIsLookedForAbove(t *testing.T) {
	sources := pod("name: web", ownList)
	into := func(host string) result {
		repository := files{
			host:                        flux("path: ./apps\n"),
			"a/apps/kustomization.yaml": "resources: []\n",
			"apps/kustomization.yaml":   listsAll + "components: [../more]\n",
			"apps/all.yaml":             sources,
			"more/kustomization.yaml":   "kind: Component\npatches:\n" + appends("more"),
		}
		return merged(t, repository.host(host), sources, tolerate("new"))
	}

	within := into("a/b/c/d/e/f/g/sync.yaml")
	within.requireWarnings(t)
	require.Equal(t, []written{web("own,more,new")}, within.patches(t))

	into("z/b/c/d/e/f/g/h/sync.yaml").requireWarnings(t, "could not follow ./apps (no kustomization was found there)")
}

func TestAForbiddenKustomizationIsNoPlainFolder(t *testing.T) {
	h := Host{Text: []byte(application("path: shop")), ReadFile: func(name string) ([]byte, error) {
		if name == "shop" {
			return nil, syscall.EISDIR
		}
		return nil, fs.ErrPermission
	}}
	blind(t, h, tolerating("a"), target{Kind: "Pod"}).requireWarnings(t, "none was found")
}

func TestAPathOutOfTheRepositoryIsNotFollowed(t *testing.T) {
	sources := pod("name: web", "")
	repository := files{"a/sync.yaml": flux("path: ../base\n"), "base/kustomization.yaml": inBase, "all.yaml": sources}

	got := merged(t, repository.host("a/sync.yaml"), sources, tolerate("new"))
	got.requireWarnings(t, "could not follow ../base")
}
