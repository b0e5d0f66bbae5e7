package owner

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/toleration"
)

// Taints returns a copy of a node in which the owner with this name has want, or nil if nothing would change.
// The copy shares all with the node but its taints and annotations. adopt is as [Request.Adopt].
func Taints(node *corev1.Node, name string, want, adopt toleration.Taints) (*corev1.Node, error) {
	if errs := toleration.ValidateTaints(want, field.NewPath("taints")); len(errs) > 0 {
		return nil, errs[0]
	}
	if errs := toleration.ValidateTaints(adopt, field.NewPath("AdoptTaints")); len(errs) > 0 {
		return nil, errs[0]
	}

	records, err := readRecords(node.Annotations, name, taintsSuffix)
	if err != nil {
		return nil, err
	}

	var holders []holder[corev1.Taint]
	for _, r := range records {
		holders = append(holders, holder[corev1.Taint]{owner: r.owner, claims: &r.Taints})
	}
	if records[0].isNew() {
		taintRules.adopt(node.Spec.Taints, adopt, holders)
	}

	taints, err := taintRules.settle(node.Spec.Taints, want, holders)
	if err != nil {
		return nil, err
	}

	// A controller may pass the time of each reconcile, which must not count as a change.
	mine := records[0]
	for i := range mine.Taints {
		mine.Taints[i].Want.TimeAdded = nil
	}

	changes, err := changedRecords(node.Annotations, records, taintsSuffix)
	if err != nil {
		return nil, err
	}
	if len(changes) == 0 && toleration.Taints(taints).Equal(node.Spec.Taints) {
		return nil, nil
	}

	next := *node
	next.Spec.Taints = toleration.Taints(taints).Clone()
	next.Annotations = withChanges(node.Annotations, changes)
	return &next, nil
}
