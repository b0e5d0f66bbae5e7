package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

func TestIsCloneOf(t *testing.T) {
	const (
		origin = "[remote \"origin\"]\nurl = https://git.example/team/shop.git"
		shop   = "git@mirror.example:fork/shop"
	)

	for _, c := range []struct {
		name, config, url string
		more              []string
		isClone, isKnown  bool
	}{
		{name: "the name of a remote", config: origin, url: shop, isClone: true, isKnown: true},
		{name: "the name of the folder", url: "https://git.example/top", isClone: true, isKnown: true},
		{name: "a URL that the caller knows", url: shop, more: []string{shop + ".git"}, isClone: true, isKnown: true},
		{name: "another name", config: origin, url: "https://git.example/team/other", isKnown: true},
		{name: "no URL", config: origin},
		{name: "no remote", url: shop},
		{name: "a local path", config: "[remote \"a\"]\nurl = ../shop", url: shop},
		{name: "a local URL", config: "[remote \"a\"]\nurl = file:///shop", url: shop},
		{name: "a submodule", config: "[remote \"a\"]\n[submodule \"a\"]\nurl = " + shop, url: shop},
		{name: "another key", config: "[remote \"a\"]\nfetch = a:b/shop", url: shop},
	} {
		t.Run(c.name, func(t *testing.T) {
			top := filepath.Join(t.TempDir(), "Top")
			require.NoError(t, os.MkdirAll(filepath.Join(top, ".git"), 0o755))
			if c.config != "" {
				require.NoError(t, os.WriteFile(filepath.Join(top, ".git", "config"), []byte(c.config), 0o644))
			}

			isClone, isKnown := IsCloneOf(top, c.url, c.more)

			require.Equal(t, c.isClone, isClone)
			require.Equal(t, c.isKnown, isKnown)
		})
	}

	t.Run("a configuration that cannot be read", func(t *testing.T) {
		top := filepath.Join(t.TempDir(), "shop")
		require.NoError(t, os.MkdirAll(filepath.Join(top, ".git", "config"), 0o755))

		isClone, isKnown := IsCloneOf(top, shop, nil)

		require.False(t, isClone)
		require.True(t, isKnown)
	})
}

func TestTheObjectThatAReleaseMeans(t *testing.T) {
	own, root, included := &tree{}, &tree{isRoot: true}, &tree{}
	claimed := &tree{isRoot: true, claimants: []*tree{root}}
	awaited := &tree{isRoot: true, claimants: []*tree{own}}
	twin, namesake := &tree{isRoot: true}, &tree{isRoot: true}

	n := &node{tree: own}
	in := func(namespace string) Object {
		return Object{Target: patch.Target{Kind: "HelmRelease", Namespace: namespace, Name: "r"}}
	}
	releases := index{"HelmRelease/r": {{&node{tree: twin}, in("a")}, {&node{tree: namesake}, in("b")}}}

	for _, c := range []struct {
		name          string
		reach         reach
		node          *node
		wanted, found string
		want          int
	}{
		{"the same namespace", ownTree, n, "a", "a", 5},
		{"another namespace", ownTree, n, "a", "b", 0},
		{"it has no namespace", ownTree, n, "a", "", 4},
		{"no namespace is wanted", ownTree, n, "", "b", 4},
		{"another root, too soon", ownTree, &node{tree: root}, "a", "a", 0},
		{"another root", otherRoots, &node{tree: root}, "a", "a", 3},
		{"no root", otherRoots, &node{tree: included}, "a", "a", 0},
		{"a root that another tree will use", otherRoots, &node{tree: claimed}, "a", "a", 0},
		{"a root that this tree will use", otherRoots, &node{tree: awaited}, "a", "a", 3},
		{"a root with the same release", otherRoots, &node{tree: twin}, "a", "a", 0},
		{"a root with that name in another namespace", otherRoots, &node{tree: namesake}, "a", "a", 3},
	} {
		b := builder{reach: c.reach, index: releases}

		got := b.rank(n, in("a"), patch.Target{Namespace: c.wanted}, indexed{node: c.node, object: in(c.found)})

		require.Equal(t, c.want, got, c.name)
	}
}

