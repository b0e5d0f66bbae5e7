package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	verifyInfra = "verify -t pool=infra --node-selector pool=infra "
	onInfra     = "tolerations: [{key: pool, value: infra}], nodeSelector: {pool: infra}"
)

func templated(kind, name, fields string) string {
	return "---\n{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: " + name + "}, " +
		"spec: {template: {spec: {containers: [{name: c, image: i}], " + fields + "}}}}\n"
}

func requiredTerms(terms string) string {
	return ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

func verdictOf(t *testing.T, stdin, line string) (verdict, int) {
	got := tolerate(stdin, line+" -o json")

	var v verdict
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &v), got.stderr)

	return v, got.status
}

func TestVerifyJudgesAWorkload(t *testing.T) {
	const (
		notInfra = "{matchExpressions: [{key: pool, operator: NotIn, values: [infra]}]}"
		inZone   = "{matchExpressions: [{key: zone, operator: In, values: [a]}]}"
	)

	for _, c := range []struct{ name, kind, fields, flags, want string }{
		{name: "placed", fields: onInfra},
		{name: "a wider toleration", fields: "tolerations: [{operator: Exists}], nodeSelector: {pool: infra}"},
		{name: "nothing", want: "lacks the toleration pool=infra; lacks the selector pool=infra"},
		{name: "another pool", fields: strings.Replace(onInfra, "pool: infra", "pool: old", 1), want: "selects pool=old, and not"},
		{name: "a contradiction", fields: onInfra + requiredTerms(notInfra), want: "contradict"},
		{name: "an empty term", fields: onInfra + requiredTerms("{}"), want: "contradict"},
		{name: "one term is enough", fields: onInfra + requiredTerms(notInfra+", "+inZone)},
		{name: "the affinity", fields: onInfra + requiredTerms(inZone), flags: "--node-affinity zone=a"},
		{name: "no affinity", fields: onInfra, flags: "--node-affinity zone=a", want: "lacks the node affinity"},
		{
			name:   "an earlier toleration",
			fields: strings.Replace(onInfra, "[", "[{operator: Exists, effect: NoExecute, tolerationSeconds: 5}, ", 1),
			want:   "evicts it sooner",
		},
		{name: "an invalid neighbour", fields: strings.Replace(onInfra, "[", "[{key: a, effect: Never}, ", 1), want: "Never"},
		{name: "a wrong type", fields: "tolerations: yes", want: "list"},
		{name: "a variable", fields: strings.Replace(onInfra, "{pool: infra", "{zone: '${zone}', pool: infra", 1), want: "zone"},
		{name: "tolerating is enough", kind: "DaemonSet", fields: "tolerations: [{operator: Exists}]", flags: "--tolerate-only daemonset"},
		{name: "tolerating is needed", kind: "DaemonSet", flags: "--tolerate-only DaemonSet", want: "lacks the toleration pool=infra"},
		{name: "a node", fields: onInfra, flags: "--assume pool=infra;pool=infra:NoSchedule"},
		{name: "no node", fields: onInfra, flags: "--assume pool=infra;gpu:NoSchedule", want: "it has no node; on pool/assumed-1: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			v, status := verdictOf(t, templated(cmp.Or(c.kind, "Deployment"), "web", c.fields), verifyInfra+c.flags)

			require.Empty(t, v.Unverified)
			require.Len(t, v.Workloads, 1)
			require.Contains(t, v.Workloads[0].Reason, c.want)
			require.Equal(t, c.want == "", v.Workloads[0].Placed, v)
			require.Equal(t, c.want == "", status == 0)
		})
	}
}

