package fleet_test

import (
	"fmt"
	"log"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func ExampleCluster_Impact() {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "batch-1"}}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "report"}, Spec: corev1.PodSpec{NodeName: "batch-1"}}

	var cluster fleet.Cluster
	if _, err := cluster.Add(node, pod); err != nil {
		log.Fatal(err)
	}
	taints, err := toleration.ParseTaints("pool=batch:NoExecute")
	if err != nil {
		log.Fatal(err)
	}
	impact, err := cluster.Impact(fleet.NodeChange{Nodes: []string{node.Name}, AddTaints: taints})
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range impact.Workloads {
		fmt.Println(w.Workload, w.Evictions, w.Stranded(), w.SparedBy)
	}
	// Output: Pod report [{report batch-1 0}] true pool=batch:NoExecute
}

func ExampleCluster_Explain() {
	const manifest = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: train}, spec: {template: {spec: {nodeSelector: {pool: gpu}}}}}`

	var cluster fleet.Cluster
	if _, err := cluster.Read("train.yaml", strings.NewReader(manifest), fleet.Everything); err != nil {
		log.Fatal(err)
	}
	taints, err := toleration.ParseTaints("gpu=a100:NoSchedule")
	if err != nil {
		log.Fatal(err)
	}
	if err := cluster.Assume("gpu", nodeselector.MustParse("pool=gpu"), taints); err != nil {
		log.Fatal(err)
	}
	for e := range cluster.Explain() {
		fmt.Println(e.Workload, e.Runs(), e.Groups[0].Nodes, e.Groups[0].Reasons)
	}
	// Output: Deployment train false [pool/gpu] [untolerated taint gpu=a100:NoSchedule]
}
