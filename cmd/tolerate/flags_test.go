package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"tolerate.example/tolerate/internal/testkit/law"

	"github.com/stretchr/testify/require"
)

// TestFlags is about what the command makes of its flags and paths, before and after the library has its turn.
func TestFlags(t *testing.T) {
	const addOn = "apiVersion: addon.open-cluster-management.io/v1alpha1\nkind: ClusterManagementAddOn\nmetadata: {name: a}\n"
	crd := read(t, "../../patch/testdata/crds/fleets.yaml")
	const fleet = "apiVersion: example.com/v1\nkind: Fleet\nmetadata: {name: a}\nspec: {web: {podTemplate: {tolerations: []}}}\n"
	inFolder(t, map[string]string{
		"web.yaml":          web,
		"gpu":               "",
		"tab.yaml":          "a:\n\tb: c\n",
		"empty/a.txt":       "",
		"addon.yaml":        addOn,
		"hub/addon.yaml":    addOn,
		"hub/template.yaml": "{{- if .a }}\na: b\n{{- end }}\n",
		"daemon.yaml":       strings.Replace(whole, "Deployment", "DaemonSet", 1),
		"node.yaml":         "kind: Node\nmetadata: {name: n1, labels: {a: b}}",
		"r/web.yaml":        whole,
		"r/template.yaml":   "{{- if .a }}\nkind: CustomResourceDefinition\n{{- end }}\n",
		"bad-crd.yaml":      "kind: CustomResourceDefinition\na: [",
		"fleet.yaml":        fleet,
		"both.yaml":         fleet + "---\n" + crd,
		"crds/utf16.yaml":   law.WaysToSave()["UTF-16BE"](crd),
		"crds/other.yaml":   "a: [",
	})

	for _, c := range []struct {
		name, line string
		want       result
	}{
		{"a word that is no choice", "check -o xml web.yaml", result{2, "", "use text, json or sarif"}},
		{"a key with a dot", "add -t example.com/a web.yaml", result{0, "example.com/a", ""}},
		{"the same value twice", "add -t a -l !a -l !a web.yaml", result{0, "web", ""}},
		{"a key that is a file's name", "add -t gpu web.yaml", result{0, "web", ""}},
		{"an empty value that is meant", "add -t a= web.yaml", result{0, "web", ""}},
		{"one that may not be", "add -t {key:~a} web.yaml", result{0, "web", "warning"}},
		{"everything, for DaemonSets", "add -t * --kind daemonset daemon.yaml", result{0, "Exists", ""}},
		{"everything, for another kind", "add -t * --kind Deployment r/web.yaml", result{0, "Exists", "tolerates every taint"}},
		{"everything, for more kinds", "add -t * --kind DaemonSet --kind Deployment daemon.yaml r/web.yaml", result{0, "Exists", "tolerates every taint"}},
		{"other warnings for one kind", "add -t gpu:NoExecute:5 --kind Deployment web.yaml", result{0, "web", "[shadowed]"}},
		{"a missing placement", "add --placement gone.yaml", result{2, "", "gone.yaml: no such file"}},
		{"a broken placement", "add --placement tab.yaml", result{2, "", "tab.yaml:2:1"}},
		{"nothing to remove", "remove web.yaml", result{2, "", "the placement is empty"}},
		{"- among files", "add -t a -i web.yaml -", result{2, "", "-i needs files"}},
		{"a template in a folder", "add -t a --check r", result{1, "app", "not handled: 1 template"}},
		{"a bad glob", "add -t a --exclude [ r", result{2, "", "is not a glob"}},

		{"missing CRDs", "check --crds gone.yaml web.yaml", result{2, "", "gone.yaml: no such file"}},
		{"an empty folder of CRDs", "check --crds empty web.yaml", result{2, "", "has no .yaml"}},
		{"a broken CRD", "check --crds bad-crd.yaml web.yaml", result{2, "", "bad-crd.yaml:"}},
		{"a template among CRDs", "check --crds r web.yaml", result{0, "", "its CRDs are not learned"}},
		{"a CRD in UTF-16, beside a file without one", "add -t a --check --crds crds fleet.yaml", result{1, "Fleet a would change", "Fleet"}},
		{"a CRD among the current objects", "patch --format merge -t a -f both.yaml", result{0, "podTemplate", "Fleet"}},

		{"one bad argument has no number", "parse b:c", result{2, "", "tolerate: column 3"}},
		{"parse takes -", "parse -", result{0, "[]", ""}},

		{"--release without --into", "patch --format merge -t a --release a", result{2, "", "--release needs --into"}},
		{"missing objects", "patch --format merge -t a -f gone.yaml", result{2, "", "gone.yaml: no such file"}},
		{"a target that the objects lack", "patch --format merge -t a --name typo -f web.yaml", result{2, "", "web.yaml: no workload matches"}},
		{"a bad path for patch", "patch --format merge -t a --path a..b", result{2, "", "empty step"}},
		{"a merged selector", "patch --format merge --node-selector a=b --kind Pod", result{0, "nodeSelector", ""}},
		{"a JSON patch's selector", "patch --format json --node-selector a=b --kind Pod", result{0, "nodeSelector", "any node selector"}},
		{"an applied selector", "patch --format apply --node-selector a=b --kind Pod --name a", result{0, "nodeSelector", "any node selector"}},
		{"an affinity", "patch --format merge --node-affinity a --kind Pod", result{0, "nodeAffinity", "any node affinity"}},
		{"appended tolerations", "patch --format kustomize-append -t a --kind Pod", result{0, "Component", ""}},

		{"bad assumed labels", "explain --assume a=b=c;d:NoSchedule web.yaml", result{2, "", "the labels, before"}},
		{"bad assumed labels alone", "explain --assume a=b=c web.yaml", result{2, "", "a=b=c: column 3"}},
		{"an empty folder of nodes", "explain --nodes empty web.yaml", result{2, "", "has no .yaml"}},
		{"an empty folder of workloads", "explain --nodes node.yaml empty", result{2, "", "has no .yaml"}},
		{"a bad path for explain", "explain --nodes node.yaml --path a..b", result{2, "", "empty step"}},
		{"explain misses its target", "explain --nodes node.yaml --name typo web.yaml", result{2, "", "no workload matches"}},
		{"explain skips a template", "explain --nodes node.yaml r", result{0, "app", "1 template"}},
		{"impact without a pool", "impact --nodes node.yaml --cordon", result{2, "", "give --pool"}},
		{"a bad label edit", "impact --nodes node.yaml --pool a=b --label a", result{2, "", "--label: "}},
		{"a taint among assumed labels", "explain --assume a=b,c=d:NoExecute web.yaml", result{2, "", `c=d:NoExecute is a taint, so it goes after a ";"`}},
		{"a pool's name", "pin --nodes node.yaml --pool web", result{2, "", "give the labels of the pool's nodes"}},
		{"a bad label for a pool", "pin --nodes node.yaml --pool a=b=c", result{2, "", "invalid value"}},
		{"one dash", "add -toleration=a:NoSchedule web.yaml", result{2, "", "-toleration needs two dashes: --toleration"}},
		{"one dash after a switch", "add -t a --check -name web web.yaml", result{2, "", "-name needs two dashes"}},
		{"one dash after a value", "add --toleration=a -name web web.yaml", result{2, "", "-name needs two dashes"}},
		{"a value that looks like a flag", "add -t a --placement -name", result{2, "", "-name: no such file"}},
		{"one after a letter", "parse -f -syntax", result{2, "", "-syntax: no such file"}},
		{"a path that looks like a flag", "add -t a -- -name", result{2, "", "-name: no such file"}},
		{"a path that is a flag's name", "add -t a name", result{2, "", "name: no such file"}},
		{"a letter with its value", "add -tgpu web.yaml", result{0, "web", ""}},
		{"pin without nodes", "pin --pool a=b", result{2, "", "give --nodes"}},

		{"ocm without a placement", "ocm -n hub", result{2, "", "the placement is empty"}},
		{"ocm on a broken file", "ocm -t a -n hub tab.yaml", result{2, "", "tab.yaml:2:1"}},
		{"ocm on an empty folder", "ocm -t a -n hub empty", result{2, "", "has no .yaml"}},
		{"ocm skips a template", "ocm -t a -n hub hub", result{0, "ClusterManagementAddOn", "1 template"}},
		{"ocm creates its config", "ocm -t a -n hub addon.yaml", result{0, " apply -f -\n", "warning"}},
		{"a patch without a namespace", "ocm -t a -n hub addon.yaml", result{0, "}' -- ClusterManagementAddOn.", "warning"}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate("", c.line).require(t, c.want) })
	}

	require.Equal(t, result{stdout: "nodeSelector:\n  \"a\": \"b\"\n"},
		tolerate("", "pin --nodes node.yaml --pool a=b"))
	require.NotContains(t, tolerate("", "patch --format json -t a --kind Pod").stderr, "node selector")
	require.Zero(t, tolerate("a: [", "ocm -t a -n hub").status, "ocm does not read standard input unasked")
}

