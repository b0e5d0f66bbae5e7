package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  template:
    spec:
      tolerations:
      - key: gpu
        operator: Exists
`

type result struct {
	status         int
	stdout, stderr string
}

// require takes want's texts as parts of the output. An empty one stands for no output.
func (got result) require(t *testing.T, want result) {
	t.Helper()
	require.Equal(t, want.status, got.status, got)
	for _, pair := range [][2]string{{got.stdout, want.stdout}, {got.stderr, want.stderr}} {
		if pair[1] == "" {
			require.Empty(t, pair[0])
		} else {
			require.Contains(t, pair[0], pair[1])
		}
	}
}

// tolerate splits its command line at spaces; "~" is a space within a word, and "" an empty one.
func tolerate(stdin, line string) result {
	return tolerateWith(func(*app) {}, stdin, line)
}

// tolerateWith lets a test adjust the app before it runs.
func tolerateWith(adjust func(*app), stdin, line string) result {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
		if args[i] == `""` {
			args[i] = ""
		}
	}
	var stdout, stderr bytes.Buffer
	a := newApp(strings.NewReader(stdin), &stdout, &stderr)
	adjust(a)
	status := a.execute(args)
	return result{status, stdout.String(), stderr.String()}
}

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func lstat(t *testing.T, name string) os.FileInfo {
	info, err := os.Lstat(name)
	require.NoError(t, err)
	return info
}

func TestCommands(t *testing.T) {
	inFolder(t, map[string]string{
		"web.yaml":    web,
		"two.yaml":    web + "---\n" + strings.Replace(web, "name: web", "name: api", 1),
		"p.yaml":      "nodeSelector: {pool: batch}",
		"values.yaml": "controller:\n  tolerations: [{key: gpu, operator: Exists}]\n",
		"widget.yaml": web + "---\napiVersion: a.io/v1\nkind: Widget\nspec: {pod: {containers: []}}\n",
		"addons.yaml": "kind: List\nitems:\n- {apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ManagedClusterAddOn, metadata: {name: a, namespace: c1}}",
	})
	for _, c := range []struct {
		line, stdin string
		want        result
	}{
		{"parse a=b c -o compact", "", result{0, "a=b,c\n", ""}},
		{"parse", "a", result{0, "- key: \"a\"\n  operator: Exists\n", ""}},
		{"parse -f values.yaml -o keys", "", result{0, "gpu\n", ""}},
		{"parse --syntax compact all -o auto", "", result{0, "key=all,operator=Exists\n", ""}},
		{"patch --format merge -t a --kind Pod", "", result{0, `{"spec":{"tolerations":[{"key":"a",`, "replaces any tolerations"}},
		{"patch --format json -t * -f web.yaml", "", result{0, `[{"key":"gpu","operator":"Exists"},{"operator":"Exists"}]`, "tolerates every taint"}},
		{"patch --format merge -t a>5 --comparison-operators -f two.yaml --name api", "", result{0, `"Gt"`, ""}},
		{"patch --format strategic -t gpu -f -", web, result{0, "", "nothing to patch"}},
		{"patch --format kustomize -t a -f two.yaml", "", result{0, "name: \"api\"\n  patch: |", ""}},
		{"patch --format apply --placement p.yaml -t a -f two.yaml", "", result{0, "\"pool\": \"batch\"\n---\n", ""}},
		{"patch --format helm -t a -f values.yaml --path controller", "", result{0, "controller:\n  tolerations:\n  - key: \"gpu\"", ""}},
		{"patch --format namespace -t a -f two.yaml", "", result{0, `name: "shop"`, "admission plugins"}},
		{"patch --format namespace -t a -f -", "kind: Namespace\nmetadata: {name: shop, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{\"key\":\"old\"}]'}}\n---\n" + web,
			result{0, `[{\"key\":\"old\"},{\"key\":\"a\"`, "admission plugins"}},
		{"add --node-affinity zone~in~(a,b) --node-affinity !spot", web, result{0, "operator: DoesNotExist", ""}},
		{"add -t a web.yaml two.yaml", "", result{0, "operator: Exists\n---\napiVersion", ""}},
		{"add -t a widget.yaml", "", result{0, "kind: Widget", "widget.yaml:15:14: warning: Widget"}},
		{"add -t a --kind Widget --path spec.pod widget.yaml", "", result{0, "containers: [], tolerations", ""}},
		{"add -t a", "kind: Service\n", result{0, "kind: Service\n", "no workload"}},
		{"add -t a --check --name api web.yaml two.yaml", "", result{1, "two.yaml: Deployment shop/api would change\n", ""}},
		{"add -t gpu --check web.yaml", "", result{0, "", ""}},
		{"remove -t gpu --diff web.yaml", "", result{0, "--- web.yaml\n+++ web.yaml\n@@ -5,7 +5,4 @@\n", ""}},
		{"check web.yaml", "", result{0, "", ""}},
		{"check", web + "        effect: NO_SCHEDULE\n", result{1, "<stdin>:12:17: error: Deployment shop/web: ", ""}},
		{"check widget.yaml", "", result{0, "[unknown-kind]", ""}},
		{"check --strict -o json widget.yaml", "", result{1, `"code": "unknown-kind"`, ""}},
		{"ocm -t a -n hub addons.yaml", "", result{0, "-n c1 -- ManagedClusterAddOn.v1alpha1.addon.open-cluster-management.io a\n", "give both"}},
		{"ocm -t a -n hub -o json", "", result{0, `"agentInstallNamespace": ""`, "warning"}},
	} {
		t.Run(c.line, func(t *testing.T) { tolerate(c.stdin, c.line).require(t, c.want) })
	}
}

func TestBadInput(t *testing.T) {
	inFolder(t, map[string]string{
		"web.yaml":     web,
		"two.yaml":     web + "---\n" + web,
		"tab.yaml":     "a:\n\tb: c\n",
		"empty/x.txt":  "",
		"service.yaml": "kind: Service",
		"p.yaml":       "nodeSelector: {a: b}",
		"pod.yaml":     "kind: Pod\nmetadata: {uid: u}",
		"node.yaml":    "kind: Node",
	})
	for line, want := range map[string]string{
		"frobnicate":                      "unknown command",
		"parse a b:c":                     "argument 2: column 3",
		"parse a -f web.yaml":             "not both",
		"parse a=b -o keys":               "cannot hold",
		"parse -f tab.yaml":               "tab.yaml:2:1: a tab",
		"patch -t a":                      "give --format",
		"patch --format xml -t a":         "terraform-kustomize",
		"patch --format merge --kind Pod": "the placement is empty",
		"patch --format kustomize -t name=dedicated,value=Group --kind Deployment": `did you mean "dedicated=Group"?`,
		"patch --format merge -t a --kind Widget":                                  "unknown kind",
		"patch --format merge -t a>5 --kind Pod":                                   "--comparison-operators",
		"patch --format merge --node-affinity a --kind Klusterlet":                 "cannot hold",
		"patch --format merge -t a -f two.yaml":                                    "for one workload",
		"patch --format merge -t a -f service.yaml":                                "no workload",
		"patch --format merge --node-selector a=b -f pod.yaml":                     "immutable",
		"patch --format helm -t a --into k.yaml":                                   "--into takes only",
		"add --node-selector a=b --node-affinity !a web.yaml":                      "no node can satisfy",
		"add --node-selector a=c --placement p.yaml web.yaml":                      "conflicting values",
		"add --node-affinity a~in web.yaml":                                        "--node-affinity: column 1",
		"add -t a web.yaml tab.yaml":                                               "tab.yaml:2:1",
		"add -t a --name other web.yaml":                                           "no workload matches",
		"add -t a service.yaml":                                                    "no workload",
		"add -t a --path spec..x web.yaml":                                         "empty step",
		"add -t a -i":                                                              "-i needs files",
		"add -t a -i --diff web.yaml":                                              "none of the others",
		"add -t a missing.yaml":                                                    "missing.yaml",
		"check empty":                                                              "has no .yaml",
		"explain web.yaml":                                                         "give --nodes",
		"explain --nodes web.yaml web.yaml":                                        "no Nodes",
		"explain --nodes node.yaml service.yaml":                                   "no Pod",
		"add --placement - -t a":                                                   "only once",
		"pin --nodes node.yaml":                                                    "give --pool",
		"pin --nodes node.yaml --pool a=b":                                         "the pool is empty",
		"ocm -t a":                                                                 "needs a namespace",
	} {
		t.Run(line, func(t *testing.T) { tolerate("", line).require(t, result{2, "", want}) })
	}
}

func TestParseTaints(t *testing.T) {
	tolerate("", "parse --taints -o compact b:PreferNoSchedule a=x:NoExecute").
		require(t, result{0, "b=:PreferNoSchedule,a=x:NoExecute\n", ""})
	tolerate("Taints:  node.kubernetes.io/unreachable:NoExecute", "parse --taints").
		require(t, result{0, "operator: Equal", "comes and goes"})
	tolerate("", "parse --taints gpu").require(t, result{2, "", "missing effect"})
	tolerate("taints: [gpu:NoSchedule]", "parse").require(t, result{2, "", `these are taints`})
}

func TestInPlace(t *testing.T) {
	inFolder(t, map[string]string{
		"m/a.yaml":      web,
		"m/.old/x.yaml": "\t",
		"m/z.yml":       "a: [",
		"real/b.yaml":   web,
		"m/same.yaml":   "kind: Service",
	})
	require.NoError(t, os.Symlink("../real/b.yaml", "m/b.yaml"))
	require.NoError(t, os.Chmod("m/a.yaml", 0o600))
	untouched := lstat(t, "m/same.yaml")

	require.Equal(t, 2, tolerate("", "add -t a -i m").status)
	require.Equal(t, web, read(t, "m/a.yaml"), "one failure stops every write")

	require.NoError(t, os.Remove("m/z.yml"))
	require.Equal(t, result{stderr: "tolerate: handled 3 files and 2 workloads; not handled: 1 hidden path\n"},
		tolerate("", "add -t a -i m real"))
	want := web + "      - key: \"a\"\n        operator: Exists\n"
	require.Equal(t, []string{want, want}, []string{read(t, "m/a.yaml"), read(t, "real/b.yaml")})
	require.Equal(t, os.FileMode(0o600), lstat(t, "m/a.yaml").Mode())
	require.Equal(t, os.ModeSymlink, lstat(t, "m/b.yaml").Mode().Type())
	require.True(t, os.SameFile(untouched, lstat(t, "m/same.yaml")))

	left, err := filepath.Glob("*/.tolerate-*")
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestInto(t *testing.T) {
	const theirs = "resources: [web.yaml] # ours\npatches:\n- path: old.yaml\n"
	inFolder(t, map[string]string{"web.yaml": web, "old.yaml": web, "kustomization.yaml": theirs})
	require.Contains(t, tolerate("", "patch --into . -f web.yaml -t a").stderr, "patches[0] also sets tolerations")
	require.Contains(t, tolerate("", "patch --into kustomization.yaml -f web.yaml -t b").stderr,
		"replaces the patch of an earlier run")
	got := read(t, "kustomization.yaml")
	require.True(t, strings.HasPrefix(got, theirs))
	require.Equal(t, 1, strings.Count(got, "key: gpu"))
	require.NotContains(t, got, `"a"`)
	require.Equal(t, 1, strings.Count(got, `"b"`))

	require.Empty(t, tolerate("", "patch --into new.yaml -t a --kind Pod").stdout)
	require.Contains(t, read(t, "new.yaml"), "kind: Kustomization")
}

// nodeList has 49 pools of 100 nodes, 99 untainted nodes, and one batch node.
func nodeList(padding int) string {
	const node = `{"metadata":{"name":%q,"labels":{"os":"linux","pool":%q}},"spec":{"taints":[%s]},"status":{"x":%q}}`

	var items []string
	for i := range 5000 {
		name := fmt.Sprint("node-", i)
		pool := fmt.Sprint("p", i%49)
		taints := fmt.Sprintf(`{"key":"pool","value":%q,"effect":"NoSchedule"}`, pool)

		switch {
		case i == 4999:
			name = "batch-1"
			pool = "batch"
			taints = `{"key":"pool","value":"batch","effect":"NoSchedule"},{"key":"drain","effect":"NoExecute"}`
		case i >= 4900:
			pool = "general"
			taints = ""
		}
		items = append(items, fmt.Sprintf(node, name, pool, taints, strings.Repeat("x", padding)))
	}

	return `{"apiVersion":"v1","kind":"NodeList","items":[` + strings.Join(items, ",\n") + "]}"
}

func TestExplainOnALargeCluster(t *testing.T) {
	inFolder(t, map[string]string{
		"nodes.json": nodeList(0),
		"big.json":   "\ufeff" + nodeList(1000),
		"cut.json":   nodeList(1000)[:5<<20],
		"wide.json":  law.WaysToSave()["UTF-16LE, CRLF"](nodeList(0)),
	})
	const pod = "kind: Pod\nmetadata: {name: job}\nspec:\n  nodeSelector: {pool: batch}\n"
	pending := tolerate(pod, "explain --nodes nodes.json")
	require.Equal(t, 1, pending.status)
	require.True(t, strings.HasPrefix(pending.stdout, `Pod job: 0 of 5000 nodes eligible
  Nearest: 1 node (batch-1)
    untolerated taint drain:NoExecute
    untolerated taint pool=batch:NoSchedule
    fix: tolerate add -t drain=:NoExecute -t pool=batch:NoSchedule --kind Pod --name job
  Not on 99 nodes (node-4900, node-4901, node-4902, …)
    nodeSelector needs pool=batch
      hint: the node has pool=general
    fix: tolerate add --node-selector pool=general --kind Pod --name job
`), pending.stdout)
	require.Less(t, strings.Count(pending.stdout, "\n"), 30)
	require.Equal(t, pending, tolerate(pod, "explain --nodes big.json"))
	require.Equal(t, pending, tolerate(pod, "explain --nodes wide.json"))
	require.Contains(t, tolerate(pod, "explain --nodes cut.json").stderr, "unexpected EOF")

	pinned := tolerate("", "pin --nodes nodes.json --pool pool=batch")
	require.NoError(t, os.WriteFile("batch.yaml", []byte(pinned.stdout), 0o644))
	placed := tolerate(tolerate(pod, "add --placement batch.yaml").stdout, "explain --nodes nodes.json")
	require.Zero(t, placed.status)
	require.Contains(t, placed.stdout, "1 of 5000 nodes eligible (batch-1)")
	require.NotContains(t, placed.stdout, "elsewhere")

	const tolerant = "kind: Pod\n" +
		"spec: {tolerations: [{key: pool, value: batch}, {key: drain, effect: NoExecute, tolerationSeconds: 60}]}"
	free := tolerate(tolerant, "explain --nodes nodes.json")
	require.Contains(t, free.stdout, "evicted after 60s from 1 node (batch-1)")
	require.Contains(t, free.stdout, "may also run elsewhere, on 99 nodes")
	require.Contains(t, free.stdout, "--node-selector pool=batch")

	var reports []struct{ Eligible []string }
	both := tolerate(pod+"---\n"+web, "explain --nodes nodes.json -o json")
	require.NoError(t, json.Unmarshal([]byte(both.stdout), &reports))
	require.Empty(t, reports[0].Eligible)
	require.Len(t, reports[1].Eligible, 99)
}

func TestExplainAppliesDefaults(t *testing.T) {
	inFolder(t, map[string]string{"nodes.yaml": `kind: List
items:
- {kind: Node, metadata: {name: cordoned}, spec: {unschedulable: true}}
- {kind: Node, metadata: {name: dead}, spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}}
- {kind: Node, metadata: {name: fast}, spec: {taints: [{key: tier, value: "9", effect: NoSchedule}]}}`})
	const comparing = "kind: Pod\nspec: {tolerations: [{key: tier, operator: Gt, value: '5'}]}"
	for workload, want := range map[string]string{
		"kind: DaemonSet":               "2 of 3 nodes eligible (cordoned, dead)\n  Not on",
		"kind: Deployment":              "1 of 3 nodes eligible (dead)\n  It would be evicted after 300s",
		"kind: Pod\nmetadata: {uid: u}": "fix: kubectl uncordon",
		"kind: Pod\nmetadata: {uid: u}\nspec: {nodeName: dead}": "bound to dead.\n  It would be evicted at once",
		comparing: "never matches tier>5",
	} {
		require.Contains(t, tolerate(workload, "explain --nodes nodes.yaml").stdout, want)
	}
	require.Contains(t, tolerate(comparing, "explain --nodes nodes.yaml --comparison-operators").stdout, "(dead, fast)")
}

func TestExplainJudgesEachWorkloadAlone(t *testing.T) {
	inFolder(t, map[string]string{"nodes.yaml": `kind: List
items:
- {kind: Node, metadata: {name: fast}, spec: {taints: [{key: tier, value: "9", effect: NoSchedule}]}}
- {kind: Node, metadata: {name: plain}}`})
	// They differ only in an entry that a default cluster ignores.
	const pod = "---\nkind: Pod\nspec: {tolerations: [{operator: Exists}, {key: %s, operator: Gt, value: '5'}]}\n"
	first, second := fmt.Sprintf(pod, "tier"), fmt.Sprintf(pod, "other")
	explain := func(pods string) string { return tolerate(pods, "explain --nodes nodes.yaml").stdout }
	require.Equal(t, explain(first)+"\n"+explain(second), explain(first+second))
}
