package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

func TestPolicyWarnings(t *testing.T) {
	const (
		wholeCluster = "tolerate: warning: the policy covers the whole cluster, kube-system included; " +
			"to narrow it, give -n or -l\n"
		noSelector = "tolerate: warning: the policy gives DaemonSets only the tolerations; " +
			"to give them the node selector, use add\n"
	)

	for flags, want := range map[string]string{
		"":                            wholeCluster,
		"--kind Pod":                  wholeCluster,
		"-n shop":                     "",
		"-l app=web":                  "",
		"-n shop --kind DaemonSet":    "",
		"-n shop --node-selector a=b": "",
		"-n a --node-selector a=b --kind pod --kind DaemonSet": "",
		"-n a --node-selector a=b --kind DaemonSet":            noSelector,
		"-n a --node-selector a=b --exclude-kind Pod":          noSelector,
		"-n a --node-selector a=b --api-version apps/v1":       noSelector,
	} {
		t.Run(flags, func(t *testing.T) {
			got := tolerate("", "patch --format admission-policy -t a "+flags)
			require.Zero(t, got.status)
			require.Contains(t, got.stdout, "kind: MutatingAdmissionPolicyBinding\n")
			require.Equal(t, want, got.stderr)
		})
	}
}

func TestPolicyRefusals(t *testing.T) {
	for flags, want := range map[string]string{
		"--kind Deployment":    "by their namespace and labels",
		"--name web":           "by their namespace and labels",
		"--node-affinity zone": "use a node selector",
		"-f -":                 "takes no current objects",
	} {
		t.Run(flags, func(t *testing.T) {
			got := tolerate(web, "patch --format admission-policy -t a "+flags)
			require.Equal(t, 2, got.status)
			require.Empty(t, got.stdout)
			require.Contains(t, got.stderr, want)
			require.NotContains(t, got.stderr, "warning")
		})
	}
}

func TestAPolicyIsAdvisedForPodsThatOperatorsMake(t *testing.T) {
	const (
		advice  = "to place pods when they are created, use patch --format admission-policy"
		unknown = "---\napiVersion: example.com/v1\nkind: Cache\nmetadata: {name: c}\n" +
			"spec: {pod: {containers: [{name: c, image: i}]}}\n"
	)

	require.Contains(t, tolerate(web+unknown, "add -t a").stderr, advice)
	require.Contains(t, tolerate("", "ocm -t a -n hub").stderr, "tolerations values; "+advice)

	removal := tolerate(web+unknown, "remove -t a").stderr
	require.Contains(t, removal, "[unknown-kind]")
	require.NotContains(t, removal, advice)

	adding := app{addsPlacement: true}
	for _, code := range []string{finding.NoSite, finding.OtherKey} {
		require.Contains(t, adding.adviceFor("", patch.Finding{Code: code}), advice)
	}
}