func TestCanReadAhead(t *testing.T) {
	inFolder(t, map[string]string{"-": "", "short": "", "long": ""})
	require.NoError(t, os.Truncate("long", maxReadAheadBytes+1))

	for path, want := range map[string]bool{"short": true, "long": false, "-": false, "gone": false, os.DevNull: false} {
		require.Equal(t, want, canReadAhead(path), path)
	}
}

// failingWriter fails one of its writes, and takes all the others.
type failingWriter struct{ writesBefore int }

func (w *failingWriter) Write(b []byte) (int, error) {
	w.writesBefore--
	if w.writesBefore == -1 {
		return 0, errors.New("the disk is full")
	}
	return len(b), nil
}

func TestAFailedWriteIsAnError(t *testing.T) {
	amongCharts(t, map[string]string{"values.yaml": "", "two.yaml": web + "---\n" + whole})

	for line, writes := range map[string]int{
		"check two.yaml":                                   1,
		"add -t a --check two.yaml":                        1,
		"add -t a --chart app values.yaml":                 1,
		"impact --assume a=b --pool a=b --cordon two.yaml": 1,
		"explain --assume a=b -o json two.yaml":            5, // two workloads, two brackets and a comma
	} {
		for i := range writes {
			got := tolerateWith(func(a *app) {
				a.stdout = &failingWriter{writesBefore: i}
				a.renderChart = renderApp
			}, "", line)

			got.require(t, result{2, "", "the disk is full"})
		}
	}
}
