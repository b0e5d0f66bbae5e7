// Coredns prints the patch that lets CoreDNS onto tainted workers and keeps its
// own toleration. Then it prints the Namespace that does the same, for when a
// Juju charm owns the Deployment and would undo a patch.
package main

import (
	"fmt"
	"log"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func main() {
	// As a client would return it.
	var live appsv1.Deployment
	live.ResourceVersion = "812"
	live.Spec.Template.Spec.Tolerations = toleration.MustParseList("CriticalAddonsOnly")

	workers := patch.Placement{Tolerations: toleration.MustParseList("example.com/worker=true:NoSchedule")}
	body, err := patch.Diff(&live, patch.Add(workers), types.MergePatchType, nil)
	if err != nil {
		log.Fatal(err)
	}

	namespace, err := patch.Render(patch.NamespaceDefaults, workers, patch.Target{Namespace: "kube-system"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%s\n---\n%s", body, namespace)
}
