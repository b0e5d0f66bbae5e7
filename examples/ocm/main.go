// Ocm prints what places Open Cluster Management's klusterlet and an add-on on
// infrastructure nodes.
package main

import (
	"encoding/json"
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/ocm"
	"tolerate.example/tolerate/toleration"
)

func main() {
	// As listed from the hub.
	var addOn unstructured.Unstructured
	addOn.SetAPIVersion("addon.open-cluster-management.io/v1alpha1")
	addOn.SetKind("ClusterManagementAddOn")
	addOn.SetName("cluster-proxy")

	infra := patch.Placement{
		Tolerations:  toleration.MustParseList("node-role.kubernetes.io/infra:NoSchedule"),
		NodeSelector: nodeselector.MustParse("node-role.kubernetes.io/infra="),
	}
	plan, err := ocm.Place(infra, ocm.Options{Namespace: "open-cluster-management-hub"}, &addOn)
	if err != nil {
		log.Fatal(err)
	}

	config, err := json.Marshal(plan.Config)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("managed cluster, patch %s: %s\n", plan.Klusterlet[0].Target, plan.Klusterlet[0].Body)
	fmt.Printf("hub, create: %s\n", config)
	for _, p := range plan.Hub {
		fmt.Printf("hub, patch %s: %s\n", p.Target, p.Body)
	}
	for _, w := range plan.Warnings {
		fmt.Println("warning:", w.Message)
	}
}
