package patch

import (
	"tolerate.example/tolerate/internal/hcl"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

func renderTerraform(p Placement, _ []Target) (string, error) {
	if p.NodeAffinity != nil {
		return "", source.Unsupported("the terraform format holds tolerations and a node selector, but not node affinity")
	}
	blocks := tree.ListOf(p.Tolerations, shape.Toleration)
	for i, block := range blocks.Kids {
		seconds := block.At("tolerationSeconds")
		blocks.Kids[i] = block.With([]string{"tolerationSeconds"}, nil).Add("toleration_seconds", seconds)
	}
	return hcl.Body(tree.NewMap().Add("toleration", blocks).Add("node_selector", shape.Labels(p.NodeSelector))), nil
}

func renderTerraformKustomize(p Placement, ts []Target) (string, error) {
	k, err := kustomization(p, ts, hcl.Encoded)
	if err != nil {
		return "", err
	}
	return hcl.Body(tree.NewMap().Add("kustomization", hcl.Encoded(k))), nil
}
