// Flux prints the kustomization.yaml that places Flux's controllers on nodes
// with the taint dedicated=Group:NoSchedule.
package main

import (
	"fmt"
	"log"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// bootstrapped is what "flux bootstrap" writes, and keeps on later runs.
const bootstrapped = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- gotk-components.yaml
- gotk-sync.yaml
`

func main() {
	placement := patch.Placement{Tolerations: toleration.MustParseList("dedicated=Group:NoSchedule")}
	controllers := patch.Target{Kind: "Deployment", LabelSelector: "app.kubernetes.io/part-of=flux"}

	out, err := patch.EditKustomization([]byte(bootstrapped), placement, controllers)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
}
