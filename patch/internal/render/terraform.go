package render

import (
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// terraform prints what goes into a pod's spec block for the Kubernetes provider.
// That names no object, so one job says it all.
func terraform(jobs []Job) (string, error) {
	if err := checkKindsAlike(jobs, func(Job) string { return "" }); err != nil {
		return "", err
	}

	values := jobs[0].Values
	if values[site.NodeAffinity] != nil {
		return "", source.Unsupported(
			"the terraform format holds tolerations and a node selector, but not node affinity")
	}

	blocks := tree.NewList()
	for _, item := range values[site.Tolerations].Items() {
		// The provider spells this one field in its own way.
		block := item.With([]string{entry.Seconds}, nil).Add("toleration_seconds", item.At(entry.Seconds))
		blocks.Kids = append(blocks.Kids, block)
	}

	body := tree.NewMap().
		Add("toleration", blocks).
		Add("node_selector", values[site.NodeSelector])
	return hcl.Body(body), nil
}

// terraformKustomize prints a Kustomization as an attribute, with yamlencode around it and each patch.
func terraformKustomize(jobs []Job) (string, error) {
	root, err := kustomization(jobs, hcl.Encoded)
	if err != nil {
		return "", err
	}
	return hcl.Body(tree.NewMap().Add("kustomization", hcl.Encoded(root))), nil
}