func TestKustomizationsGiveUpFirst(t *testing.T) {
	for _, c := range []struct {
		reach reach
		kind  string
		want  error
	}{
		{otherRoots, "Kustomization", errNotYet},
		{lastTryOfKustomizations, "Kustomization", errNotFound},
		{lastTryOfKustomizations, "HelmRelease", errNotYet},
		{lastTry, "HelmRelease", errNotFound},
	} {
		b := builder{reach: c.reach}

		_, err := b.find(&node{}, Object{Target: patch.Target{Kind: c.kind}}, patch.Target{})

		require.ErrorIs(t, err, c.want, "%+v", c)
	}
}

func TestFillText(t *testing.T) {
	for _, c := range []struct {
		name, text     string
		isGo           bool
		want, unfilled string
	}{
		{name: "a parameter", text: "{{ a }}-{{a}}", want: "1-1"},
		{name: "a field in Go", text: "{{ .a }}", isGo: true, want: "1"},
		{name: "a field outside Go", text: "{{.a}}", want: "a", unfilled: ".a"},
		{name: "not closed", text: "{{a", want: "{{a"},
		{name: "not opened", text: "a}}", want: "a}}"},
		{name: "empty", text: "{{}}", want: "unknown", unfilled: " "},
	} {
		f := filler{parameters: parameters{"a": "1"}, isGo: c.isGo}

		require.Equal(t, c.want, f.fillText(c.text), c.name)
		require.Equal(t, c.unfilled, f.unfilled, c.name)
	}
}

func TestRewritingOfTexts(t *testing.T) {
	parameter := func(value string) string {
		p := valuesRef{TargetPath: "a"}.parameter(value)
		return p.Flag + " " + p.Assignment
	}

	for _, c := range []struct {
		name       string
		change     func(string) string
		text, want string
	}{
		{"a name keeps letters, digits and dots", asName, "_Az.09_", "az.09"},
		{"a name has nothing else", asName, "a`b{c/d:e", "a-b-c-d-e"},
		{"a list keeps its commas", escapeCommas, "{a,b}", "{a,b}"},
		{"a list that is not closed", escapeCommas, "{a,b", `{a\,b`},
		{"a list that is not opened", escapeCommas, `a\,b,c}`, `a\,b\,c}`},
		{"a password", withoutPassword, "https://me:word@a.example/b", "https://a.example/b"},
		{"no password", withoutPassword, "https://a.example/b@c", "https://a.example/b@c"},
		{"a quoted value", parameter, `"1"`, "set-string a=1"},
		{"a quote at the start", parameter, `'1`, "set a='1"},
		{"a quote at the end", parameter, `1'`, "set a=1'"},
	} {
		require.Equal(t, c.want, c.change(c.text), c.name)
	}
}

func TestIsInline(t *testing.T) {
	for target, want := range map[string]bool{
		" {a: 1}":                 true,
		"--- a":                   true,
		"a: 1\nb: 2":              true,
		"a: https://a.example\nb": true,
		"https://a.example\nb":    false,
		"a.yaml\n":                false,
	} {
		require.Equal(t, want, isInline(target), target)
	}
}

func TestTheSwitchForVariables(t *testing.T) {
	const off = "{" + substituteSwitch + ": disabled}"
	known := variables{known: map[string]string{"a_1": "b"}, unknown: map[string]bool{"a_1": false}}
	deep := strings.Repeat("${c=", maxNesting+1) + strings.Repeat("}", maxNesting+1)

	for _, c := range []struct {
		name      string
		variables variables
		metadata  string
		want      string
		unknown   []string
	}{
		{name: "known", variables: known, metadata: "name: '${a_1}'", want: "b"},
		{name: "no variables", metadata: "name: '${a_1}'", want: "${a_1}"},
		{name: "a label", variables: known, metadata: "name: '${a_1}', labels: " + off, want: "${a_1}"},
		{name: "an annotation", variables: known, metadata: "name: '${a_1}', annotations: " + off, want: "${a_1}"},
		{name: "a brace in a default", variables: known, metadata: "name: 'a${c={}b'", want: "a{b"},
		{
			name: "too deep", variables: known, metadata: "name: '" + deep + "'",
			want: "${c=}", unknown: []string{"${c}"},
		},
		{
			name: "any may be set", variables: variables{isOpen: true}, metadata: "name: '${c}'",
			want: "${c}", unknown: []string{"${c}"},
		},
		{
			name: "known although any may be set", variables: variables{isOpen: true, known: known.known},
			metadata: "name: '${a_1}'", want: "b",
		},
	} {
		docs, err := parse([]byte("{kind: Pod, metadata: {" + c.metadata + "}}"))
		require.NoError(t, err, c.name)

		objects, err := c.variables.substituteIn(docs)

		require.NoError(t, err, c.name)
		require.Equal(t, c.want, objects[0].Name, c.name)
		require.Equal(t, c.unknown, objects[0].unknownVariables, c.name)
	}
}

