package ocm_test

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/ocm"
	"tolerate.example/tolerate/toleration"
)

func ExamplePlace() {
	addOn := &unstructured.Unstructured{}
	addOn.SetAPIVersion("addon.open-cluster-management.io/v1alpha1")
	addOn.SetKind("ManagedClusterAddOn")
	addOn.SetName("work-manager")

	p := patch.Placement{Tolerations: toleration.MustParseList("infra"), NodeSelector: nodeselector.Labels{"infra": ""}}
	plan, err := ocm.Place(p, ocm.Options{Namespace: "hub"}, addOn)
	if err != nil {
		panic(err)
	}

	for _, p := range append(plan.Klusterlet, plan.Hub...) {
		fmt.Printf("%s: %s\n", p.Target, p.Body)
	}
	// Output:
	// Klusterlet klusterlet: {"spec":{"nodePlacement":{"tolerations":[{"key":"infra","operator":"Exists"}],"nodeSelector":{"infra":""}}}}
	// ManagedClusterAddOn work-manager: {"spec":{"configs":[{"group":"addon.open-cluster-management.io","name":"tolerate-placement","namespace":"hub","resource":"addondeploymentconfigs"}]}}
}
