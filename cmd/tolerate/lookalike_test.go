package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestANewKeyBesideALookalike(t *testing.T) {
	const extra = "users: {extraTolerations: [{key: team}]}"

	for _, c := range []struct{ name, text, line, wantAt string }{
		{"tolerations", extra, "add -t a --path users", "users.extraTolerations"},
		{"a patch for Helm", extra, "patch --format helm -t a --path users -f", "users.extraTolerations"},
		{"the top level", "pod_tolerations: []", "add -t a --path .", "pod_tolerations"},
		{"a selector", "a: {node_selector: {}}", "add --node-selector a=b --path a", "a.node_selector"},
		{"an affinity", "a: {extraNodeAffinity: {}}", "add --node-affinity b --path a", "a.extraNodeAffinity"},
		{"an unknown kind", "kind: W\nspec: {podTolerations: []}", "add -t a --path spec", "spec.podTolerations"},

		{"another field", extra, "add --node-selector a=b --path users", ""},
		{"another map", extra, "add -t a --path hub", ""},
		{"both keys are there", "a: {extraTolerations: [], tolerations: []}", "add -t a --path a", ""},
		{"a switch", "a: {addTolerations: true}", "add -t a --path a", ""},
		{"a known kind", "kind: Pod\nspec: {extraTolerations: []}", "add -t a", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{"values.yaml": c.text + "\n"})

			got := tolerate("", c.line+" values.yaml")
			require.Zero(t, got.status, got)
			require.Equal(t, c.wantAt != "", strings.Contains(got.stderr, "[other-key]"), got.stderr)
			if c.wantAt != "" {
				require.Contains(t, got.stderr, c.wantAt+": a new key")
				require.NotContains(t, got.stderr, "admission-policy")
			}
		})
	}
}
