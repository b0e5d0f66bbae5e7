package main

import "testing"

func TestReadingACluster(t *testing.T) {
	const (
		node     = "---\n{kind: Node, metadata: {name: n1, labels: {pool: a}}, spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}}\n"
		pod      = "---\n{kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}\n"
		tolerant = "---\n{kind: Pod, metadata: {name: p}, spec: {tolerations: [{operator: Exists}]}}\n"
	)

	inFolder(t, map[string]string{
		"node.yaml":        node,
		"pod.yaml":         pod,
		"tolerant.yaml":    tolerant,
		"all.yaml":         node + tolerant,
		"bad-node.yaml":    "{kind: Node, spec: {taints: 5}}",
		"provisioner.yaml": node + "---\n{apiVersion: karpenter.sh/v1alpha5, kind: Provisioner, metadata: {name: old}}",
		"empty.json":       "",
		"cut.yaml":         "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Pod, spec: {}}\n",
		"page.json":        `{"kind": "PodList", "metadata": {"continue": "x"}, "items": []}`,
		"status.json":      `{"kind": "Status", "apiVersion": "v1", "message": "forbidden"}`,
	})

	const eligible = "1 of 1 node eligible"

	for _, c := range []struct {
		name, line string
		want       result
	}{
		{"the nodes are among the input", "explain all.yaml", result{0, eligible, ""}},
		{"or they are not", "explain pod.yaml", result{2, "", "the input has no Node"}},
		{"one file for both", "explain --nodes all.yaml all.yaml", result{0, eligible, ""}},
		{"a workload among the nodes", "explain --nodes all.yaml tolerant.yaml", result{0, eligible, "is not a Node"}},
		{"a node among the workloads", "explain --assume a=b all.yaml", result{0, "1 of 1 pool eligible", "not among the nodes that were given"}},
		{"a pool of an unknown kind", "explain --nodes provisioner.yaml tolerant.yaml", result{0, eligible, "Provisioner old"}},
		{"a file of nodes without any", "explain --nodes node.yaml --nodes pod.yaml pod.yaml", result{2, "", "pod.yaml: there are no Nodes"}},
		{"a bad node", "explain --nodes bad-node.yaml pod.yaml", result{2, "", "spec.taints"}},
		{"no such file of nodes", "explain --nodes absent.yaml pod.yaml", result{2, "", "absent.yaml"}},
		{"no nodes for a command that needs them", "pin --pool pool=a", result{2, "", "give --nodes"}},
		{"the plugin is off", "explain node.yaml pod.yaml", result{1, "--extended-resource-toleration", ""}},
		{"the plugin is on", "explain --extended-resource-toleration node.yaml pod.yaml", result{0, eligible, ""}},
		{"an empty file", "impact --node n1 --drain all.yaml empty.json", result{2, "", "empty.json:1:1: the input is incomplete"}},
		{"a list that is cut short", "impact --node n1 --drain all.yaml cut.yaml", result{2, "", "the input is incomplete"}},
		{"one page", "impact --node n1 --drain all.yaml page.json", result{2, "", "the input is incomplete"}},
		{"the server's error", "impact --node n1 --drain all.yaml status.json", result{2, "", "the input is incomplete"}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate("", c.line).require(t, c.want) })
	}
}
