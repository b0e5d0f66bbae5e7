// Akuity prints Terraform resources that place the Argo CD and Kargo agents on
// nodes with the taint workload=akpsystem:NoSchedule.
package main

import (
	"fmt"
	"log"
	"strings"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// resource is the text of both resources, in which the attribute is spec.data.kustomization.
const resource = `resource %q "example" {
  instance_id = var.%s
  name        = "example"
  namespace   = "akuity"
  spec = {
    data = {
      size = "small"
      %s
    }
  }
}
`

func main() {
	placement := patch.Placement{Tolerations: toleration.MustParseList("workload=akpsystem:NoSchedule")}

	// The agents' Deployments have no fixed names, so the target is the kind.
	attribute, err := patch.Render(patch.TerraformKustomize, placement, patch.Target{Kind: "Deployment"})
	if err != nil {
		log.Fatal(err)
	}

	indented := strings.ReplaceAll(strings.TrimSpace(string(attribute)), "\n", "\n      ")
	fmt.Printf(resource, "akp_cluster", "argocd_instance_id", indented)
	fmt.Println()
	fmt.Printf(resource, "akp_kargo_agent", "kargo_instance_id", indented)
}
