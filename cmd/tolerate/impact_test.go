package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestImpact(t *testing.T) {
	inFolder(t, map[string]string{
		"nodes.yaml":     "{kind: Node, metadata: {name: n1, labels: {pool: a}}}",
		"pool.yaml":      "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: k}, spec: {template: {metadata: {labels: {pool: b}}}}}",
		"namespace.yaml": "{kind: Namespace, metadata: {name: shop, annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=b}}}",
		"web.yaml":       web,
		"pods.yaml": `kind: PodList
items:
- {metadata: {name: web-5d9-x1, namespace: shop, uid: u, ownerReferences: [{kind: ReplicaSet, name: web-5d9, controller: true}]}, spec: {nodeName: n1}}
- {metadata: {name: debug, uid: u}, spec: {nodeName: n1, tolerations: [{key: x, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}}`,
	})
	const onA = "impact --nodes nodes.yaml --pool pool=a "
	for _, c := range []struct {
		line string
		want result
	}{
		{onA + "--taint x:NoExecute pods.yaml", result{1, `At least 1 pod pending, 2 pods evicted, 1 workload left without a node, 2 affected in all, by changing 1 node (n1)
ReplicaSet shop/web-5d9: 1 node eligible before, 0 nodes after
  1 pod pending: no node is eligible
  1 pod evicted at once (web-5d9-x1)
  Its new pods would have no node.
  to spare it: -t x=:NoExecute
Pod debug: 1 node eligible before, 1 node after
  1 pod evicted after 60s (debug)
  It has no controller to recreate it.
  to spare it: -t x:NoExecute
`, ""}},
		{onA + "--taint x:NoExecute --kind Deployment --name web pods.yaml", result{1, "1 pod evicted, 1 workload left", ""}},
		{onA + "--taint x:NoExecute --exclude-kind ReplicaSet pods.yaml", result{1, "1 pod evicted, 0 workloads left", ""}},
		{"explain --nodes nodes.yaml namespace.yaml web.yaml", result{1, "to do: change what its Namespace or RuntimeClass selects", ""}},
		{onA + "--cordon pods.yaml", result{1, "could never be scheduled again", ""}},
		{onA + "--cordon --nodes pool.yaml pods.yaml", result{0, "1 node and 1 pool eligible before, 1 pool after", ""}},
		{"impact --node n1 --drain nodes.yaml pods.yaml", result{1, "the drain stops unless it has --force", "no PodDisruptionBudget"}},
		{"impact --node n1 --drain --name web nodes.yaml pool.yaml pods.yaml", result{0, "1 pod evicted by the drain", "no PodDisruptionBudget"}},
		{"impact --node n2 --drain nodes.yaml pods.yaml", result{2, "", `there is no node named "n2"`}},
		{onA + "--label a=b -o json pods.yaml", result{0, "[]\n", ""}},
		{onA + "--taint x:NoSchedul pods.yaml", result{2, "", `did you mean "NoSchedule"`}},
		{onA + "--taint x- pods.yaml", result{2, "", "changes nothing"}},
		{onA + "--cordon nodes.yaml", result{2, "", "no Pod"}},
		{onA + "pods.yaml", result{2, "", "give the change"}},
		{"impact --nodes nodes.yaml --pool pool=z --cordon pods.yaml", result{2, "", "no node has the labels pool=z"}},
		{"explain --nodes nodes.yaml --assume pool=c;x:NoSchedule web.yaml", result{0, "1 of 1 node and 0 of 1 pool eligible (n1)\n  Not on 1 pool (pool/assumed-1)", ""}},
		{"explain --assume pool=c;x web.yaml", result{2, "", "missing effect"}},
		{"pin --assume pool=c;x:NoSchedule --pool pool=c", result{0, `key: "x"`, ""}},
	} {
		t.Run(c.line, func(t *testing.T) { tolerate("", c.line).require(t, c.want) })
	}
	got := tolerate("", onA+"--taint x:NoExecute -o json --name web-5d9-x1 pods.yaml")
	require.JSONEq(t,
		`[{"workload": {"kind": "ReplicaSet", "namespace": "shop", "name": "web-5d9"}, "before": 1, "after": 0,
		"pending": 1, "pendingCauses": ["placement"], "pendingReason": "no node is eligible",
		"evictions": [{"pod": "web-5d9-x1", "node": "n1", "afterSeconds": 0}], "sparedBy": [{"key": "x", "operator": "Equal", "effect": "NoExecute"}]}]`,
		got.stdout)
}