func TestVerifyNamesWhatItCannotJudge(t *testing.T) {
	const (
		heldJob = "apiVersion: batch/v1\nkind: Job\nspec: {template: {spec: {containers: [{name: c, image: i}]}}}"
		widget  = "{apiVersion: a.example/v1, kind: Widget, metadata: {name: w, labels: {image: a}}, "
		crd     = `
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: a.example, names: {kind: Widget},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
  nodeSelector: {type: object, additionalProperties: {type: string}},
  tolerations: {type: array, items: {type: object, properties: {key: {type: string}, operator: {type: string},
  value: {type: string}, effect: {type: string}, tolerationSeconds: {type: integer}}}}}}}}}}]}}`
	)

	for _, c := range []struct{ name, object, flags, want string }{
		{name: "a pod spec", object: widget + "spec: {pod: {containers: []}}}", want: "looks like a pod spec"},
		{name: "an image", object: widget + "spec: {a: [{image: b}]}}", want: `may make pods, since it has "image"`},
		{name: "no sign", object: widget + "spec: {port: 1}, status: {replicas: 1}}"},
		{name: "an excluded kind", object: widget + "spec: {image: b}}", flags: "--exclude-kind Widget"},
		{name: "another name", object: widget + "spec: {image: b}}", flags: "--name web"},
		{name: "its name", object: widget + "spec: {image: b}}", flags: "--name web --name w", want: "may make pods"},
		{name: "its CRD comes later", object: widget + "spec: {image: b, " + onInfra + "}}" + crd},
		{name: "a built-in kind", object: "{apiVersion: storage.k8s.io/v1, kind: StorageClass, parameters: {replicas: '1'}}"},
		{name: "a group without pods", object: "{apiVersion: image.toolkit.fluxcd.io/v1, kind: ImageRepository, spec: {image: a}}"},
		{
			name:   "a Job in a ConfigMap",
			object: "{apiVersion: v1, kind: ConfigMap, data: {job.yaml: " + strconv.Quote(heldJob) + "}}",
			want:   "holds a pod spec as text",
		},
		{name: "k3s", object: "{apiVersion: helm.cattle.io/v1, kind: HelmChart, metadata: {name: a}}", want: "made from a chart"},
		{name: "values", object: "{web: {tolerations: []}}", want: "looks like a chart's values"},
		{name: "an encrypted kind", object: "{kind: 'ENC[a]', sops: {mac: a}}", want: "SOPS"},
		{name: "an encrypted Pod", object: "{apiVersion: v1, kind: Pod, spec: {" + onInfra + "}, sops: {mac: a}}", want: "SOPS"},
		{name: "an encrypted Secret", object: "{apiVersion: v1, kind: Secret, sops: {mac: a}}"},
		{name: "a bound pod", object: "{apiVersion: v1, kind: Pod, spec: {nodeName: a1, " + onInfra + "}}", want: "binds it to a1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v, status := verdictOf(t, templated("Deployment", "web", onInfra)+"---\n"+c.object, verifyInfra+c.flags)

			require.Equal(t, len(v.Workloads), v.placed())
			if c.want == "" {
				require.Empty(t, v.Unverified)
				require.Zero(t, status)
				return
			}

			require.Len(t, v.Unverified, 1)
			require.Contains(t, v.Unverified[0].Reason, c.want)
			require.Equal(t, 1, status)
		})
	}
}

func TestVerifyPrintsFailuresFirst(t *testing.T) {
	files := map[string]string{
		"a.yaml": templated("Deployment", "good", onInfra) +
			"---\n{apiVersion: a.example/v1, kind: Route}",
		"broken/kustomization.yaml": "",
		"c.yaml":                    "a: [",
		"z.yaml": templated("Deployment", "one", "") + templated("Deployment", "two", "") +
			templated("Deployment", "two", onInfra) + templated("Deployment", "three", onInfra),
	}
	for _, name := range strings.Fields("r1 r2 r3 r4 r5") {
		files[name+".yaml"] = "{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {source: {chart: db}}}"
	}
	inFolder(t, files)

	bin := t.TempDir()
	require.NoError(
		t,
		os.WriteFile(filepath.Join(bin, "kustomize"), []byte("#!/bin/sh\nprintf 'one\\n\\ntwo' >&2; exit 1"), 0o755),
	)
	t.Setenv("PATH", bin)

	got := tolerate("", verifyInfra+".")

	require.Equal(t, result{status: 1, stdout: `SOURCE  PLACED
z.yaml  1 of 3
  not placed: Deployment one, Deployment two: lacks the toleration pool=infra; lacks the selector pool=infra
broken  -
  unverified: kustomize build: one
    two
c.yaml  -
  unverified: c.yaml:1:5: invalid YAML or JSON: did not find expected node content
r1.yaml and 4 more  -
  unverified: the chart db was not given; "helm pull" it into a folder, and give that with --charts
a.yaml  1 of 1

not known, and taken to make no pods: Route.a.example
2 of 4 workloads placed; 7 unverified
`}, got)
}

