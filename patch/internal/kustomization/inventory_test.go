package kustomization

import (
	"testing"
)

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
			err:  "no kustomize target can tell Pod web from another",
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
		{
			name:     "a component's",
			host:     "kind: Component\n",
			want:     []written{web("own,new")},
			warnings: []string{"could not follow the build that this component is a part of"},
		},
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
			host: unseen +
				"namespace: prod\npatches:\n" +
				item("namespace: shop", "{spec: {tolerations: [{key: theirs}]}}"),
			given:    pod("name: web, namespace: prod", ""),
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
