// Explain says why a pod fits on no node, and what would fix it.
package main

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func node(name, labels, taints string) *corev1.Node {
	taintList, err := toleration.ParseTaints(taints)
	if err != nil {
		log.Fatal(err)
	}

	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: nodeselector.MustParse(labels)},
		Spec:       corev1.NodeSpec{Taints: taintList},
	}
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

	// Pin returns the tolerations for the taints of the nodes that a selector picks.
	needed, err := match.Pin(nodes, pod.NodeSelector)
	if err != nil {
		log.Fatal(err)
	}

	pod.Tolerations = toleration.List(pod.Tolerations).Merge(needed)
	fmt.Printf("with %s, eligible nodes: %d\n", needed, match.NewIndex(nodes).Count(pod))
}
