package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each row follows the first advice of explain, which must leave the workload on its one node.
func TestAFixWorks(t *testing.T) {
	const (
		nodes = `{kind: Node, metadata: {name: etl-1, labels: {pool: etl, kubernetes.io/arch: arm64}}, spec: {taints: [{key: etl, effect: NoSchedule}]}}
---
{kind: Node, metadata: {name: web-1, labels: {pool: web, kubernetes.io/arch: amd64}}}`
		tolerant = "tolerations: [{key: etl, operator: Exists}]"
		onSpark  = " --kind SparkApplication --name s --path "
		inFile   = " -i w.yaml"
	)

	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {" + spec + "}}"
	}
	spark := func(selector, role string) string {
		return "{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: s}, " +
			"spec: {nodeSelector: {" + selector + "}, driver: {" + role + "}, executor: {" + role + "}}}"
	}

	for _, c := range []struct {
		name, workload string
		want           []string
	}{
		{
			"a mistyped value", pod("nodeSelector: {pool: elt}"),
			[]string{"add -t etl=:NoSchedule --node-selector pool=etl --kind Pod --name p" + inFile},
		},
		{
			"a mistyped value beside a label that no node has", pod(tolerant + ", nodeSelector: {pool: elt, gpu: a100}"),
			[]string{"add --node-selector pool=etl --kind Pod --name p" + inFile, "remove --node-selector gpu=a100 --kind Pod --name p" + inFile},
		},
		{
			"a renamed label, and a mistyped value", pod("nodeSelector: {beta.kubernetes.io/arch: arm64, pool: elt}"),
			[]string{
				"add -t etl=:NoSchedule --node-selector kubernetes.io/arch=arm64 --node-selector pool=etl --kind Pod --name p" + inFile,
				"remove --node-selector beta.kubernetes.io/arch=arm64 --kind Pod --name p" + inFile,
			},
		},
		{
			"a label for all of Spark's roles is removed where it is", spark("pool: etl, gpu: a100", tolerant),
			[]string{"remove --node-selector gpu=a100" + onSpark + "spec" + inFile},
		},
		{
			"and set there, though a toleration is the role's", spark("pool: elt", ""),
			[]string{"add -t etl=:NoSchedule" + onSpark + "spec.driver" + inFile, "add --node-selector pool=etl" + onSpark + "spec" + inFile},
		},
		{
			"and renamed there", spark("beta.kubernetes.io/arch: arm64", tolerant),
			[]string{
				"add --node-selector kubernetes.io/arch=arm64" + onSpark + "spec" + inFile,
				"remove --node-selector beta.kubernetes.io/arch=arm64" + onSpark + "spec" + inFile,
			},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{"nodes.yaml": nodes, "w.yaml": c.workload})

			_, advice, _ := strings.Cut(tolerate("", "explain nodes.yaml w.yaml").stdout, "fix: tolerate ")
			advice, _, _ = strings.Cut(advice, "\n")
			require.Equal(t, c.want, strings.Split(advice, " && tolerate "))

			for _, line := range c.want {
				require.Zero(t, tolerate("", line).status, line)
			}

			verdict, _, _ := strings.Cut(tolerate("", "explain nodes.yaml w.yaml").stdout, "\n")
			require.Contains(t, verdict, "1 of 2 nodes eligible (etl-1)")
		})
	}
}

func TestAdviceOfExplain(t *testing.T) {
	const (
		nodes = `{kind: Node, metadata: {name: n1, labels: {pool: etl, os: linux}}, spec: {taints: [{key: pool, value: etl, effect: NoSchedule}]}}
---
{kind: Node, metadata: {name: n2, labels: {os: linux}}}`
		tolerant = "tolerations: [{key: pool, operator: Exists}]"
		runThat  = "\n    Run that on the manifest of Deployment shop/web, which makes this Pod.\n"
		spark    = "{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {nodeSelector: {os: linux}, driver: {" + tolerant + "}}}"
	)

	livePod := func(spec string) string {
		return "{kind: Pod, metadata: {name: web-5d9-x, namespace: shop, uid: u, labels: {pod-template-hash: 5d9}, " +
			"ownerReferences: [{kind: ReplicaSet, name: web-5d9, controller: true}]}, spec: {" + spec + "}}"
	}

	for _, c := range []struct{ name, flags, objects, want string }{
		{
			"a live Pod's fix is for its controller", "--path spec --kind Pod", livePod("nodeSelector: {pool: etl, gpu: a100}"),
			"fix: tolerate add -t pool=etl:NoSchedule --kind Deployment --name web | " +
				"tolerate remove --node-selector gpu=a100 --kind Deployment --name web" + runThat,
		},
		{"and so is its pin", "", livePod(tolerant), "to pin it: tolerate add --node-selector pool=etl --kind Deployment --name web" + runThat},
		{
			"no manifest is named for what no command does", "",
			livePod("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}}}"),
			"node affinity needs gpu\n    to do: change the node affinity\n",
		},
		{"a pin goes beside the other labels", "", spark, "to pin it: tolerate add --node-selector pool=etl --kind SparkApplication --path spec -i w.yaml\n"},
		{"JSON has the paths", "-o json", spark, `"selectorPaths"`},
		{
			"a slip in a Namespace is not mended in the workload", "",
			"{kind: Namespace, metadata: {name: default, annotations: {scheduler.alpha.kubernetes.io/node-selector: os=linxu}}}\n---\n{kind: Pod, spec: {}}",
			"hint: the node has os=linux\n    to do: change what its Namespace or RuntimeClass selects\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			inFolder(t, map[string]string{"nodes.yaml": nodes, "w.yaml": c.objects})
			require.Contains(t, tolerate("", "explain --nodes nodes.yaml w.yaml "+c.flags).stdout, c.want)
		})
	}
}
