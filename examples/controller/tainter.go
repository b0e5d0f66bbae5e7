package controller

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/toleration"
)

// GPULabel names a node's model of GPU.
const GPULabel = "example.com/gpu"

// TaintGPUs keeps other pods off a node for as long as it has a GPU. The taint
// follows the label, and everyone else's taints stay as they are.
func TaintGPUs(ctx context.Context, node *corev1.Node, send Send) error {
	var want toleration.Taints
	if model, ok := node.Labels[GPULabel]; ok {
		want = toleration.Taints{{Key: GPULabel, Value: model, Effect: toleration.NoSchedule}}
	}

	body, err := Me.DiffTaints(node, want, types.MergePatchType, nil)
	if err != nil {
		return err
	}
	if body == nil {
		return nil // it is as wanted already
	}

	return send(ctx, types.MergePatchType, body)
}