func TestVerifyInput(t *testing.T) {
	inFolder(t, map[string]string{
		"good/web.yaml":              templated("Deployment", "web", onInfra),
		"good/.old/web.yaml":         templated("Deployment", "web", ""),
		"overlay/kustomization.yaml": "",
		"chart/Chart.yaml":           "name: a",
		"other/ci.yaml":              "jobs: {}",
		"service.yaml":               "kind: Service",
		"charts/broken.tgz":          "text",
	})
	t.Setenv("PATH", t.TempDir())

	for line, want := range map[string]result{
		"good/web.yaml":                      {0, "1 of 1 workload placed\n", ""},
		"good/web.yaml -o json":              {0, `"unverified": []`, ""},
		"good":                               {0, "1 of 1", "good/.old is hidden, and was not searched"},
		"good --exclude .old --exclude typo": {0, "1 of 1", "--exclude typo matches no path"},
		"good/web.yaml --charts charts":      {0, "1 of 1", "no release gets this chart"},
		"service.yaml":                       {0, "0 of 0", "has no workload"},
		"good/web.yaml --name api":           {2, "", "api"},
		"good --charts absent":               {2, "", "--charts"},
		"absent":                             {2, "", "absent: no such file"},
		"other":                              {2, "", "there is nothing to build"},
		"charts":                             {2, "", "the folder has no"},
		"good overlay":                       {2, "", "verify needs kustomize or kubectl"},
		"good chart":                         {2, "", "verify needs helm"},
	} {
		t.Run(line, func(t *testing.T) { tolerate("", verifyInfra+line).require(t, want) })
	}

	tolerate("", "verify good").require(t, result{2, "", "the placement is empty"})
}

func TestVerifyWithoutAPath(t *testing.T) {
	inFolder(t, map[string]string{"web.yaml": templated("Deployment", "web", onInfra)})

	t.Run("reads the pipe", func(t *testing.T) {
		tolerate(templated("Deployment", "api", ""), verifyInfra).require(t, result{1, "0 of 1 workload placed", ""})
	})

	t.Run("refuses an empty pipe", func(t *testing.T) {
		tolerate("", verifyInfra).require(t, result{2, "", "standard input is empty"})
	})

	t.Run("reads the current folder if there is no pipe", func(t *testing.T) {
		device, err := os.Open(os.DevNull)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, device.Close()) })

		got := tolerateWith(func(a *app) { a.stdin = device }, "", verifyInfra)

		got.require(t, result{0, "1 of 1 workload placed", ""})
	})
}

func TestVerifyJudgesTwinsApart(t *testing.T) {
	const namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"
	onSSD := strings.Replace(onInfra, "{pool: infra", "{disk: ssd, pool: infra", 1)
	inFolder(t, map[string]string{
		"r/a.yaml":   namespace + templated("Deployment", "web, namespace: shop", onSSD),
		"r/b.yaml":   namespace + templated("Deployment", "web, namespace: shop", onInfra),
		"r/c.yaml":   namespace + templated("Deployment", "web, namespace: shop", onSSD),
		"nodes.yaml": "{apiVersion: v1, kind: Node, metadata: {name: a1, labels: {pool: infra}}}",
	})

	v, status := verdictOf(t, "", verifyInfra+"--nodes nodes.yaml r")

	var got []string
	for _, w := range v.Workloads {
		got = append(got, fmt.Sprint(w.Source, " ", w.Placed))
	}
	require.Equal(t, []string{"r/a.yaml false", "r/c.yaml false", "r/b.yaml true"}, got)
	require.Empty(t, v.Unverified)
	require.Equal(t, 1, status)
}