func TestMergingOfValues(t *testing.T) {
	for _, c := range []struct{ name, weaker, stronger, with, insteadOf string }{
		{"two maps", "a: {b: 1}", "a: {c: 2}", "a: {b: 1, c: 2}", "a: {b: null, c: 2}"},
		{"a number for a map", "a: {b: 1}", "a: 2", "a: 2", "a: 2"},
		{"a map for a number", "a: 1", "a: {c: 2}", "a: {c: 2}", "a: {c: 2}"},
		{"other keys", "a: 1", "b: 2", "{a: 1, b: 2}", "{a: null, b: 2}"},
	} {
		read := func(text string) values {
			v, err := parseValues([]byte(text))
			require.NoError(t, err)
			return v
		}

		require.Equal(t, read(c.with), read(c.weaker).with(read(c.stronger)), c.name)
		require.Equal(t, read(c.insteadOf), read(c.stronger).insteadOf(read(c.weaker)), c.name)
	}
}

func TestEndOfCRDs(t *testing.T) {
	const crd, template = "# Source: c/crds/a\n", "# Source: c/templates/a\n"

	for _, c := range []struct{ name, crds, rest string }{
		{"both", crd, template},
		{"only CRDs", crd, ""},
		{"no source is named", "", "a: 1\n"},
		{"a CRD that speaks of templates", crd + "a: /templates/\n", template},
	} {
		require.Equal(t, len(c.crds), endOfCRDs([]byte(c.crds+c.rest)), c.name)
	}
}

func TestAddComponents(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "here"), 0o755))

	for _, c := range []struct {
		name, component string
		mayBeMissing    bool
		want            []any
	}{
		{"present", "here", true, []any{"old", "here"}},
		{"missing", "absent", false, []any{"old", "absent"}},
		{"missing and ignored", "absent", true, []any{"old"}},
		{"remote", "https://a.example/b", true, []any{"old", "https://a.example/b"}},
		{"listed already", "old", false, []any{"old"}},
	} {
		k := fields{"components": []any{"old"}}

		addComponents(k, folder, []string{c.component}, c.mayBeMissing)

		require.Equal(t, c.want, k.list("components"), c.name)
	}
}

func TestWhichProgramBuildsAKustomization(t *testing.T) {
	const echo = `echo "$GIT_ALLOW_PROTOCOL" "$@"`

	for _, c := range []struct {
		name      string
		scripts   map[string]string
		anywhere  bool
		want, err string
	}{
		{name: "both", scripts: map[string]string{"kustomize": echo, "kubectl": echo}, want: "none build a\n"},
		{
			name: "only kubectl", scripts: map[string]string{"kubectl": echo}, anywhere: true,
			want: "none kustomize a --load-restrictor=LoadRestrictionsNone\n",
		},
		{
			name: "a failure", scripts: map[string]string{"kustomize": "exit 1", "kubectl": echo},
			err: "kustomize build: ",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := os.Stat("/bin/sh"); err != nil {
				t.Skip("the stand-ins need a shell")
			}

			folder := t.TempDir()
			t.Setenv("PATH", folder)
			for name, script := range c.scripts {
				require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script), 0o755))
			}

			out, err := runKustomize("a", c.anywhere)

			require.Equal(t, c.want, string(out))
			if c.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.err)
			}
		})
	}
}
