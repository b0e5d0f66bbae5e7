package kustomization

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
)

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
			change: selectPool,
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
			change: selectPool,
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
			change:   selectPool,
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

	got := merged(t, h, pod("name: web", placed), selectPool)
	got.requireWarnings(t)
	require.Equal(t, []written{{name: "web", keys: "old", selector: `{"a":"b","pool":"x"}`}}, got.patches(t))
}
