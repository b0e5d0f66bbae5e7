package render

import (
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/hcl"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

func terraform(jobs []Job) (string, error) {
	j := jobs[0]
	if j.Values[site.NodeAffinity] != nil {
		return "", source.Unsupported("the terraform format holds tolerations and a node selector, but not node affinity")
	}
	blocks := tree.NewList()
	for _, block := range j.Values[site.Tolerations].Items() {
		seconds := block.At(entry.Seconds)
		blocks.Kids = append(blocks.Kids, block.With([]string{entry.Seconds}, nil).Add("toleration_seconds", seconds))
	}
	return hcl.Body(tree.NewMap().Add("toleration", blocks).Add("node_selector", j.Values[site.NodeSelector])), nil
}

func terraformKustomize(jobs []Job) (string, error) {
	k, err := kustomization(jobs, hcl.Encoded)
	if err != nil {
		return "", err
	}
	return hcl.Body(tree.NewMap().Add("kustomization", hcl.Encoded(k))), nil
}
