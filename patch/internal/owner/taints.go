package owner

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/toleration"
)

// Taints returns a node in which an owner has want, or nil if node is so already.
// The two share all but their taints and annotations.
func Taints(node *corev1.Node, name string, want toleration.Taints) (*corev1.Node, error) {
	if errs := toleration.ValidateTaints(want, field.NewPath("taints")); len(errs) > 0 {
		return nil, errs[0]
	}
	records, err := readRecords(node.Annotations, name, taintsSuffix)
	if err != nil {
		return nil, err
	}
	var holders []holder[corev1.Taint]
	for _, r := range records {
		holders = append(holders, holder[corev1.Taint]{r.owner, &r.Taints})
	}
	taints, err := taintRules.settle(node.Spec.Taints, want, holders)
	if err != nil {
		return nil, err
	}
	// A controller may pass the time of each reconcile, which is no change.
	for i := range records[0].Taints {
		records[0].Taints[i].Want.TimeAdded = nil
	}
	changes, err := changedRecords(node.Annotations, records, taintsSuffix)
	if err != nil || len(changes) == 0 && toleration.Taints(taints).Equal(node.Spec.Taints) {
		return nil, err
	}
	next := *node
	next.Spec.Taints = toleration.Taints(taints).Clone()
	next.Annotations = withChanges(node.Annotations, changes)
	return &next, nil
}
