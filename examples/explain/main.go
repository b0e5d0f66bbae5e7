// Explain says why a pod fits on no node, and what would fix it.
package main

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func node(name, labels, taints string) *corev1.Node {
	var n corev1.Node
	var err error
	n.Name = name
	n.Labels = nodeselector.MustParse(labels)
	n.Spec.Taints, err = toleration.ParseTaints(taints)
	if err != nil {
		log.Fatal(err)
	}
	return &n
}

func main() {
	nodes := []*corev1.Node{
		node("batch-1", "pool=batch", "pool=batch:NoExecute,gpu=a100:NoSchedule"),
		node("web-1", "pool=web", ""),
	}
	pod := &corev1.PodSpec{
		NodeSelector: nodeselector.MustParse("pool=batch"),
		Tolerations:  toleration.MustParseList("pool=batch:NoSchedule"),
	}
	for _, n := range nodes {
		fmt.Println(match.Explain(pod, n))
	}

	needed, err := match.Pin(nodes, pod.NodeSelector)
	if err != nil {
		log.Fatal(err)
	}
	pod.Tolerations = toleration.List(pod.Tolerations).Merge(needed)
	fmt.Printf("with %s, eligible nodes: %d\n", needed, match.NewIndex(nodes).Count(pod))
}
